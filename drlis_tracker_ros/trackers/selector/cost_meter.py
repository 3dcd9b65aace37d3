"""Counts the CPU time that the trackers spend while they run."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

from ..drlis.weights import MODELS
from .tuning import TUNING


class Spending(NamedTuple):
    """The CPU milliseconds that a number of frames took in all, and the part of them that went to identity checks."""

    frames: int
    total_ms: float
    identity_ms: float


class CostMeter:
    """Sums the milliseconds spent, and keeps each tracker's `costs`, the milliseconds of an ordinary frame, current.

    With `fixed`, the costs never change, and each frame is charged its cost whatever the clock says. A run then repeats
    exactly, and can imitate another machine.
    """

    def __init__(self, clock: Callable[[], float], costs: Mapping[str, float], *, fixed: bool) -> None:
        self.clock, self.costs, self._fixed = clock, dict(costs), fixed
        self.frames, self.spent, self._identity_ms = 0, 0.0, 0.0
        self._drained = 0.0

    @property
    def spent_in_all(self) -> float:
        """Like `spent`, but `drain` does not reset it."""
        return self._drained + self.spent

    def reading(self) -> float:
        """A running count of milliseconds. Unless the costs are fixed, it counts all of this thread's work."""
        return self.spent_in_all if self._fixed else 1e3 * self.clock()

    def add_frame(self, name: str, passes: int, started: float) -> None:
        """Counts a frame that began at the clock's `started`, and did the work of `passes` ordinary frames."""
        spent = passes * self.costs[name] if self._fixed else 1e3 * (self.clock() - started)
        self.frames, self.spent = self.frames + 1, self.spent + spent
        if passes and not self._fixed:
            factor = 1 + TUNING.cost_rate * (min(spent / passes / self.costs[name], TUNING.max_cost_ratio) - 1)
            # The models' costs move together. Otherwise an unused model would keep the cost that it had at the start,
            # with warm caches, and seem cheaper than it is.
            for affected in self.costs.keys() & MODELS if name in MODELS else (name,):
                self.costs[affected] *= factor

    def add_overhead(self, started: float) -> None:
        """Counts time that belongs to no tracker, such as planning."""
        if not self._fixed:
            self.spent += 1e3 * (self.clock() - started)

    def add_identity_work(self, passes: float, started: float) -> None:
        """Counts an identity check that began at `started`, and did the work of `passes` ordinary frames of `drlis`."""
        if self._fixed:
            spent = passes * min(self.costs[name] for name in self.costs.keys() & MODELS)
        else:
            spent = 1e3 * (self.clock() - started)
        self.spent, self._identity_ms = self.spent + spent, self._identity_ms + spent

    def drain(self) -> Spending:
        """Returns what was spent since the last call, and starts counting afresh."""
        totals = Spending(self.frames, self.spent, self._identity_ms)
        self._drained += self.spent
        self.frames, self.spent, self._identity_ms = 0, 0.0, 0.0
        return totals
