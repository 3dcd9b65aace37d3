"""What the trackers cost, in milliseconds of CPU time."""

from __future__ import annotations

import math
from pathlib import Path

from ..devices import cpu_clock
from ..drlis.weights import MODELS
from ..errors import InputError
from ..light.tracker import FOLLOWERS
from ..sources.tables import plain_number, read_yaml

RATE = 0.1
SEARCH_PASSES = 3
"""A frame with a restart costs this many ordinary ones."""


class Meter:
    """`costs` are of one ordinary frame. Costs that were `given` stand in for the clock."""

    def __init__(self, threads: int, given: dict[str, float] | None = None) -> None:
        self.clock = cpu_clock(threads)
        self.costs, self._given = dict(given or {}), given is not None
        self.frames, self.spent = 0, 0.0

    def add(self, name: str, passes: int, started: float) -> None:
        """One frame, begun when the clock read `started`."""
        spent = passes * self.costs[name] if self._given else 1e3 * (self.clock() - started)
        self.frames, self.spent = self.frames + 1, self.spent + spent
        if passes and not self._given:
            factor = 1 + RATE * (min(spent / passes / self.costs[name], 3) - 1)
            # An idle model would keep its cost from warm caches, and look a bargain.
            for one in self.costs.keys() & MODELS if name in MODELS else (name,):
                self.costs[one] *= factor

    def add_overhead(self, started: float) -> None:
        if not self._given:
            self.spent += 1e3 * (self.clock() - started)

    def drain(self) -> tuple[int, float]:
        """The frames and the milliseconds since the last call."""
        totals, self.frames, self.spent = (self.frames, self.spent), 0, 0.0
        return totals


def read_costs(path: Path) -> dict[str, float]:
    content = read_yaml(path)
    if not isinstance(content, dict):
        raise InputError(f"{path} is not a file from `drlis costs`: it should map trackers to milliseconds a frame")
    costs, known = {}, (*MODELS, *FOLLOWERS)
    for key, value in content.items():
        if (name := str(key).lower()) not in known:
            raise InputError(f"{path} names the tracker {key!r}; choose from {', '.join(known)}")
        try:
            costs[name] = float(plain_number(str(value)))
        except ValueError:
            costs[name] = math.nan
        if not 0 < costs[name] < math.inf:
            raise InputError(f"{path}: the cost of {key} is {value!r}, and not a positive number of milliseconds")
    return costs
