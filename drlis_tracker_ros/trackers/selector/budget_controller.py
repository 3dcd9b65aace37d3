"""What the selector node decides: the budget that the machine's load allows, and a plan that keeps to it."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...core.tracker import DEFAULT_FRAME_RATE
from .cost_meter import Spending
from .plan import SelectionPlan
from .planner import SelectionPlanner
from .policy import ModelPolicy
from .tuning import TUNING


class Load(NamedTuple):
    """The tracker node's report of what it spent. Load.msg describes the fields."""

    seconds: float
    received: int
    tracked: int
    tracking_ms: float
    decoding_ms: float
    process_ms: float
    costs: Mapping[str, float]
    identity_ms: float = 0.0


class Selection(NamedTuple):
    """The answer to a `Load`. Selection.msg describes the fields."""

    plan: SelectionPlan
    frame_every: int
    reason: str
    budget: float
    tracking: float
    receiving: float
    cpu_budget: float


class BudgetController:
    """Answers each report of the tracker's load. Budgets are shares of one core, unless their names end in `_ms`."""

    def __init__(self, policies: Sequence[ModelPolicy]) -> None:
        self._planner = SelectionPlanner(policies)
        self._frame_rate, self._decoding_ms = float(DEFAULT_FRAME_RATE), 0.0
        self._tracking_share = self._receiving_share = 0.0
        self._recent_limits: deque[tuple[float, float, str]] = deque()
        """For each recent report: its time, the share of a core that was available, and what limited that."""
        self._now, self._frame_every = 0.0, 1

    def select(self, load: Load, cpu_budget: float, spare: float, cause: str) -> Selection:
        """Chooses for the coming frames. `spare` is the number of idle cores, and `cause` says what limits it."""
        self._smooth(load)
        available, cause = self._least_available(load.seconds, spare, cause)
        budget = min(max(available, TUNING.min_budget_share * cpu_budget), cpu_budget)

        share_per_ms = self._frame_rate / 1e3  # the share of a core that one millisecond on every frame takes
        for_tracking = min(load.costs.values()) / (TUNING.max_light_share * budget)
        for_decoding = self._decoding_ms / max(available, cpu_budget)
        frames_needed = max(for_tracking, for_decoding) * share_per_ms
        if not TUNING.skip_hysteresis * (self._frame_every - 1) < frames_needed <= self._frame_every:
            self._frame_every = max(math.ceil(frames_needed), 1)
        budget_ms = budget * self._frame_every / share_per_ms
        self._planner.account(Spending(load.tracked, load.tracking_ms, load.identity_ms), budget_ms)
        plan = self._planner.plan(budget_ms, load.costs)

        reason = f"cpu_budget is {budget:.1%}" if budget == cpu_budget else f"because of {cause}, it has {budget:.1%}"
        reason += f" of a core; {plan.model} on every frame takes {load.costs[plan.model] * share_per_ms:.1%}"
        if plan.check_slowdown > 1:
            reason += f"; checking identity at {1 / plan.check_slowdown:.0%} of the usual rate"
        if self._frame_every > 1:
            reason += f"; tracking one frame in {self._frame_every}"
        return Selection(
            plan, self._frame_every, reason, budget, self._tracking_share, self._receiving_share, cpu_budget
        )

    def _least_available(self, seconds: float, spare: float, cause: str) -> tuple[float, str]:
        """Returns the least CPU time of the recent reports, and its cause. So a budget falls at once and rises late."""
        self._now += seconds
        self._recent_limits.append((self._now, spare + TUNING.busy_share * self._tracking_share, cause))
        while self._now - self._recent_limits[0][0] > TUNING.hold_seconds:
            self._recent_limits.popleft()
        return min(limit[1:] for limit in self._recent_limits)

    def _smooth(self, load: Load) -> None:
        def smoothed(old: float, new: float, time_constant: float = TUNING.load_seconds) -> float:
            return old + min(load.seconds / time_constant, 1) * (new - old)

        receiving_ms = load.process_ms - load.tracking_ms
        self._tracking_share = smoothed(self._tracking_share, load.tracking_ms / 1e3 / load.seconds)
        self._receiving_share = smoothed(self._receiving_share, receiving_ms / 1e3 / load.seconds)
        self._frame_rate = max(smoothed(self._frame_rate, load.received / load.seconds, TUNING.frame_rate_seconds), 1.0)
        if load.tracked:
            self._decoding_ms = smoothed(self._decoding_ms, load.decoding_ms / load.tracked)
