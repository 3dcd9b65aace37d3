"""Live: from what the tracker spent and what the machine has left, to a plan and the reason for it."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..registry import RATE
from .plan import Plan
from .planner import Planner
from .policy import Ladder

SMOOTHING = 0.25
HOLD = 1.5
"""Seconds for which CPU time must have been free before it is taken."""
YIELD = 0.5
"""The share of its own time that the tracker gives up when nothing is idle, again and again."""
LEAST = 0.1
"""The share of the budget that it keeps, however busy the machine."""
FOR_LIGHT = 0.6
"""Frames are skipped when the lightest tracker alone would take more than this share of the budget."""


class Load(NamedTuple):
    """As in Load.msg."""

    seconds: float
    received: int
    tracked: int
    tracking_ms: float
    decoding_ms: float
    process_ms: float
    costs: Mapping[str, float]


class Selection(NamedTuple):
    """As in Selection.msg."""

    plan: Plan
    frame_every: int
    reason: str
    budget: float
    tracking: float
    receiving: float


class Governor:
    def __init__(self, ladders: Sequence[Ladder]) -> None:
        self._planner = Planner(ladders)
        self._rate, self._tracking, self._receiving, self._decoding = float(RATE), 0.0, 0.0, 0.0
        self._limits: deque[tuple[float, float, str]] = deque()
        self._now, self._every = 0.0, 1

    def select(self, load: Load, cpu_budget: float, spare: float, cause: str) -> Selection:
        """`spare` is the idle share of a core, and `cause` says why there is no more."""
        self._smooth(load)
        self._now += load.seconds
        self._limits.append((self._now, spare + YIELD * self._tracking, cause))
        while self._now - self._limits[0][0] > HOLD:
            self._limits.popleft()
        left, cause = min(limit[1:] for limit in self._limits)
        budget = min(max(left, LEAST * cpu_budget), cpu_budget)

        to_seconds = self._rate / 1e3
        needed = max(min(load.costs.values()) / (FOR_LIGHT * budget), self._decoding / max(left, cpu_budget))
        if not 0.8 * (self._every - 1) < needed * to_seconds <= self._every:
            self._every = max(math.ceil(needed * to_seconds), 1)
        budget_ms = budget * self._every / to_seconds
        self._planner.account(load.tracked, load.tracking_ms, budget_ms)
        plan = self._planner.plan(budget_ms, load.costs)

        reason = f"cpu_budget is {budget:.1%}" if budget == cpu_budget else f"because of {cause}, it has {budget:.1%}"
        reason += f" of a core; {plan.model} on every frame takes {load.costs[plan.model] * to_seconds:.1%}"
        reason += f"; tracking one frame in {self._every}" * (self._every > 1)
        return Selection(plan, self._every, reason, budget, self._tracking, self._receiving)

    def _smooth(self, load: Load) -> None:
        def towards(old: float, new: float) -> float:
            return old + min(load.seconds / SMOOTHING, 1) * (new - old)

        self._tracking = towards(self._tracking, load.tracking_ms / 1e3 / load.seconds)
        self._receiving = towards(self._receiving, (load.process_ms - load.tracking_ms) / 1e3 / load.seconds)
        self._rate = max(self._rate + min(load.seconds, 1) * (load.received / load.seconds - self._rate), 1.0)
        if load.tracked:
            self._decoding = towards(self._decoding, load.decoding_ms / load.tracked)
