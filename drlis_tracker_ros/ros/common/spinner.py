"""Runs a node's callbacks until a condition holds."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack

from rclpy.clock import Clock, ClockType

from .executor import create_executor
from .resources import NodeResources

LONGEST_WAIT_SECONDS = 0.25
"""How long a node without traffic or timers may take to notice that it should stop."""


class Spinner(ExitStack):
    """A context in which the node of `resources` is attached to an executor."""

    def __init__(self, resources: NodeResources) -> None:
        super().__init__()
        self._resources, self._executor = resources, create_executor()
        self._executor.add_node(resources.node)
        self.callback(self._executor.shutdown)
        self.callback(self._executor.remove_node, resources.node)

    def call_every(self, seconds: float, callback: Callable[[], object]) -> None:
        """Adds a timer on the steady clock, so that it keeps its pace when simulated time pauses or jumps."""
        node, guarded = self._resources.node, self._resources.catching_errors(callback)
        timer = node.create_timer(seconds, guarded, clock=Clock(clock_type=ClockType.STEADY_TIME))
        self.callback(node.destroy_timer, timer)

    def spin_until(self, done: Callable[[], object], check_every: float = LONGEST_WAIT_SECONDS) -> None:
        """Checks `done` after each callback, and at least every `check_every` seconds. Raises a callback's error."""
        while not done():
            self._executor.spin_once(check_every)
            self._resources.raise_callback_error()
