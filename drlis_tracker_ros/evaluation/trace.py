"""What a run leaves: a few numbers a frame, packed so that a long bag takes little memory."""

from __future__ import annotations

import math
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..geometry import Box
from ..sources.playback import Moment
from ..tracker import Action, Estimate
from .metrics import Flags, Floats, overlaps

NO_BOX = (math.nan,) * 4


class Timeline:
    """The frames of a pass, with their ground truth."""

    def __init__(self) -> None:
        self.numbers, self.stamps = array("q"), array("q")
        self._labelled, self._truth = array("b"), array("d")

    def add(self, moment: Moment) -> None:
        self.numbers.append(moment.shot.number)
        self.stamps.append(moment.shot.stamp)
        self._labelled.append(moment.labelled)
        self._truth.extend(moment.truth or NO_BOX)

    @property
    def labelled(self) -> Flags:
        return np.frombuffer(self._labelled, np.bool_)

    @property
    def truth(self) -> Floats:
        return np.frombuffer(self._truth).reshape(-1, 4)

    @property
    def visible(self) -> Flags:
        return np.isfinite(self.truth[:, 0])


class Trace:
    """One tracker's answer on each frame of a pass."""

    def __init__(self) -> None:
        self._values = array("d")
        self.trackers: list[str] = []
        self.decisions = [0] * len(Action)

    def add(
        self, estimate: Estimate, cpu_ms: float = math.nan, wall_ms: float = math.nan, dropped: bool = False
    ) -> None:
        """A dropped frame repeats the last estimate. The times are NaN where no update was timed."""
        self._values.extend(
            (*estimate.box, estimate.lost, estimate.confidence, estimate.action, cpu_ms, wall_ms, dropped)
        )
        self.trackers.append(estimate.tracker)
        for action in () if dropped else estimate.actions:
            self.decisions[action] += 1

    def _columns(self, index: int | slice) -> Floats:
        return np.frombuffer(self._values).reshape(-1, 10)[:, index]

    def estimates(self) -> Iterator[Estimate]:
        for index, tracker in enumerate(self.trackers):
            *box, lost, confidence, action = self._values[10 * index : 10 * index + 7]
            yield Estimate(Box(*box), bool(lost), confidence, tracker, (Action(int(action)),))

    boxes = property(lambda self: self._columns(slice(4)))
    lost = property(lambda self: self._columns(4) > 0)
    confidence = property(lambda self: self._columns(5))
    action = property(lambda self: self._columns(6).astype(int))
    cpu_ms = property(lambda self: self._columns(7))
    wall_ms = property(lambda self: self._columns(8))
    dropped = property(lambda self: self._columns(9) > 0)


@dataclass
class Pass:
    """All trackers over one sequence, in one direction."""

    timeline: Timeline = field(default_factory=Timeline)
    traces: dict[str, Trace] = field(default_factory=dict)

    @cached_property
    def dispute(self) -> Floats:
        """For each frame, 1 less the lowest IoU between two trackers; 1 where only some have lost the target."""
        worst, traces = np.zeros(len(self.timeline.numbers)), list(self.traces.values())
        for index, a in enumerate(traces):
            for b in traces[:index]:
                worst = np.maximum(worst, np.where(a.lost | b.lost, a.lost != b.lost, 1 - overlaps(a.boxes, b.boxes)))
        return worst
