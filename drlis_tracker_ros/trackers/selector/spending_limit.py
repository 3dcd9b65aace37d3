"""The hard limit behind the planner: no 10 s may cost more than the budget and a small tolerance."""

from __future__ import annotations

from collections import deque
from typing import NamedTuple

from .tuning import TUNING


class FrameCost(NamedTuple):
    """When a frame arrived, in seconds, and the CPU milliseconds that it was allowed and that it took."""

    time: float
    allowed: float
    spent: float


class SpendingLimit:
    """Says which frames must be skipped. Every frame is added, and a skipped one with no cost."""

    def __init__(self) -> None:
        self._frames: deque[FrameCost] = deque()
        self._peaks: deque[FrameCost] = deque()
        """The frames that have cost more than all later ones. The first is the most expensive in the window."""
        self._allowed = self._spent = 0.0
        self._began: float | None = None

    def allows(self, now: float, least_reserve: float) -> bool:
        """Whether the limit holds even if this frame costs as much as any in the window, or `least_reserve` ms.

        A window in which nothing was spent allows a frame in any case, so that tracking never ends.
        """
        while self._frames and now - self._frames[0].time >= TUNING.limit_seconds:
            oldest = self._frames.popleft()
            self._allowed, self._spent = self._allowed - oldest.allowed, self._spent - oldest.spent
            if self._peaks and self._peaks[0] is oldest:
                self._peaks.popleft()
        if not self._peaks or self._began is None:
            return True
        reserve = max(self._peaks[0].spent, least_reserve)
        filled = min(max(now - self._began, 1e-3) / TUNING.limit_seconds, 1.0)
        # At first, the part of the window that is still to come lends some of its budget.
        lent = self._allowed * (1 / filled - 1) * TUNING.start_share
        return self._spent + reserve <= (1 + TUNING.limit_tolerance) * self._allowed + lent

    def add(self, now: float, allowed: float, spent: float) -> None:
        frame = FrameCost(now, allowed, spent)
        self._began = now if self._began is None else self._began
        self._frames.append(frame)
        self._allowed, self._spent = self._allowed + allowed, self._spent + spent
        if spent:
            while self._peaks and self._peaks[-1].spent <= spent:
                self._peaks.pop()
            self._peaks.append(frame)

    @property
    def is_exceeded(self) -> bool:
        """Whether a whole window has cost too much, which happens when one frame costs more than was foreseen."""
        is_full = bool(self._frames) and self._frames[0].time != self._began
        return is_full and self._spent > (1 + TUNING.exceeded_tolerance) * self._allowed
