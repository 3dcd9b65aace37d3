"""The switch and the planner in one process: the `selector` tracker."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

from ..errors import InputError
from ..frame import Frame, Pixels
from ..tracker import Estimate
from .planner import Planner
from .policy import Ladder
from .switch import Switch

PLAN_EVERY = 15
"""Frames."""


class BudgetedTracker:
    def __init__(self, switch: Switch, ladders: Sequence[Ladder], budget_ms: float) -> None:
        if not 0 < budget_ms < math.inf:
            raise InputError(f"budget_ms must be a positive number, not {budget_ms}")
        self.name = switch.name
        self.switch, self.budget_ms, self._ladders = switch, budget_ms, ladders
        self._start()

    @property
    def device(self) -> str:
        return self.switch.device

    def init(self, image: Pixels | Frame, box: Iterable[float]) -> Estimate:
        self._start()
        return self.switch.init(image, box)

    def update(self, image: Pixels | Frame) -> Estimate:
        switch = self.switch
        if switch.meter.frames >= PLAN_EVERY:
            started = switch.meter.clock()
            self._planner.account(*switch.meter.drain(), self.budget_ms)
            switch.plan = self._planner.plan(self.budget_ms, switch.costs)
            switch.meter.add_overhead(started)
        return switch.update(image)

    def _start(self) -> None:
        self._planner = Planner(self._ladders)
        self.switch.meter.drain()
        self.switch.plan = self._planner.plan(self.budget_ms, self.switch.meter.costs)
