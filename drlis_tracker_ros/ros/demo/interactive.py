"""The demo that runs until it is stopped. A user picks someone in the generated scene from the web page."""

from __future__ import annotations

import os
from contextlib import ExitStack

from rclpy.node import Node

from ...core.errors import InputError
from ...identity.target_store import ros_home
from ...settings import WebSettings
from ..common.process import spin_until_signal
from ..common.resources import NodeResources
from ..common.spinner import Spinner
from ..common.subprocesses import node_process, private_ros_context
from ..source.camera_output import CameraOutput
from ..source.simulation import Simulation


def run_interactive_demo(device: str, web: WebSettings) -> None:
    """Runs the nodes in a private ROS graph, on the real clock, until a signal such as Ctrl-C comes."""
    os.environ["ROS_HOME"] = str(ros_home() / "drlis" / "demo")  # Its saved targets must not replace real ones.
    with private_ros_context(), ExitStack() as stack:
        nodes = [
            stack.enter_context(node_process("node", quiet=True, device=device, tracker="drlis")),
            stack.enter_context(node_process("follower", quiet=True)),
            stack.enter_context(node_process("web", web_host=f"'{web.web_host}'", web_port=web.web_port)),
        ]
        resources = NodeResources(Node("demo", namespace="drlis"))
        simulation = Simulation(resources, CameraOutput(resources, compressed=False, is_live=False), picks=False)
        with Spinner(resources) as spinner:
            spinner.call_every(simulation.period, simulation.tick)
            if not spin_until_signal(spinner, lambda: any(node.poll() is not None for node in nodes)):
                raise InputError("a node has ended; its log above says why")
