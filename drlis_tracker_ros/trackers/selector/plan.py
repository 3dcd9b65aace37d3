"""The state of section 3, and the plan that chooses a tracker in each state.

A state has four parts, and each part is divided into bins. The table of Q has one row for each bin, and a state's Q is
the sum of its four rows. One recorded step thus teaches every state that shares a bin with it. The bins' bounds name
the rows of a policy file, so they cannot change without a new format.
"""

from __future__ import annotations

import itertools
import math
import random
from bisect import bisect
from collections.abc import Callable, Sequence
from operator import add
from typing import NamedTuple

FLOW_BOUNDS = (0.02, 0.06)
"""For the target's speed, in target sizes a frame."""
RUN_BOUNDS = (1, 2, 3, 5, 8, 12, 16)
"""For the run length: the number of light frames since the model last ran."""
DRIFT_BOUNDS = (0.05, 0.1, 0.15, 0.22, 0.3, 0.4, 0.5, 0.65, 0.8, 1.0, 1.25, 1.6, 2.0, 2.6, 3.4)
"""For `BoxPropagator.drift`, which estimates how far the box has slipped over those frames."""
CONFIDENCE_BOUNDS = (0.5, 0.85)
"""For the model's last confidence."""
STATE_PARTS = {"flow": FLOW_BOUNDS, "run": RUN_BOUNDS, "drift": DRIFT_BOUNDS, "confidence": CONFIDENCE_BOUNDS}
ROWS = tuple(f"{name} {bound:g}+" for name, bounds in STATE_PARTS.items() for bound in (0, *bounds))
"""The names of the table's rows."""
_FIRST_RUN_ROW, _FIRST_DRIFT_ROW, _FIRST_CONFIDENCE_ROW, _ = itertools.accumulate(
    len(bounds) + 1 for bounds in STATE_PARTS.values()
)

State = tuple[int, int, int, int]
"""The index in `ROWS` of each part's bin."""


def state_of(flow: float, run_length: int, drift: float, confidence: float) -> State:
    return (
        bisect(FLOW_BOUNDS, flow),
        _FIRST_RUN_ROW + bisect(RUN_BOUNDS, run_length),
        _FIRST_DRIFT_ROW + bisect(DRIFT_BOUNDS, drift),
        _FIRST_CONFIDENCE_ROW + bisect(CONFIDENCE_BOUNDS, confidence),
    )


class SelectionPlan(NamedTuple):
    """The policy at one budget on one machine. A plan without `values` gives every frame to the model."""

    choices: Sequence[str]
    """The names of one DRL-IS model and then of the light trackers."""
    values: Sequence[Sequence[float]] = ()
    """The table of Q, with `ROWS` as rows and `choices` as columns. It leaves out the cost of the current frame."""
    charges: Sequence[float] = ()
    """What each choice's cost takes off Q. It is infinite for a choice that cannot run."""
    softness: float = 1.0
    """The softmax temperature, β in section 3.2."""
    search_every: int = 1
    """The most frames from one search to the next while the target is lost."""
    check_slowdown: float = 1.0
    """The factor by which the intervals between identity checks are lengthened."""

    @property
    def model(self) -> str:
        return self.choices[0]

    def draw(
        self, flow: Callable[[], float], run_length: int, drift: float, confidence: float, rng: random.Random
    ) -> str:
        """Draws a choice with odds of e^(Q/β), as in section 3.2, by adding Gumbel noise and taking the maximum.

        Measuring the flow costs as much as a light tracker, so `flow` is called only if it can change the result.
        """
        values, softness = self.values, self.softness
        _, run_row, drift_row, confidence_row = state_of(0, run_length, drift, confidence)
        terms = zip(values[run_row], values[drift_row], values[confidence_row], self.charges, strict=True)
        without_flow = [a + b + c - charge - softness * math.log(-math.log(rng.random())) for a, b, c, charge in terms]
        scores_by_flow = [list(map(add, without_flow, row)) for row in values[:_FIRST_RUN_ROW]]
        best = [scores.index(max(scores)) for scores in scores_by_flow]
        return self.choices[best[bisect(FLOW_BOUNDS, flow()) if min(best) < max(best) else 0]]
