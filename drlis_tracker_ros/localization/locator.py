"""Gives each box a bearing, and a range from the depth image of the same moment or else from the target's height."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from ..core.decoding import stamp_of
from ..core.errors import InputError
from ..core.geometry import Box
from ..settings import TrackerSettings
from ..streaming.freshness import ImageFreshness
from ..streaming.people_in_view import ImageInfo
from ..streaming.session import FrameResult
from .camera_model import CameraModel, camera_model_from_fov, camera_model_from_info
from .depth import target_depth
from .depth_images import DepthImages, TopicNames
from .height_range import HeightRange, touches_edge
from .point_cloud import point_cloud
from .report import TargetReport
from .tuning import TUNING

Vector = tuple[float, float, float]


class TargetLocation(NamedTuple):
    """Where the target is on one frame. What could not be found is None."""

    result: FrameResult
    bearing: Vector | None = None
    """A unit vector in the optical frame."""
    range: float | None = None
    """The distance to the target along the bearing, in metres."""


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

    def __init__(self, settings: TrackerSettings, topics: TopicNames, warn_throttled: Callable[[str], None]) -> None:
        self._settings, self._topics, self._warn = settings, topics, warn_throttled
        self._rectified = not {"rect", "rectified"}.isdisjoint(topics.image.replace("/", "_").split("_"))
        self.info: Any = None
        """The newest `CameraInfo`."""
        self.depths = DepthImages(settings.depth_is_registered, topics, warn_throttled)
        self.freshness = ImageFreshness(settings.max_image_delay)
        self._waiting: deque[FrameResult] = deque()
        self._filter, self._target_number = DepthFilter(), 0
        self._height_range: HeightRange | None = None

    def add_result(self, result: FrameResult) -> None:
        """Queues a result. A loss or a new target discards the boxes that are still waiting for their depth."""
        if result.estimate.lost or result.target.number != self._target_number:
            self.forget()
        if result.target.number != self._target_number:
            self._target_number, box, size = result.target
            self._height_range = HeightRange(self._settings.target_height, box, size) if box else None
        if not (self._height_range or result.estimate.lost or touches_edge(result.estimate.box, result.size)):
            # A saved target has no first box, so the first one that shows all of it takes that place.
            self._height_range = HeightRange(self._settings.target_height, result.estimate.box, result.size)
        self._waiting.append(result)

    def forget(self) -> None:
        """Discards the waiting boxes and the filter's history."""
        self._waiting.clear()
        self._filter = DepthFilter()

    def ready_locations(self, now: float) -> Iterator[TargetLocation]:
        """Yields, in order, the locations of the queued results that have no more reason to wait."""
        while self._waiting and not self.depths.is_awaited_by(self._waiting[0], now):
            yield self._locate(self._waiting.popleft(), now)

    def report(self, location: TargetLocation, now: float, with_obstacles: bool = True) -> TargetReport:
        """Returns all that the follower needs to know about the frame of `location`."""
        (result, bearing, metres), freshness = location, self.freshness
        if freshness.problem:
            self._warn(f"no pose, as {freshness.problem}: {self._advice_on_freshness()}")
        report = TargetReport(
            stamp=stamp_of(result),
            number=result.target.number,
            lost=result.estimate.lost,
            confidence=float(result.estimate.confidence),
            bearing=bearing or (0.0, 0.0, 0.0),
            range=metres or 0.0,
            age=now - result.arrived,
            delay=freshness.delay,
            problem=freshness.problem,
        )
        newest = with_obstacles and self.depths.newest(result, now)
        if not (newest and (camera := self._camera_model(result.size))):
            return report
        points, view, coverage = point_cloud(newest[0], camera, result.size)
        return report._replace(points=points, view=view, coverage=coverage, depth_age=newest[1])

    def range_of(self, box: Box, image: ImageInfo, now: float) -> float:
        """Returns the metres to anyone in the newest image, unfiltered, or 0 if they are unknown."""
        camera, depth = self._camera_model(image.size, quiet=True), None
        with suppress(InputError):
            if (newest := self.depths.newest(image, now)) and newest[1] < TUNING.max_people_depth_age:
                depth = target_depth(newest[0], box, image.size)
            elif camera and self._settings.target_height:
                depth = HeightRange(self._settings.target_height, box, image.size).depth(box, image.size, camera)
            return (depth or 0.0) * (math.hypot(*camera.ray(box.centre), 1.0) if camera else 1.0)
        return 0.0

    def _advice_on_freshness(self) -> str:
        if (delay := self.freshness.delay) > self._settings.max_image_delay:
            return (
                f"those on {self._topics.image} are {delay:.1f} s old, which is more than max_image_delay. If they are "
                "not, synchronise the clocks, or set use_sim_time for a bag or a simulator"
            )
        return f"{self._topics.image} repeats the same image. A simulated camera needs some noise"

    def _locate(self, result: FrameResult, now: float) -> TargetLocation:
        if result.estimate.lost:
            return TargetLocation(result)
        camera, depth_image = self._camera_model(result.size), self.depths.matching(result, now)
        if camera is None:
            return TargetLocation(result)
        try:
            x, y = camera.ray(result.estimate.box.centre)
        except InputError as error:
            self._warn(f"no bearing and no pose, as {error}")
            return TargetLocation(result)
        if depth_image:
            depth = target_depth(depth_image, result.estimate.box, result.size)
        else:
            depth = self._from_height(result, camera) if self._settings.target_height else None
        depth = depth and self._filter(depth, stamp_of(result) / 1e9)
        length = math.hypot(x, y, 1.0)
        return TargetLocation(result, (x / length, y / length, 1 / length), depth and depth * length)

    def _camera_model(self, size: tuple[int, int], quiet: bool = False) -> CameraModel | None:
        try:
            if self.info is None:
                raise InputError("nothing has come")
            return camera_model_from_info(self.info, size, self._rectified)
        except InputError as error:
            if self._settings.horizontal_fov:
                return camera_model_from_fov(self._settings.horizontal_fov, size)
            if not quiet:
                advice = "Name a calibration's topic with camera_info:=, or give horizontal_fov"
                self._warn(f"no bearing and no pose, as {self._topics.info} is of no use: {error}. {advice}")
            return None

    def _from_height(self, result: FrameResult, camera: CameraModel) -> float | None:
        try:
            return self._height_range.depth(result.estimate.box, result.size, camera) if self._height_range else None
        except InputError as error:
            self._warn(str(error))
            return None
