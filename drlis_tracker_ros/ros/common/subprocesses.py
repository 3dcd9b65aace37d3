"""Starts nodes as child processes in a private ROS graph, for the demo and the benchmarks."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import rclpy
from rclpy.signals import SignalHandlerOptions

from .isolation import private_graph
from .transport import large_image_profile


@contextmanager
def private_ros_context() -> Iterator[None]:
    """Initialises rclpy in a private graph on this machine. Child processes that start inside it join that graph."""
    os.environ.update(private_graph())
    if large_image_profile().exists():
        os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(large_image_profile())
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    try:
        yield
    finally:
        rclpy.try_shutdown()


@contextmanager
def python_process(*arguments: str, **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """A context in which this Python runs with these arguments. Leaving it terminates the process and waits."""
    with subprocess.Popen([sys.executable, *arguments], **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def node_process(
    command: str, quiet: bool = False, **parameters: object
) -> AbstractContextManager[subprocess.Popen[bytes]]:
    """A context in which `drlis COMMAND` runs with these parameters. A `quiet` node logs only errors."""
    settings = [part for name, value in parameters.items() for part in ("-p", f"{name}:={value}")]
    return python_process(
        "-m", "drlis_tracker_ros", command, "--ros-args", *settings, *["--log-level", "error"] * quiet
    )
