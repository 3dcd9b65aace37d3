"""Holds the selector of the Python interface to its budget, identity checks included, by skipping frames."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ..core.frame import Frame, Pixels, as_frame
from ..core.tracker import Estimate, Tracker
from ..trackers.selector.spending_limit import SpendingLimit
from ..trackers.selector.tracker import BudgetedTracker
from .clock import FrameClock, checked_stamp
from .tuning import TUNING

SKIPPED = "skipped"
"""An estimate has this as its `tracker` if no tracker has seen its frame."""
MAX_BOX_AGE = 0.15
"""Seconds. Someone who walks across the image leaves about half of their box in this time."""
MAX_FRAME_SECONDS = 0.5
"""A longer pause between two frames earns no further CPU time."""


class LimitedTracker:
    """A `Tracker` around `unlimited`, whose box tracker is `box_tracker`.

    A skipped frame gets the last box, with a confidence too low to drive on. Once that box is too old to say
    where the target is, the target is reported lost.
    """

    _last: Estimate | None
    _size: tuple[int, int]
    """The size of the last frame that was tracked. A frame of another size is never skipped."""
    _limit: SpendingLimit
    _clock: FrameClock
    _first_stamp: float
    _tracked_at: float

    def __init__(self, unlimited: Tracker, box_tracker: BudgetedTracker, cores: float | None = None) -> None:
        """With `cores`, the budget is that share of a core, so the budget of a frame follows the frame rate."""
        self._cores = cores
        self.unlimited, self.box_tracker, self.name = unlimited, box_tracker, unlimited.name
        self._start(None, None)

    @property
    def device(self) -> str:
        return self.unlimited.device

    def init(self, image: Pixels | Frame, box: Iterable[float], stamp: float | None = None) -> Estimate:
        first = self.unlimited.init(image, box, 0.0 if stamp is None else stamp)
        self._start(first, stamp)
        return first

    def save_target(self, path: str | Path) -> None:
        self.unlimited.save_target(path)

    def load_target(self, path: str | Path) -> None:
        self.unlimited.load_target(path)
        self._start(None, None)

    def update(self, image: Pixels | Frame, stamp: float | None = None) -> Estimate:
        switch, frame = self.box_tracker.switch, as_frame(image)
        before = switch.meter.reading()
        last_time = self._clock.now
        self._clock.advance(checked_stamp(stamp))
        now, last = self._clock.now, self._last
        if self._cores:
            self.box_tracker.budget_ms = 1e3 * self._cores * min(now - last_time, MAX_FRAME_SECONDS)
        if self._limit.allows(now, switch.search_cost) or not last or frame.size != self._size:
            # The tracker gets this clock's time, since frames without stamps must count although it has not seen them.
            estimate = self._last = self.unlimited.update(frame, self._first_stamp + now)
            self._size, self._tracked_at, spent = frame.size, now, switch.meter.reading() - before
        else:
            confidence = min(last.confidence, TUNING.max_lost_confidence)
            lost = last.lost or now - self._tracked_at > MAX_BOX_AGE
            estimate, spent = replace(last, lost=lost, confidence=confidence, tracker=SKIPPED, actions=()), 0.0
        self._limit.add(now, self.box_tracker.budget_ms, spent)
        return estimate

    def _start(self, first: Estimate | None, stamp: float | None) -> None:
        self._last, self._size, self._tracked_at = first, (0, 0), 0.0
        self._limit, self._clock, self._first_stamp = SpendingLimit(), FrameClock(stamp), stamp or 0.0
