"""Runs a node as a process: its log, its start and its end."""

from __future__ import annotations

import logging
import os
import signal
import traceback
from collections.abc import Callable, Sequence
from importlib import import_module

import rclpy
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from ...core.errors import InputError
from ..configuration.parameter_checks import SHARED_FLAGS_VARIABLE
from .memory import freeze_long_lived_objects
from .spinner import Spinner
from .transport import large_image_profile

SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
FIRST_PARENT = os.getppid()


def is_orphaned() -> bool:
    """Whether the process that started this one has ended. A killed `ros2 launch` leaves its nodes running."""
    return os.getppid() != FIRST_PARENT


class RosLogHandler(logging.Handler):
    """Forwards Python's log records to a node's logger."""

    def __init__(self, node: Node) -> None:
        super().__init__()
        self._logger = node.get_logger()

    def emit(self, record: logging.LogRecord) -> None:
        # There are two calls because rclpy allows only one severity for each line of source.
        if record.levelno >= logging.WARNING:
            self._logger.warning(record.getMessage())
        else:
            self._logger.info(record.getMessage())


def run_node(name: str, ros_arguments: Sequence[str]) -> int:
    """Runs the class `<Name>Node` of `ros/<name>/node.py` until a signal ends it, and returns the exit code.

    The node has `resources`, which are closed at the end, a method `start` that returns whether it succeeded, and a
    method `tick` that is called every `period` seconds. It may have a method `finish`, which is given the spinner after
    the signal.
    """
    if name == "tracker":  # Without this, Fast DDS blocks the tracker while the link to a viewer is full.
        os.environ.setdefault("FASTDDS_BUILTIN_TRANSPORTS", "DEFAULT?non_blocking=true")
    elif name == "source" and large_image_profile().exists():  # Without this, its images crowd out its other topics.
        os.environ.setdefault("FASTRTPS_DEFAULT_PROFILES_FILE", str(large_image_profile()))
    try:
        # rclpy's own signal handlers would shut ROS down during a frame, or before the follower's last stop command.
        rclpy.init(args=[f"{name}_node", *ros_arguments], signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InputError(f"cannot start ROS: {error}") from None
    try:
        node = getattr(import_module(f"..{name}.node", __package__), f"{name.title()}Node")()
        logging.getLogger().handlers = [RosLogHandler(node)]
        with node.resources:
            if not node.start():
                return 1
            with Spinner(node.resources) as spinner:
                spinner.call_every(node.period, node.tick)
                try:
                    is_launched = SHARED_FLAGS_VARIABLE in os.environ  # The package's launch file sets it.
                    spin_until_signal(spinner, lambda: is_launched and is_orphaned())
                except InputError:
                    raise
                except Exception:
                    traceback.print_exc()
                    return os.EX_SOFTWARE  # Launch starts the node again. It gives up on the code 1 of a refused start.
                if hasattr(node, "finish"):
                    node.finish(spinner)
        node.destroy_node()
        return 0
    finally:
        rclpy.try_shutdown()


def spin_until_signal(spinner: Spinner, is_done: Callable[[], bool]) -> bool:
    """Returns True after a signal, or False once `is_done` holds. Further signals are then ignored."""
    received: list[int] = []
    for number in SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # nohup has SIGHUP ignored, and that must stay so.
            signal.signal(number, lambda number, _: received.append(number))
    freeze_long_lived_objects()
    spinner.spin_until(lambda: received or is_done())
    # Under launch a Ctrl-C arrives twice, and Python restores the default handlers as it exits, unless they ignore.
    for number in SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    return bool(received)
