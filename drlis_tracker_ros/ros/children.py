"""The nodes as child processes in a graph of their own, for the demo and the benchmarks."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import rclpy
from rclpy.signals import SignalHandlerOptions

from .isolation import private_graph
from .transport import large_image_profile


@contextmanager
def own_graph() -> Iterator[None]:
    os.environ.update(private_graph())
    if large_image_profile().exists():
        os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(large_image_profile())
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    try:
        yield
    finally:
        rclpy.try_shutdown()


@contextmanager
def python(*arguments: str, **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen([sys.executable, *arguments], **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def child(command: str, quiet: bool = False, **parameters: object) -> Any:
    """A context in which `drlis COMMAND` runs with these parameters."""
    settings = [part for name, value in parameters.items() for part in ("-p", f"{name}:={value}")]
    return python("-m", "drlis_tracker_ros", command, "--ros-args", *settings, *["--log-level", "error"] * quiet)
