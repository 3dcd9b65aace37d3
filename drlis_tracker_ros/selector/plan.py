"""The state of section 3, and what the selector tells the tracker to do in each."""

from __future__ import annotations

import itertools
import math
import random
from bisect import bisect
from collections.abc import Callable, Sequence
from operator import add
from typing import NamedTuple

FLOWS = (0.02, 0.06)
"""The bounds between levels, in target sizes a frame."""
RUNS = (1, 2, 3, 5, 8, 12, 16)
"""Frames that light trackers have had since DRL-IS looked."""
DRIFTS = (0.05, 0.1, 0.15, 0.22, 0.3, 0.4, 0.5, 0.65, 0.8, 1.0, 1.25, 1.6, 2.0, 2.6, 3.4)
"""The signs, summed over those frames, that the box has slipped."""
CONFIDENCES = (0.5, 0.85)
PARTS = {"flow": FLOWS, "run": RUNS, "drift": DRIFTS, "confidence": CONFIDENCES}
ROWS = tuple(f"{name} {bound:g}+" for name, bounds in PARTS.items() for bound in (0, *bounds))
"""Q is the sum of one row from each part, so that a step teaches every state that shares a part with it."""
_, _RUN, _DRIFT, _CONFIDENCE, _ = itertools.accumulate((len(bounds) + 1 for bounds in PARTS.values()), initial=0)

State = tuple[int, int, int, int]


def state_of(flow: float, run: int, drift: float, confidence: float) -> State:
    """Its rows."""
    return (
        bisect(FLOWS, flow),
        _RUN + bisect(RUNS, run),
        _DRIFT + bisect(DRIFTS, drift),
        _CONFIDENCE + bisect(CONFIDENCES, confidence),
    )


class Plan(NamedTuple):
    """With no `values`, the model has every frame."""

    choices: Sequence[str]
    """A DRL-IS model, then the light trackers."""
    values: Sequence[Sequence[float]] = ()
    """For each of ROWS and each choice, its term of Q without this frame's cost."""
    charges: Sequence[float] = ()
    """For each choice, this frame's cost: infinite if it cannot run."""
    softness: float = 1.0
    """β of section 3.2."""
    search_every: int = 1
    """Frames between searches while the target is lost."""

    @property
    def model(self) -> str:
        return self.choices[0]

    def draw(self, flow: Callable[[], float], run: int, drift: float, confidence: float, rng: random.Random) -> str:
        """Section 3.2: with odds of e^(Q/β), by Gumbel's trick. The flow is measured only if it bears on the choice."""
        values, softness, (_, one, two, three) = self.values, self.softness, state_of(0, run, drift, confidence)
        known = [
            a + b + c - charge - softness * math.log(-math.log(rng.random()))
            for a, b, c, charge in zip(values[one], values[two], values[three], self.charges, strict=True)
        ]
        picks = [scores.index(max(scores)) for scores in [list(map(add, known, row)) for row in values[:_RUN]]]
        return self.choices[picks[bisect(FLOWS, flow()) if min(picks) < max(picks) else 0]]
