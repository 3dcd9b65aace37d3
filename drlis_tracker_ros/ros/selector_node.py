"""The selector node: the tracker's load in, and the choice for the coming frames out."""

from __future__ import annotations

import math

from rcl_interfaces.msg import SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from .. import msg
from ..errors import InputError
from ..selector.governor import Governor, Load
from ..selector.policy import read_policy
from ..selector.spare import SpareCpu
from ..settings import SelectorSettings
from . import parameters
from .messages import selection_message
from .ports import Ports


class SelectorNode(Node):
    period = 0.2

    def __init__(self) -> None:
        super().__init__("selector", namespace="drlis")
        parameters.declare(self, SelectorSettings)
        self.settings = parameters.read(self, SelectorSettings)
        self._governor, self._spare = Governor(read_policy(self.settings.policy)), SpareCpu()
        self._announced: tuple[str, int] | None = None
        self.ports = Ports(self)
        self._selections = self.ports.publisher(msg.Selection, "selection")
        self.ports.subscribe(msg.Load, "load", self._on_load)
        self.add_on_set_parameters_callback(self._change_parameters)

    def start(self) -> bool:
        self.get_logger().info(f"holding the tracker to {self.settings.cpu_budget:.1%} of a core")
        return True

    def tick(self) -> None:
        """It only answers."""

    def _change_parameters(self, changes: list[Parameter]) -> SetParametersResult:
        try:
            settings = parameters.changed(self.settings, changes)
            if settings.policy != self.settings.policy:
                self._governor = Governor(read_policy(settings.policy))
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        self.settings = settings
        return SetParametersResult(successful=True)

    def _on_load(self, message: msg.Load) -> None:
        try:
            selection = self._governor.select(_load_of(message), self.settings.cpu_budget, *self._spare.measure())
        except InputError as error:
            self.ports.complain(f"no selection: {error}")
            return
        self._selections.publish(selection_message(selection))
        if (choice := (selection.plan.model, selection.frame_every)) != self._announced:
            self._announced = choice
            self.get_logger().info(f"{selection.plan.model}: {selection.reason}")


def _load_of(message: msg.Load) -> Load:
    costs = dict(zip(message.trackers, message.costs_ms, strict=False))
    times = message.tracking_ms, message.decoding_ms, message.process_ms
    if not (costs and all(0 < value < math.inf for value in (message.seconds, *costs.values(), 1 + sum(times)))):
        raise InputError("a load needs a duration, finite times, and a positive cost for each tracker")
    return Load(message.seconds, message.received, message.tracked, *times, costs)
