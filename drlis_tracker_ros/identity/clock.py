"""The time on which the identity check runs, which is that of the images and not that of the machine."""

from __future__ import annotations

import math
from numbers import Real

from ..core.errors import InputError
from ..core.tracker import DEFAULT_FRAME_RATE


def checked_stamp(stamp: object) -> float | None:
    """Returns a user's stamp as a float, or raises an `InputError`."""
    if stamp is None:
        return None
    if not isinstance(stamp, Real) or not math.isfinite(stamp):
        raise InputError(f"a stamp is a finite number of seconds, not {stamp!r}")
    return float(stamp)


class FrameClock:
    """Seconds since the first frame. It never stands still or runs backwards, as the stamps of a looped bag do."""

    def __init__(self, first_stamp: float | None = None) -> None:
        self.now, self._last_stamp = 0.0, first_stamp

    def advance(self, stamp: float | None) -> None:
        """Moves on to the next frame. If its stamp is missing or not later than the last, it takes 1/30 s."""
        last, self._last_stamp = self._last_stamp, stamp
        step = stamp - last if stamp is not None and last is not None and stamp > last else 1 / DEFAULT_FRAME_RATE
        # A video, a bag and a folder round the same stamps differently, which must not move a check to another frame.
        self.now += max(round(step, 4), 1e-4)
