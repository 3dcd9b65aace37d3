"""The tuned numbers of a tracking session."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class SessionTuning:
    stamp_tolerance_ns: int = 100_000_000
    """If the image that a box was drawn on was dropped, the nearest image within this time is used in its place."""
    max_overtaking_ns: int = 500_000_000
    """A box whose stamp is up to this much later than the newest image's waits for its image."""
    max_history_images: int = 600
    """The most images kept, however small they are, so that searching them by stamp stays quick."""
    max_catch_up_images: int = 30
    """The most images tracked on the way from a past image to the newest. This bounds the delay of the first box."""
    min_oversampling: float = 2.0
    """A JPEG is decoded smaller only while the search region stays this many times as wide as the network's input."""
    lost_size_ratio: float = 2.0
    """While the target is lost, a JPEG keeps enough detail to recognise it at this many times its last distance."""
    max_coast_seconds: float = 0.5
    """Between two searches, the outlines of the people in view go on at their velocity for at most this long."""
    target_iou: float = 0.4
    """The person in view whose box overlaps the tracker's the most, and by more than this, is the target."""

    # Whether messages show the present (freshness.py). Times are seconds.
    frozen_seconds: float = 0.7
    """A camera is frozen after this long without a new picture. A driver may repeat a few while it is busy."""
    remembered_images: int = 8
    """A stuck driver may cycle through all its buffers, of which there are usually four."""
    checksum_bytes: int = 16_000
    """Only about this many bytes of an image are compared, so that the check costs microseconds."""
    same_clock_seconds: float = 30.0
    """A stamp that is further from a clock than this is from another clock, since no queue holds images so long."""
    steady_seconds: float = 0.5
    steady_offset: float = 0.08
    """A clock keeps pace with ours if the offset between them changes by less than this in that time."""
    clock_drift: float = 0.001
    """The seconds a second by which two clocks may drift apart."""
    clock_reset_seconds: float = 5.0
    """A stamp that goes back by more than this is from a bag that has looped, or from a clock that was set."""


TUNING = SessionTuning()
