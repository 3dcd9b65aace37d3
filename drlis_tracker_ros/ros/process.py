"""Running a node as a process: its log, its start and its end."""

from __future__ import annotations

import gc
import logging
import os
import signal
from collections.abc import Sequence
from importlib import import_module

import rclpy
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from ..errors import InputError
from .pump import Pump

SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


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
    """Runs the class NameNode of name_node.py. It has `ports`, a `start`, and a `tick` to call each `period`."""
    if name == "tracker":  # or Fast DDS stalls it while a viewer's link is full
        os.environ.setdefault("FASTDDS_BUILTIN_TRANSPORTS", "DEFAULT?non_blocking=true")
    try:
        # rclpy's own handlers would shut the context down in the middle of a frame, or before a last stop.
        rclpy.init(args=[f"{name}_node", *ros_arguments], signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InputError(f"cannot start ROS: {error}") from None
    try:
        node = getattr(import_module(f".{name}_node", __package__), f"{name.title()}Node")()
        logging.getLogger().handlers = [ToRosLog(node)]
        with node.ports:
            if not node.start():
                return 1
            _spin_until_signal(Pump(node, node.tick, node.period))
        node.destroy_node()
        return 0
    finally:
        rclpy.try_shutdown()


def _spin_until_signal(pump: Pump) -> None:
    received: list[int] = []
    for number in SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # as nohup leaves it
            signal.signal(number, lambda number, _: received.append(number))
    gc.freeze()  # or a full collection walks every imported module in the middle of a frame
    while not received:
        pump.spin_once()
    # Python gives handlers back their defaults as it exits, and under launch a Ctrl-C comes twice.
    for number in SIGNALS:
        signal.signal(number, signal.SIG_IGN)
