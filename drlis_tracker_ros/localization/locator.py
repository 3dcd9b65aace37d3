"""Gives each box a bearing, and a range from the depth image of the same moment or else from the target's height."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ..core.decoding import stamp_of
from ..core.errors import InputError
from ..settings import TrackerSettings
from ..streaming.session import FrameResult
from .camera_model import CameraModel, camera_model_from_fov, camera_model_from_info
from .depth import read_depth, target_depth
from .height_range import HeightRange
from .tuning import TUNING

Vector = tuple[float, float, float]


class TargetLocation(NamedTuple):
    """Where the target is on one frame. What could not be found is None."""

    result: FrameResult
    bearing: Vector | None = None
    """A unit vector in the optical frame."""
    range: float | None = None
    """The distance to the target along the bearing, in metres."""


class TopicNames(NamedTuple):
    """The names of the input topics, which warnings quote."""

    image: str = "image"
    depth: str = "depth"
    info: str = "camera_info"


class DepthFilter:
    """Smooths the depth and rejects brief jumps. It is an alpha-beta filter, so it does not lag at a steady speed."""

    def __init__(self) -> None:
        self._depth, self._speed, self._time, self._jumps = 0.0, 0.0, -math.inf, 0

    def __call__(self, depth: float, time: float) -> float | None:
        """Returns the filtered depth, or None for a jump that is not accepted yet."""
        gap = time - self._time
        if 0 < gap < TUNING.filter_timeout and self._jumps < TUNING.jump_frames:
            expected = self._depth + gap * self._speed
            if abs(depth - expected) > TUNING.jump_margin + TUNING.jump_fraction * depth + TUNING.jump_speed * gap:
                self._jumps += 1
                return None
            gain = 1 - math.exp(-gap / TUNING.smoothing_time)
            self._speed += gain**2 / (2 - gain) * (depth - expected) / gap
            depth = expected + gain * (depth - expected)
        else:
            self._speed = 0.0
        self._depth, self._time, self._jumps = depth, time, 0
        return depth


class TargetLocator:
    """Pairs the tracker's results with depth images, which may arrive before or after them, and locates the target.

    Each `now` is in seconds on the steady clock. The reason for a missing bearing or range goes to `warn_throttled`.
    """

    _height_range: HeightRange

    def __init__(self, settings: TrackerSettings, topics: TopicNames, warn_throttled: Callable[[str], None]) -> None:
        self._settings, self._topics, self._warn = settings, topics, warn_throttled
        self._rectified = not {"rect", "rectified"}.isdisjoint(topics.image.replace("/", "_").split("_"))
        self.info: Any = None
        """The newest `CameraInfo`."""
        self._depths: deque[Any] = deque(maxlen=TUNING.depth_images_kept)
        self._depth_received_at = self._depth_matched_at = -math.inf
        self._waiting: deque[FrameResult] = deque()
        self._filter, self._target_number = DepthFilter(), 0

    def has_depth(self, now: float) -> bool:
        return now - self._depth_received_at < TUNING.depth_timeout

    def add_depth(self, message: Any, now: float) -> None:
        if not self.has_depth(now):
            self._depths.clear()
            self._depth_matched_at = now
        self._depths.append(message)
        self._depth_received_at = now

    def add_result(self, result: FrameResult) -> None:
        """Queues a result. A loss or a new target discards the boxes that are still waiting for their depth."""
        if result.estimate.lost or result.target.number != self._target_number:
            self.forget()
        if result.target.number != self._target_number:
            self._target_number, box, size = result.target
            self._height_range = HeightRange(self._settings.target_height, box, size)
        self._waiting.append(result)

    def forget(self) -> None:
        """Discards the waiting boxes and the filter's history."""
        self._waiting.clear()
        self._filter = DepthFilter()

    def ready_locations(self, now: float) -> Iterator[TargetLocation]:
        """Yields, in order, the locations of the queued results that have no more reason to wait."""
        while self._waiting and not self._awaits_depth(self._waiting[0], now):
            yield self._locate(self._waiting.popleft(), now)

    def _awaits_depth(self, result: FrameResult, now: float) -> bool:
        if result.estimate.lost or now - result.arrived > TUNING.max_wait or not self.has_depth(now):
            return False
        # Depth that lags by much more than the longest wait will not catch up in time.
        lag = (stamp_of(result) - stamp_of(self._depths[-1])) / 1e9
        return TUNING.same_frame_gap < lag < TUNING.max_wait + 2 * TUNING.max_stamp_gap

    def _locate(self, result: FrameResult, now: float) -> TargetLocation:
        if result.estimate.lost:
            return TargetLocation(result)
        camera = self._camera_model(result.size)
        measured, depth = self._from_depth(result, now)
        if camera is None:
            return TargetLocation(result)
        if not measured and self._settings.target_height:
            depth = self._from_height(result, camera)
        depth = depth and self._filter(depth, stamp_of(result) / 1e9)
        x, y = camera.ray(result.estimate.box.centre)
        length = math.hypot(x, y, 1.0)
        return TargetLocation(result, (x / length, y / length, 1 / length), depth and depth * length)

    def _camera_model(self, size: tuple[int, int]) -> CameraModel | None:
        try:
            if self.info is None:
                raise InputError("nothing has come")
            return camera_model_from_info(self.info, size, self._rectified)
        except InputError as error:
            if self._settings.horizontal_fov:
                return camera_model_from_fov(self._settings.horizontal_fov, size)
            advice = "Name a calibration's topic with camera_info:=, or give horizontal_fov"
            self._warn(f"no bearing and no pose, as {self._topics.info} is of no use: {error}. {advice}")
            return None

    def _from_depth(self, result: FrameResult, now: float) -> tuple[bool, float | None]:
        """Returns whether there is a usable depth image for this frame, and the target's depth in it."""
        if not self.has_depth(now):
            return False, None
        stamp, topics = stamp_of(result), self._topics
        message = min(reversed(self._depths), key=lambda depth: abs(stamp_of(depth) - stamp))
        if (gap := abs(stamp_of(message) - stamp) / 1e9) > TUNING.max_stamp_gap:
            if now - self._depth_matched_at > TUNING.depth_timeout / 2:
                advice = "Synchronise them (RealSense: enable_sync:=true)"
                self._warn(f"no range: the stamps of {topics.depth} and {topics.image} are {gap:.2f} s apart. {advice}")
            return False, None
        self._depth_matched_at = now
        try:
            depth = read_depth(message)
            self._check_registered(message, result)
        except InputError as error:
            self._warn(f"no range from {topics.depth}: {error}")
            return False, None
        return True, target_depth(depth, result.estimate.box, result.size)

    def _check_registered(self, depth: Any, result: FrameResult) -> None:
        """Raises `InputError` unless the depth image shows the same view as the colour image."""
        (width, height), frames = result.size, [message.header.frame_id.lstrip("/") for message in (depth, result)]
        if abs(depth.width * height / (depth.height * width) - 1) > TUNING.aspect_tolerance:
            cause = f"it is {depth.width}x{depth.height} and the image {width}x{height}"
        elif frames[0] != frames[1] and not self._settings.depth_is_registered:
            cause = "its frame is {!r} and the image's {!r}".format(*frames)
        else:
            return
        raise InputError(
            f"it is not registered to the image, as {cause}. Use aligned depth (RealSense: align_depth.enable:=true "
            "and the topic aligned_depth_to_color/image_raw; other cameras: depth_image_proc's register node)"
        )

    def _from_height(self, result: FrameResult, camera: CameraModel) -> float | None:
        try:
            return self._height_range.depth(result.estimate.box, result.size, camera)
        except InputError as error:
            self._warn(str(error))
            return None
