"""The state of section 3, and what the selector tells the tracker to do in each."""

from __future__ import annotations

import itertools
import math
import random
from bisect import bisect
from collections.abc import Callable, Sequence
from operator import sub
from typing import NamedTuple

FLOWS = (0.02, 0.06)
"""The bounds between levels, in target sizes a frame."""
RUNS = (1, 2, 3, 5, 8, 12)
"""Frames that light trackers have had since DRL-IS looked."""
CONFIDENCES = (0.5, 0.75, 0.88, 0.95)
STATES = tuple(itertools.product(*((0, *bounds) for bounds in (FLOWS, RUNS, CONFIDENCES))))
"""Each as its three lower bounds."""
PER_FLOW = len(STATES) // (len(FLOWS) + 1)


def state_of(flow: float, run: int, confidence: float) -> int:
    return bisect(FLOWS, flow) * PER_FLOW + bisect(RUNS, run) * (len(CONFIDENCES) + 1) + bisect(CONFIDENCES, confidence)


class Plan(NamedTuple):
    """With no `values`, the model has every frame."""

    choices: Sequence[str]
    """A DRL-IS model, then the light trackers."""
    values: Sequence[Sequence[float]] = ()
    """For each state and choice, Q without this frame's cost."""
    charges: Sequence[float] = ()
    """For each choice, this frame's cost: infinite if it cannot run."""
    softness: float = 1.0
    """β of section 3.2."""
    search_every: int = 1
    """Frames between searches while the target is lost."""

    @property
    def model(self) -> str:
        return self.choices[0]

    def draw(self, flow: Callable[[], float], run: int, confidence: float, rng: random.Random) -> str:
        """Section 3.2: with odds of e^(Q/β), by Gumbel's trick. The flow is measured only if it bears on the choice."""
        handicaps = [charge + self.softness * math.log(rng.expovariate(1)) for charge in self.charges]
        scores = (list(map(sub, row, handicaps)) for row in self.values[state_of(0, run, confidence) :: PER_FLOW])
        picks = [row.index(max(row)) for row in scores]
        return self.choices[picks[bisect(FLOWS, flow()) if min(picks) < max(picks) else 0]]
