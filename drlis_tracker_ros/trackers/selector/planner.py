"""Chooses the model and the level of the policy that fit a budget, given what the trackers cost on this machine."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from ...core.errors import InputError
from .cost_meter import Spending
from .plan import SelectionPlan
from .policy import ModelPolicy
from .tuning import TUNING


class SelectionPlanner:
    """Makes plans that keep to a budget on average. Budgets and costs are CPU milliseconds a frame.

    CPU time that is saved on easy frames can be spent on hard ones later, and time that is overspent is paid back.
    """

    def __init__(self, policies: Sequence[ModelPolicy]) -> None:
        self._policies = policies
        self._current: ModelPolicy | None = None
        self.credit = 0.0
        """The time saved so far, in frames' worth of the budget. It is negative after overspending."""
        self._identity_cost = 0.0
        """The running mean of what the identity checks would add to a frame at their full rate."""
        self._check_slowdown = 1.0

    def account(self, spending: Spending, budget: float) -> None:
        """Updates the credit, and the cost of the identity checks, with what some frames took."""
        frames, spent, identity_ms = spending
        max_debt = TUNING.max_debt_ratio * TUNING.debt_limit
        self.credit = min(max(self.credit + frames - spent / budget, -max_debt), TUNING.max_credit)
        excess = identity_ms * self._check_slowdown - frames * self._identity_cost
        self._identity_cost += excess / max(frames, TUNING.identity_cost_frames)

    def plan(self, budget: float, costs: Mapping[str, float]) -> SelectionPlan:
        """Returns a plan for the best model at this budget, at the level that costs about what can be spent now.

        The identity checks are paid for first. They become rarer only when they would leave too little for tracking.
        """
        needed_slowdown = self._identity_cost / (TUNING.max_identity_share * budget)
        self._check_slowdown = min(max(needed_slowdown, 1.0), TUNING.max_check_slowdown)
        budget -= min(self._identity_cost / self._check_slowdown, TUNING.max_identity_share * budget)
        policy = self._current = self._best_policy(budget, costs)
        gentle = TUNING.credit_gain * math.tanh(self.credit / TUNING.max_credit)
        steep = (self.credit / TUNING.debt_limit) ** 5  # close to 0 until the debt nears its limit
        allowance = budget * math.exp(gentle + steep)
        mismatches = [abs(math.log(cost / allowance)) for cost in _level_costs(policy, costs)]

        search_budget = budget * (TUNING.search_burst if self.credit > -TUNING.debt_limit / 2 else 1)
        search_cost = TUNING.scene_check_overhead * TUNING.search_passes * costs[policy.model]
        level = policy.levels[mismatches.index(min(mismatches))]
        plan = policy.plan(level, costs, math.ceil(search_cost / search_budget))
        return plan._replace(check_slowdown=self._check_slowdown)

    def _best_policy(self, budget: float, costs: Mapping[str, float]) -> ModelPolicy:
        """Returns the policy with the least error at this budget. The current one stays unless it is clearly worse."""
        usable = [policy for policy in self._policies if policy.model in costs]
        if not usable:
            raise InputError(f"the policy knows none of the trackers {', '.join(costs)} as a DRL-IS model")
        best = next((policy for policy in usable if policy is self._current), None)
        best = best or min(usable, key=lambda policy: _errors_at(policy, costs, [budget])[0])
        nearby = [budget / TUNING.model_hysteresis, budget * TUNING.model_hysteresis]
        for other in usable:
            if other is not best and (_errors_at(other, costs, nearby) < _errors_at(best, costs, nearby)).all():
                best = other
        return best


def _level_costs(policy: ModelPolicy, costs: Mapping[str, float]) -> list[float]:
    """Returns the mean cost of a frame at each level."""
    choice_costs = [costs.get(name, 0.0) for name in policy.choices]
    restarts = TUNING.restart_cost_share * choice_costs[0]
    return [sum(map(float.__mul__, level.uses, choice_costs)) + restarts for level in policy.levels]


def _errors_at(policy: ModelPolicy, costs: Mapping[str, float], budgets: list[float]) -> NDArray[np.float64]:
    """Returns the expected error at each budget, interpolated between the levels.

    Where even the cheapest level is over the budget, the error is 1 plus that level's cost. That is worse than any real
    error, and ranks the cheaper of two such policies first.
    """
    level_costs = _level_costs(policy, costs)[::-1]
    return np.interp(budgets, level_costs, [level.error for level in policy.levels[::-1]], left=1 + level_costs[0])
