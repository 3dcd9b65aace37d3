"""The `selector` tracker of the Python API and the offline commands, which plans for itself."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

from ...core.errors import InputError
from ...core.frame import Frame, Pixels
from ...core.geometry import Box
from ...core.tracker import Estimate
from .planner import SelectionPlanner
from .policy import ModelPolicy
from .switch import TrackerSwitch
from .tuning import TUNING


class BudgetedTracker:
    """A `BoxTracker` that renews the plan of `switch` every few frames, to spend about `budget_ms` a frame."""

    def __init__(self, switch: TrackerSwitch, policies: Sequence[ModelPolicy], budget_ms: float) -> None:
        if not 0 < budget_ms < math.inf:
            raise InputError(f"budget_ms must be a positive number, not {budget_ms}")
        self.name = switch.name
        self.switch, self.budget_ms, self._policies = switch, budget_ms, policies
        self._reset_planner()

    @property
    def device(self) -> str:
        return self.switch.device

    def init(self, image: Pixels | Frame, box: Iterable[float]) -> Estimate:
        self._reset_planner()
        return self.switch.init(image, box)

    def update(self, image: Pixels | Frame) -> Estimate:
        switch = self.switch
        if switch.meter.frames >= TUNING.plan_every:
            started = switch.meter.clock()
            self._planner.account(switch.meter.drain(), self.budget_ms)
            switch.plan = self._planner.plan(self.budget_ms, switch.costs)
            switch.meter.add_overhead(started)
        return switch.update(image)

    def confirm(self, frame: Frame, box: Box) -> None:
        self.switch.confirm(frame, box)

    def reject(self) -> None:
        self.switch.reject()

    def _reset_planner(self) -> None:
        self._planner = SelectionPlanner(self._policies)
        self.switch.meter.drain()
        self.switch.plan = self._planner.plan(self.budget_ms, self.switch.meter.costs)
