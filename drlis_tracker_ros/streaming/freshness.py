"""Tells whether a sensor's messages show the present. They do not if they are repeats, or if they arrive late."""

from __future__ import annotations

import math
import zlib
from collections import deque
from typing import Any

import numpy as np

from ..core.decoding import stamp_of
from .tuning import TUNING


class RepeatDetector:
    """Notices a driver that sends the same few images again and again. The noise of a working sensor never repeats."""

    def __init__(self) -> None:
        self._checksums: deque[int] = deque(maxlen=TUNING.remembered_images)

    def is_new(self, data: Any) -> bool:
        """Takes in the bytes of the next image, and returns whether they differ from those of the last few."""
        samples = np.frombuffer(data, np.uint8)
        checksum = zlib.crc32(samples[:: len(samples) // TUNING.checksum_bytes | 1].tobytes())
        is_new = checksum not in self._checksums
        if is_new:
            self._checksums.append(checksum)
        return is_new


class OffsetGrowth:
    """Measures by how much the offset between two clock readings has grown over its usual value.

    The offset between another machine's clock and ours is unknown, but it is constant. Whatever is added to it later is
    a delay. A clock that has never kept pace with ours, as in a slow simulation, tells nothing.
    """

    def __init__(self) -> None:
        self._usual: float | None = None
        self._steady_since = self._last_ours = -math.inf
        self._steady_offset = self._last_offset = math.inf

    def __call__(self, theirs: float, ours: float) -> float:
        offset, elapsed = ours - theirs, ours - self._last_ours
        if elapsed < 0 or offset - self._last_offset > elapsed + TUNING.clock_reset_seconds:
            self._start_over(ours, offset)
        self._last_ours, self._last_offset = ours, offset
        if self._usual is None:
            if abs(offset - self._steady_offset) > TUNING.steady_offset:
                self._start_over(ours, offset)
            if ours - self._steady_since < TUNING.steady_seconds:
                return 0.0
            self._usual = offset
        self._usual = min(self._usual + TUNING.clock_drift * elapsed, offset)
        return offset - self._usual

    def _start_over(self, ours: float, offset: float) -> None:
        self._usual, self._steady_since, self._steady_offset = None, ours, offset


class DelayMonitor:
    """Finds the least by which a message can be shown to be late, without assuming that two machines' clocks agree."""

    def __init__(self) -> None:
        self._stamp_growth, self._transport_growth = OffsetGrowth(), OffsetGrowth()

    def delay(self, stamp: float, clock: float, now: float, sent: float | None = None) -> float:
        """Returns that delay in seconds.

        `stamp` is from the header, `clock` is the node's ROS time, and `now` is on the steady clock. `sent` is the
        sender's system time at publishing, if the middleware gives it. A stamp is then compared with its own machine's
        clock, and not with ours.
        """
        if sent and abs(sent - stamp) < TUNING.same_clock_seconds:
            return max(sent - stamp, 0.0) + self._transport_growth(sent, now)
        if abs(clock - stamp) < TUNING.same_clock_seconds:
            return max(clock - stamp, 0.0)
        return self._stamp_growth(stamp, now)


class ImageFreshness:
    """Watches a camera's images. `problem` says why the newest must not be driven on, and is empty if it may."""

    def __init__(self, max_delay: float) -> None:
        self.problem, self.delay = "", 0.0
        self._max_delay, self._repeats, self._delays = max_delay, RepeatDetector(), DelayMonitor()
        self._changed_at = math.inf

    def add(self, message: Any, clock: float, now: float, sent: float | None = None) -> None:
        """Takes in an `Image` or a `CompressedImage`. `DelayMonitor.delay` explains the three times."""
        if self._repeats.is_new(message.data):
            self._changed_at = now
        self.delay = self._delays.delay(stamp_of(message) / 1e9, clock, now, sent)
        if self.delay > self._max_delay:
            self.problem = "the images arrive late"
        else:
            self.problem = "the camera is frozen" if now - self._changed_at > TUNING.frozen_seconds else ""
