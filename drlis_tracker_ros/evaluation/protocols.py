"""The protocols by which a tracker is run over a sequence.

Each is fed one frame at a time, so that several can share one decoding of the footage.
"""

from __future__ import annotations

import math
import time
from dataclasses import dataclass, field

from ..core.devices import cpu_clock
from ..core.errors import InputError
from ..core.tracker import Estimate, Tracker
from ..datasets.playback import LabelledFrame
from .trace import Trace
from .variants import Variant

RESET_SKIP = 5
"""VOT initialises the tracker again this many frames after a failure."""
RESET_BURN_IN = 10
"""VOT leaves this many frames after each initialisation out of the accuracy."""


class OnePassProtocol:
    """One-pass evaluation, in which the tracker gets every frame and is never corrected.

    If the variant has a CPU budget, frames are dropped for as long as the tracker has overspent it.
    """

    def __init__(self, tracker: Tracker, variant: Variant | None = None) -> None:
        self.trace = Trace()
        self.latest: Estimate | None = None
        self._tracker, self._budget_ms, self._credit_ms = tracker, variant and variant.skipping_budget, 0.0
        self._cpu_clock = cpu_clock(variant.threads if variant else 1)

    def feed(self, sample: LabelledFrame) -> None:
        self._process(sample)

    def finish(self) -> None:
        """Ends the sequence. This protocol holds no frame back, so there is nothing left to do."""
        pass

    def _process(self, sample: LabelledFrame) -> float:
        """Runs the tracker on a frame, unless the budget is spent, and returns the seconds that the update took."""
        if self._budget_ms:
            self._credit_ms = min(self._credit_ms, self._budget_ms) + self._budget_ms
            if self._credit_ms < 0 and not sample.init_box:
                return self._drop()
        if sample.init_box:
            self.latest = self._tracker.init(sample.decoded.frame, sample.init_box, sample.decoded.seconds)
            self.trace.add(self.latest)
            return 0.0
        wall, cpu = time.perf_counter(), self._cpu_clock()
        self.latest = self._tracker.update(sample.decoded.frame, sample.decoded.seconds)
        cpu, wall = self._cpu_clock() - cpu, time.perf_counter() - wall
        self.trace.add(self.latest, 1e3 * cpu, 1e3 * wall)
        self._credit_ms -= 1e3 * cpu
        return wall

    def _drop(self) -> float:
        """Repeats the last estimate for a frame that the tracker does not get, which takes no time."""
        assert self.latest
        self.trace.add(self.latest, cpu_ms=0.0, dropped=True)
        return 0.0


class RealTimeProtocol(OnePassProtocol):
    """Real-time evaluation, which drops frames as the node does.

    Frames arrive at their stamps, and the tracker takes the newest one whenever it is free. Its measured times are
    multiplied by `slowdown`.
    """

    def __init__(self, tracker: Tracker, variant: Variant, slowdown: float) -> None:
        super().__init__(tracker, variant)
        self._slowdown = slowdown
        self._waiting: LabelledFrame | None = None
        self._busy_for = 0.0
        """How long the tracker is still busy after the waiting frame arrived, in seconds."""

    def feed(self, sample: LabelledFrame) -> None:
        if waiting := self._waiting:
            gap = abs(sample.decoded.stamp - waiting.decoded.stamp) / 1e9
            replaced = self._busy_for > gap and not waiting.init_box
            work = self._drop() if replaced else self._slowdown * self._process(waiting)
            self._busy_for = max(self._busy_for + work - gap, 0.0)
        self._waiting = sample

    def finish(self) -> None:
        if self._waiting:
            self._process(self._waiting)


class RecordedRun:
    """Replays the estimates that a live node published. A frame without an estimate counts as dropped."""

    def __init__(self, estimates: dict[int, Estimate]) -> None:
        self.trace = Trace()
        self.latest: Estimate | None = None
        self._estimates = estimates

    def feed(self, sample: LabelledFrame) -> None:
        found = self._estimates.get(sample.decoded.stamp)
        if not (found or self.latest):
            assert sample.init_box
            self.latest = Estimate(sample.init_box, True, 0.0, "recorded")
        self.latest = found or self.latest
        assert self.latest
        self.trace.add(self.latest, dropped=found is None)

    def finish(self) -> None:
        if self.trace.dropped.all():
            raise InputError("no recorded box has the stamp of a frame; was another image topic tracked?")


@dataclass
class ResetScore:
    """The result of the reset protocol: the failures, and the sum of the IoU over the scored frames."""

    failures: int = 0
    overlap: float = 0.0
    frames: int = 0

    @property
    def accuracy(self) -> float:
        return self.overlap / self.frames if self.frames else math.nan


@dataclass
class ResetProtocol:
    """VOT's reset protocol: a box with no overlap is a failure, after which the tracker is initialised again."""

    tracker: Tracker
    score: ResetScore = field(default_factory=ResetScore)
    _age: int = 0
    """The frames since the tracker was initialised. It is zero or negative while the tracker waits for that."""

    def feed(self, sample: LabelledFrame) -> None:
        if self._age < 0:
            self._age += 1
        elif self._age == 0:
            try:
                self.tracker.init(sample.decoded.frame, sample.truth or (), sample.decoded.seconds)
            except InputError:  # The target is hidden or barely in the image, so try the next frame.
                return
            self._age = 1
        else:
            box = self.tracker.update(sample.decoded.frame, sample.decoded.seconds).box
            self._age += 1
            if sample.truth and not box.iou(sample.truth):
                self.score.failures += 1
                self._age = 1 - RESET_SKIP
            elif sample.truth and self._age > RESET_BURN_IN:
                self.score.overlap += box.iou(sample.truth)
                self.score.frames += 1
