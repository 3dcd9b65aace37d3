"""The tolerances with which footage and ground truth are read."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class DatasetTuning:
    """The tuned numbers of the `datasets` package."""

    label_tolerance_ns: int = 10_000_000
    """A label belongs to a frame if their stamps differ by at most this: under a third of a frame at 30 Hz."""
    interval_tolerance_ns: int = 1000
    """A frame this close to a clip's start or end is inside it. A float holds today's stamps only to about 250 ns."""
    absolute_time_s: float = 1e8
    """A `start` or `end` from this value up (about three years) is a stamp, and not a time from the first frame."""
    complete_video_share: float = 0.98
    """A video with less than this share of its announced frames is truncated. Some containers only estimate them."""
    rate_sample_frames: int = 30
    """A bag's frame rate is measured over this many frames at its start, to avoid reading all of it."""


TUNING = DatasetTuning()
