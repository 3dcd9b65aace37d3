"""The recent depth images of a stream: which of them belongs to a frame, and whether it can be used."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from ..core.decoding import stamp_of
from ..core.errors import InputError
from ..core.geometry import Box
from ..streaming.freshness import RepeatDetector
from ..streaming.people_in_view import ImageInfo
from ..streaming.session import FrameResult
from .depth import DepthImage, read_depth
from .tuning import TUNING


class TopicNames(NamedTuple):
    """The names of the input topics, which warnings quote."""

    image: str = "image"
    depth: str = "depth"
    info: str = "camera_info"


class DepthImages:
    """Keeps the last few depth messages. Each `now` is in seconds on the steady clock."""

    def __init__(self, is_registered: bool, topics: TopicNames, warn_throttled: Callable[[str], None]) -> None:
        self._is_registered, self._topics, self._warn = is_registered, topics, warn_throttled
        self._messages: deque[Any] = deque(maxlen=TUNING.depth_images_kept)
        self._received_at = self._matched_at = -math.inf
        self._decoded: tuple[Any, DepthImage] | None = None
        self._repeats, self._new_in_a_row, self._is_noisy = RepeatDetector(), 0, False
        self._first_box: Box | None = None
        """The first box since the depth last changed."""
        self._target_has_moved = False

    def are_arriving(self, now: float) -> bool:
        return now - self._received_at < TUNING.depth_timeout

    def add(self, message: Any, now: float) -> None:
        """Takes in a message, unless it shows that the depth has frozen.

        Depth without noise, as from a simulator, may rightly stay the same for as long as the target's box does.
        """
        if self._repeats.is_new(message.data):
            self._new_in_a_row, self._first_box, self._target_has_moved = self._new_in_a_row + 1, None, False
            self._is_noisy |= self._new_in_a_row > TUNING.noisy_depth_frames
        elif self._is_noisy or self._target_has_moved:
            if not self.are_arriving(now):
                self._warn(f"no range: {self._topics.depth} is frozen, as it repeats the same image")
            return
        else:
            self._new_in_a_row = 0
        if not self.are_arriving(now):
            self._messages.clear()
            self._matched_at = now
        self._messages.append(message)
        self._received_at = now

    def is_awaited_by(self, result: FrameResult, now: float) -> bool:
        """Whether a depth image that fits `result` better than those so far can still come in time."""
        if result.estimate.lost or now - result.arrived > TUNING.max_wait or not self.are_arriving(now):
            return False
        # Depth that lags by much more than the longest wait will not catch up in time.
        lag = (stamp_of(result) - stamp_of(self._messages[-1])) / 1e9
        return TUNING.same_frame_gap < lag < TUNING.max_wait + 2 * TUNING.max_stamp_gap

    def matching(self, result: FrameResult, now: float) -> DepthImage | None:
        """Returns the depth image of the same moment as `result`, if there is a usable one."""
        self._first_box = self._first_box or result.estimate.box
        self._target_has_moved |= self._first_box.iou(result.estimate.box) < TUNING.still_box_iou
        if not self.are_arriving(now):
            return None
        stamp, topics = stamp_of(result), self._topics
        message = min(reversed(self._messages), key=lambda depth: abs(stamp_of(depth) - stamp))
        if (gap := abs(stamp_of(message) - stamp) / 1e9) > TUNING.max_stamp_gap:
            if now - self._matched_at > TUNING.depth_timeout / 2:
                advice = "Synchronise them (RealSense: enable_sync:=true)"
                self._warn(f"no range: the stamps of {topics.depth} and {topics.image} are {gap:.2f} s apart. {advice}")
            return None
        self._matched_at = now
        try:
            return self._read(message, result)
        except InputError as error:
            self._warn(f"no range from {topics.depth}: {error}")
            return None

    def newest(self, result: FrameResult | ImageInfo, now: float) -> tuple[DepthImage, float] | None:
        """Returns the newest depth image if it is usable, and its age in seconds, or its lag if that is more."""
        if self._messages:
            with suppress(InputError):
                lag = (stamp_of(result) - stamp_of(self._messages[-1])) / 1e9
                return self._read(self._messages[-1], result), max(now - self._received_at, lag)
        return None

    def _read(self, message: Any, result: FrameResult | ImageInfo) -> DepthImage:
        """Decodes a message. It raises `InputError` unless that shows the same view as the colour image."""
        if not self._decoded or self._decoded[0] is not message:
            self._decoded = message, read_depth(message)
        (width, height), (rows, columns) = result.size, self._decoded[1].samples.shape
        frames = [one.header.frame_id.lstrip("/") for one in (message, result)]
        if abs(columns * height / (rows * width) - 1) > TUNING.aspect_tolerance:
            cause = f"it is {columns}x{rows} and the image {width}x{height}"
        elif frames[0] != frames[1] and not self._is_registered:
            cause = "its frame is {!r} and the image's {!r}".format(*frames)
        else:
            return self._decoded[1]
        raise InputError(
            f"it is not registered to the image, as {cause}. Use aligned depth (RealSense: align_depth.enable:=true "
            "and the topic aligned_depth_to_color/image_raw; other cameras: depth_image_proc's register node)"
        )
