"""The check of ROS that `drlis doctor` runs."""

from __future__ import annotations

import time
from importlib import import_module

import rclpy

from .. import msg
from ..core.errors import InputError
from .common.resources import NodeResources
from .common.spinner import Spinner
from .common.subprocesses import private_ros_context

TIMEOUT_SECONDS = 5.0


def check_ros() -> str:
    """Imports the nodes and sends a message to itself. Returns a line for the user, or raises what went wrong."""
    for name in ("tracker", "selector", "follower"):
        import_module(f".{name}.node", __package__)
    received: list[msg.Box] = []
    with (
        private_ros_context(),
        NodeResources(rclpy.create_node("doctor")) as resources,
        Spinner(resources) as spinner,
    ):
        publisher, deadline = resources.publisher(msg.Box, "box"), time.monotonic() + TIMEOUT_SECONDS
        resources.subscribe(msg.Box, "box", received.append)
        spinner.call_every(0.05, lambda: publisher.publish(msg.Box()))
        spinner.spin_until(lambda: received or time.monotonic() > deadline)
    if not received:
        raise InputError("a message to itself did not arrive")
    return f"a message came back through {rclpy.get_rmw_implementation_identifier()}"
