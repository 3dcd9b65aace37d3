"""Running a node as a process: its log, its start and its end."""

from __future__ import annotations

import logging
import signal
from collections.abc import Sequence

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.lifecycle import TransitionCallbackReturn
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from ..errors import InputError
from .selector_node import SelectorNode
from .tracker_node import TrackerNode

WAKE_SECONDS = 0.2
"""A signal is noticed only between waits."""


class ToRosLog(logging.Handler):
    def __init__(self, node: Node) -> None:
        super().__init__()
        self._logger = node.get_logger()

    def emit(self, record: logging.LogRecord) -> None:
        # Two calls, as rclpy ties a severity to each line of source.
        if record.levelno >= logging.WARNING:
            self._logger.warning(record.getMessage())
        else:
            self._logger.info(record.getMessage())


def run_node(name: str, ros_arguments: Sequence[str]) -> int:
    try:
        # rclpy's own handlers would shut the context down in the middle of a frame.
        rclpy.init(args=[f"{name}_node", *ros_arguments], signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InputError(f"cannot start ROS: {error}") from None
    try:
        node = TrackerNode() if name == "tracker" else SelectorNode()
        logging.getLogger().handlers = [ToRosLog(node)]
        if isinstance(node, TrackerNode) and node.settings.autostart:
            if node.trigger_configure() != TransitionCallbackReturn.SUCCESS:
                return 1
            node.trigger_activate()
        _spin_until_signal(node)
        node.destroy_node()
        return 0
    finally:
        rclpy.try_shutdown()


def _spin_until_signal(node: Node) -> None:
    received: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _: received.append(number))
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    while not received:
        try:
            executor.spin_once(WAKE_SECONDS)
        except rclpy_implementation.RCLError as error:
            if "transition" not in str(error).lower():
                raise
            # rclpy lets a request for a transition that is not available escape from its own service.
            node.get_logger().warning("ignoring a lifecycle transition that is not available in this state")
    # Python gives handlers back their defaults as it exits, and under launch a Ctrl-C comes twice.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
