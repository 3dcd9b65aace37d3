"""The selector node. It reads the tracker node's load, and publishes which trackers get the coming frames."""

from __future__ import annotations

import math

from rclpy.node import Node

from ... import msg
from ...core.errors import InputError
from ...settings import SelectorSettings
from ...trackers.selector.budget_controller import BudgetController, Load
from ...trackers.selector.idle_cpu import SpareCpu
from ...trackers.selector.policy import read_policy
from ..common import parameters
from ..common.messages import selection_message
from ..common.resources import NodeResources


class SelectorNode(Node):
    """Answers each load report with a selection. Its parameters can be changed while it runs."""

    period = 1.0

    def __init__(self) -> None:
        super().__init__("selector", namespace="drlis")
        parameters.declare(self, SelectorSettings)
        self.settings = parameters.read(self, SelectorSettings)
        self._controller, self._spare_cpu = BudgetController(read_policy(self.settings.policy)), SpareCpu()
        self._logged_choice: tuple[str, int] | None = None
        self.resources = NodeResources(self)
        self._selections = self.resources.publisher(msg.Selection, "selection")
        self.resources.subscribe(msg.Load, "load", self._on_load)
        parameters.on_change(self, lambda: self.settings, self._apply_settings)

    def start(self) -> bool:
        self.get_logger().info(f"holding the tracker to {self.settings.cpu_budget:.1%} of a core")
        return True

    def tick(self) -> None:
        """Does nothing, since all of this node's work is in answer to a message."""

    def _apply_settings(self, settings: SelectorSettings) -> None:
        if settings.policy != self.settings.policy:
            self._controller = BudgetController(read_policy(settings.policy))
        self.settings = settings

    def _on_load(self, message: msg.Load) -> None:
        try:
            selection = self._controller.select(_load_of(message), self.settings.cpu_budget, *self._spare_cpu.measure())
        except InputError as error:
            self.resources.warn_throttled(f"no selection: {error}")
            return
        self._selections.publish(selection_message(selection))
        if (choice := (selection.plan.model, selection.frame_every)) != self._logged_choice:
            self._logged_choice = choice
            self.get_logger().info(f"{selection.plan.model}: {selection.reason}")


def _load_of(message: msg.Load) -> Load:
    """Reads a load report, and raises `InputError` if its figures cannot be used."""
    costs = dict(zip(message.trackers, message.costs_ms, strict=False))
    times = message.tracking_ms, message.decoding_ms, message.process_ms
    positive = message.seconds, *costs.values(), 1 + sum(times), 1 + message.identity_ms
    if not (costs and all(0 < value < math.inf for value in positive)):
        raise InputError("a load needs a duration, finite times, and a positive cost for each tracker")
    return Load(message.seconds, message.received, message.tracked, *times, costs, message.identity_ms)
