"""The per-frame records of a run. They are packed into arrays, so that a long bag takes little memory."""

from __future__ import annotations

import math
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..core.geometry import Box
from ..core.tracker import Action, Estimate
from ..datasets.playback import LabelledFrame
from .metrics import Flags, Floats, overlaps
from .tuning import TUNING

NO_BOX = (math.nan,) * 4
VALUES_PER_FRAME = 10
"""A trace stores the box's four numbers, then lost, confidence, action, CPU time, wall time and dropped."""


class Timeline:
    """The numbers, stamps and ground truth of the frames in one pass over a sequence."""

    def __init__(self) -> None:
        self.numbers, self.stamps = array("q"), array("q")
        self._labelled, self._truth = array("b"), array("d")

    def add(self, sample: LabelledFrame) -> None:
        self.numbers.append(sample.decoded.number)
        self.stamps.append(sample.decoded.stamp)
        self._labelled.append(sample.labelled)
        self._truth.extend(sample.truth or NO_BOX)

    @property
    def labelled(self) -> Flags:
        return np.frombuffer(self._labelled, np.bool_)

    @property
    def truth(self) -> Floats:
        """The true boxes, of shape (N, 4). A row is NaN if the target is hidden or the frame is not labelled."""
        return np.frombuffer(self._truth).reshape(-1, 4)

    @property
    def visible(self) -> Flags:
        return np.isfinite(self.truth[:, 0])


class Trace:
    """One tracker's estimate and timing on each frame of a pass."""

    def __init__(self) -> None:
        self._values = array("d")
        self.trackers: list[str] = []
        self.decisions = [0] * len(Action)
        """How often the actor chose each action, indexed by `Action`."""

    def add(
        self, estimate: Estimate, cpu_ms: float = math.nan, wall_ms: float = math.nan, dropped: bool = False
    ) -> None:
        """Appends a frame. A dropped frame repeats the last estimate, and the times are NaN if no update was timed."""
        self._values.extend(
            (*estimate.box, estimate.lost, estimate.confidence, estimate.action, cpu_ms, wall_ms, dropped)
        )
        self.trackers.append(estimate.tracker)
        for action in () if dropped else estimate.actions:
            self.decisions[action] += 1

    def _columns(self, index: int | slice) -> Floats:
        return np.frombuffer(self._values).reshape(-1, VALUES_PER_FRAME)[:, index]

    def estimates(self) -> Iterator[Estimate]:
        """Rebuilds each frame's estimate, with the one action that sums up the frame."""
        for index, tracker in enumerate(self.trackers):
            start = VALUES_PER_FRAME * index
            *box, lost, confidence, action = self._values[start : start + 7]
            yield Estimate(Box(*box), bool(lost), confidence, tracker, (Action(int(action)),))

    boxes = property(lambda self: self._columns(slice(4)))
    lost = property(lambda self: self._columns(4) > 0)
    confidence = property(lambda self: self._columns(5))
    action = property(lambda self: self._columns(6).astype(int))
    cpu_ms = property(lambda self: self._columns(7))
    wall_ms = property(lambda self: self._columns(8))
    dropped = property(lambda self: self._columns(9) > 0)


@dataclass
class SequencePass:
    """The results of all trackers over one sequence, in one direction."""

    timeline: Timeline = field(default_factory=Timeline)
    traces: dict[str, Trace] = field(default_factory=dict)

    @cached_property
    def disagreement(self) -> Floats:
        """How much the trackers disagree on each frame, from 0 to 1.

        It is 1 minus the lowest IoU between two trackers, or 1 if some have lost the target and others have not.
        """
        worst, traces = np.zeros(len(self.timeline.numbers)), list(self.traces.values())
        for index, a in enumerate(traces):
            for b in traces[:index]:
                worst = np.maximum(worst, np.where(a.lost | b.lost, a.lost != b.lost, 1 - overlaps(a.boxes, b.boxes)))
        return worst

    @property
    def disputed(self) -> Flags:
        """Marks the frames that count as a disagreement between the trackers."""
        return self.disagreement > 1 - TUNING.disagreement_iou
