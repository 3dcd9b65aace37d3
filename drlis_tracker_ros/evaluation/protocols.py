"""Ways to run a tracker over frames. Each is fed one frame at a time, so that all share one decoding."""

from __future__ import annotations

import math
import time
from dataclasses import dataclass, field

from ..devices import cpu_clock
from ..errors import InputError
from ..sources.playback import Moment
from ..tracker import Estimate, Tracker
from .trace import Trace
from .variants import Variant

RESET_SKIP = 5
RESET_BURN_IN = 10


class OnePass:
    """Every frame, unless the variant's budget is spent."""

    def __init__(self, tracker: Tracker, variant: Variant) -> None:
        self.trace = Trace()
        self.latest: Estimate | None = None
        self._tracker, self._budget, self._credit = tracker, variant.skipping_budget, 0.0
        self._cpu_clock = cpu_clock(variant.threads)

    def feed(self, moment: Moment) -> None:
        self._answer(moment)

    def finish(self) -> None:
        pass

    def _answer(self, moment: Moment) -> float:
        """Returns the seconds that it took."""
        if self._budget:
            self._credit = min(self._credit, self._budget) + self._budget
            if self._credit < 0 and not moment.cue:
                return self._drop()
        if moment.cue:
            self.latest = self._tracker.init(moment.shot.frame, moment.cue)
            self.trace.add(self.latest)
            return 0.0
        wall, cpu = time.perf_counter(), self._cpu_clock()
        self.latest = self._tracker.update(moment.shot.frame)
        cpu, wall = self._cpu_clock() - cpu, time.perf_counter() - wall
        self.trace.add(self.latest, 1e3 * cpu, 1e3 * wall)
        self._credit -= 1e3 * cpu
        return wall

    def _drop(self) -> float:
        assert self.latest
        self.trace.add(self.latest, cpu_ms=0.0, dropped=True)
        return 0.0


class RealTime(OnePass):
    """As in the node: frames come at their stamps, and a tracker that is free takes the newest."""

    def __init__(self, tracker: Tracker, variant: Variant, slowdown: float) -> None:
        super().__init__(tracker, variant)
        self._slowdown = slowdown
        self._waiting: Moment | None = None
        self._busy_for = 0.0
        """Seconds after the waiting frame came."""

    def feed(self, moment: Moment) -> None:
        if waiting := self._waiting:
            gap = abs(moment.shot.stamp - waiting.shot.stamp) / 1e9
            replaced = self._busy_for > gap and not waiting.cue
            work = self._drop() if replaced else self._slowdown * self._answer(waiting)
            self._busy_for = max(self._busy_for + work - gap, 0.0)
        self._waiting = moment

    def finish(self) -> None:
        if self._waiting:
            self._answer(self._waiting)


class Replay:
    """The estimates that a live node published. A frame that it did not answer counts as dropped."""

    def __init__(self, estimates: dict[int, Estimate]) -> None:
        self.trace = Trace()
        self.latest: Estimate | None = None
        self._estimates = estimates

    def feed(self, moment: Moment) -> None:
        found = self._estimates.get(moment.shot.stamp)
        if not (found or self.latest):
            assert moment.cue
            self.latest = Estimate(moment.cue, True, 0.0, "recorded")
        self.latest = found or self.latest
        assert self.latest
        self.trace.add(self.latest, dropped=found is None)

    def finish(self) -> None:
        if self.trace.dropped.all():
            raise InputError("no recorded box has the stamp of a frame; was another image topic tracked?")


@dataclass
class ResetScore:
    failures: int = 0
    overlap: float = 0.0
    frames: int = 0

    @property
    def accuracy(self) -> float:
        return self.overlap / self.frames if self.frames else math.nan


@dataclass
class Reset:
    """VOT's protocol: a box with no overlap is a failure, and five frames later the tracker starts anew."""

    tracker: Tracker
    score: ResetScore = field(default_factory=ResetScore)
    _age: int = 0
    """Frames since the tracker started; not positive while it waits to."""

    def feed(self, moment: Moment) -> None:
        if self._age < 0:
            self._age += 1
        elif self._age == 0:
            try:
                self.tracker.init(moment.shot.frame, moment.truth or ())
            except InputError:  # hidden, or too little of it in the image: try the next frame
                return
            self._age = 1
        else:
            box, self._age = self.tracker.update(moment.shot.frame).box, self._age + 1
            if moment.truth and not box.iou(moment.truth):
                self.score.failures += 1
                self._age = 1 - RESET_SKIP
            elif moment.truth and self._age > RESET_BURN_IN:
                self.score.overlap += box.iou(moment.truth)
                self.score.frames += 1
