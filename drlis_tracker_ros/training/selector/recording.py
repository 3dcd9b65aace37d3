"""Plays labelled sequences through the selector's switch, and records its decisions and errors."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.devices import cpu_clock
from ...trackers.drlis.loop import DrlisTracker
from ...trackers.light.patches import MotionTracker, PatchPair
from ...trackers.selector.cost_meter import CostMeter
from ...trackers.selector.plan import SelectionPlan, State, state_of
from ...trackers.selector.switch import TrackerSwitch
from .sequences import LabelledSequence


class SelectorDecision(NamedTuple):
    """The tracker that the plan chose for one frame, and the state in which it did."""

    frame: int
    state: State
    choice: str
    failed_check: bool
    """Whether the light tracker's box failed its check, so that the model had to run as well."""


class RecordingSwitch(TrackerSwitch):
    """A switch with one model. Its costs are fixed, so that a training run repeats exactly."""

    def __init__(
        self, model: DrlisTracker, motion_trackers: Mapping[str, MotionTracker], costs: Mapping[str, float]
    ) -> None:
        super().__init__({model.name: model}, motion_trackers, CostMeter(cpu_clock(1), costs, fixed=True))
        self.uses: Counter[str] = Counter()
        """How many frames each tracker handled, of those that the plan decided.

        Searches are left out. Their number depends on the footage, and they would dominate the cheap levels' costs.
        """
        self._chosen: tuple[State, str] | None = None

    def choose(self, patches: PatchPair, drift: float, confidence: float) -> str:
        name = super().choose(patches, drift, confidence)
        self._chosen = state_of(patches.speed(), self.run_length, drift, confidence), name
        return name

    def play(
        self, sequence: LabelledSequence, plan: SelectionPlan, seed: int = 0
    ) -> tuple[NDArray[np.float64], list[SelectorDecision]]:
        """Tracks `sequence` under `plan`. Returns 1 - IoU for each frame after the first, and the plan's decisions."""
        self.plan = plan
        self.init(*sequence[0])
        self.rng.seed(seed)
        errors: list[float] = []
        decisions: list[SelectorDecision] = []
        for index, (frame, truth) in enumerate(sequence[1:]):
            self._chosen = None
            estimate = self.update(frame)
            errors.append(1 - estimate.box.iou(truth))
            if self._chosen or not plan.values:
                self.uses[estimate.tracker] += 1
            if self._chosen:
                state, name = self._chosen
                decisions.append(SelectorDecision(index, state, name, name != estimate.tracker))
        return np.array(errors), decisions
