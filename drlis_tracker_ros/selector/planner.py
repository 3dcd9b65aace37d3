"""From a budget and the measured costs to a plan."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from .meter import SEARCH_PASSES
from .plan import Plan
from .policy import Ladder

SWAY, SWAY_FRAMES = 0.2, 25.0
"""A saving or a debt of this many frames' budget moves the allowance by about a fifth, and a larger one no further."""
LEEWAY = 120.0
"""Until the debt is this large. Cutting at once would lose hard targets, and searching for them costs more."""
FORCED = 0.02
"""Of the model's cost: what restarts add to a frame, which a level's `uses` leave out."""
BURST = 2.5
"""Times the budget that a search may spend until the debt is half the leeway. Most targets are found by then."""
WITH_PEEKS = 1.2
MARGIN = 1.15
"""The other model takes over only if it would be better at a budget this much higher and lower too."""


class Planner:
    """Budgets and costs are milliseconds a frame."""

    def __init__(self, ladders: Sequence[Ladder]) -> None:
        self._ladders = ladders
        self._ladder: Ladder | None = None
        self.credit = 0.0
        """In frames' worth of the budget."""

    def account(self, frames: int, spent: float, budget: float) -> None:
        self.credit = min(max(self.credit + frames - spent / budget, -1.2 * LEEWAY), SWAY_FRAMES)

    def plan(self, budget: float, costs: Mapping[str, float]) -> Plan:
        """With the model that errs least on the budget, at the level that costs about what can be spent now."""
        ladders = [ladder for ladder in self._ladders if ladder.choices[0] in costs]
        if not ladders:
            raise InputError(f"the policy knows none of the trackers {', '.join(costs)} as a DRL-IS model")
        ladder = next((ladder for ladder in ladders if ladder is self._ladder), None)
        ladder = ladder or min(ladders, key=lambda one: _errors(one, costs, [budget])[0])
        near = [budget / MARGIN, budget * MARGIN]
        for other in ladders:
            if other is not ladder and (_errors(other, costs, near) < _errors(ladder, costs, near)).all():
                ladder = other
        sway = SWAY * math.tanh(self.credit / SWAY_FRAMES) + (self.credit / LEEWAY) ** 5
        self._ladder, allowance = ladder, budget * math.exp(sway)
        misses = [abs(math.log(cost / allowance)) for cost in _level_costs(ladder, costs)]
        searching = budget * (BURST if self.credit > -LEEWAY / 2 else 1)
        search_every = math.ceil(WITH_PEEKS * SEARCH_PASSES * costs[ladder.choices[0]] / searching)
        return ladder.plan(ladder.levels[misses.index(min(misses))], costs, search_every)


def _level_costs(ladder: Ladder, costs: Mapping[str, float]) -> list[float]:
    each = [costs.get(name, 0.0) for name in ladder.choices]
    return [sum(map(float.__mul__, level.uses, each)) + FORCED * each[0] for level in ladder.levels]


def _errors(ladder: Ladder, costs: Mapping[str, float], budgets: list[float]) -> NDArray[np.float64]:
    """A ladder whose cheapest level is beyond the budget counts as worse than any, and the more so the dearer it is."""
    spending = _level_costs(ladder, costs)[::-1]
    return np.interp(budgets, spending, [level.error for level in ladder.levels[::-1]], left=1 + spending[0])
