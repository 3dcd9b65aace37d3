"""The tuned numbers of a tracking session."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class SessionTuning:
    stamp_tolerance_ns: int = 500_000_000
    """If the image that a box was drawn on was dropped, the nearest image within this time is used in its place."""
    max_history_images: int = 600
    """The most images kept, however small they are, so that searching them by stamp stays quick."""
    max_catch_up_images: int = 30
    """The most images tracked on the way from a past image to the newest. This bounds the delay of the first box."""
    min_oversampling: float = 2.0
    """A JPEG is decoded smaller only while the search region stays this many times as wide as the network's input."""
    lost_size_ratio: float = 2.0
    """While the target is lost, a JPEG keeps enough detail to recognise it at this many times its last distance."""


TUNING = SessionTuning()
