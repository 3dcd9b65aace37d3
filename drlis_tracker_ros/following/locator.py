"""Each box's bearing and range: from the depth image of the same moment, or else from the target's height."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ..errors import InputError
from ..session import Result
from ..settings import Settings
from ..sources.decoding import stamp_of
from .depth import read_depth, target_depth
from .lens import Lens, lens_of, lens_with_view
from .stature import Stature

SAME_FRAME = 0.015
"""Seconds, as are the next four. A depth image this close to a box is not bettered by waiting."""
MATCH = 0.1
WAIT = 0.15
SILENCE = 1.0
SMOOTHING = 0.05
KEPT = 8
"""Depth images."""
JUMPS = 3
"""Frames for which a jump in depth is disbelieved."""

Vector = tuple[float, float, float]


class Fix(NamedTuple):
    result: Result
    bearing: Vector | None = None
    """A unit vector in the optical frame."""
    range: float | None = None
    """Metres along it."""


class Topics(NamedTuple):
    """Their names, for messages."""

    image: str = "image"
    depth: str = "depth"
    info: str = "camera_info"


class DepthFilter:
    """An alpha-beta filter, which does not lag at a steady speed."""

    def __init__(self) -> None:
        self._depth, self._speed, self._time, self._jumps = 0.0, 0.0, -math.inf, 0

    def __call__(self, depth: float, time: float) -> float | None:
        gap = time - self._time
        if 0 < gap < SILENCE / 2 and self._jumps < JUMPS:
            expected = self._depth + gap * self._speed
            if abs(depth - expected) > 0.2 + 0.1 * depth + 2 * gap:
                self._jumps += 1
                return None
            gain = 1 - math.exp(-gap / SMOOTHING)
            self._speed += gain**2 / (2 - gain) * (depth - expected) / gap
            depth = expected + gain * (depth - expected)
        else:
            self._speed = 0.0
        self._depth, self._time, self._jumps = depth, time, 0
        return depth


class Locator:
    """Times are seconds on the steady clock. Why there is no bearing or no range goes to `complain`."""

    _stature: Stature

    def __init__(self, settings: Settings, topics: Topics, complain: Callable[[str], None]) -> None:
        self._settings, self._topics, self._complain = settings, topics, complain
        self._rectified = not {"rect", "rectified"}.isdisjoint(topics.image.replace("/", "_").split("_"))
        self.info: Any = None
        """The newest `CameraInfo`."""
        self._depths: deque[Any] = deque(maxlen=KEPT)
        self._depth_heard = self._matched = -math.inf
        self._waiting: deque[Result] = deque()
        self._filter, self._number = DepthFilter(), 0

    def has_depth(self, now: float) -> bool:
        return now - self._depth_heard < SILENCE

    def take_depth(self, message: Any, now: float) -> None:
        if not self.has_depth(now):
            self._depths.clear()
            self._matched = now
        self._depths.append(message)
        self._depth_heard = now

    def take_result(self, result: Result) -> None:
        """A loss or a new target overtakes the boxes that still wait for their depth."""
        if result.estimate.lost or result.target.number != self._number:
            self.forget()
        if result.target.number != self._number:
            self._number, box, size = result.target
            self._stature = Stature(self._settings.target_height, box, size)
        self._waiting.append(result)

    def forget(self) -> None:
        self._waiting.clear()
        self._filter = DepthFilter()

    def fixes(self, now: float) -> Iterator[Fix]:
        """Those that are ready, in order."""
        while self._waiting and not self._awaits_depth(self._waiting[0], now):
            yield self._fix(self._waiting.popleft(), now)

    def _awaits_depth(self, result: Result, now: float) -> bool:
        if result.estimate.lost or now - result.arrived > WAIT or not self.has_depth(now):
            return False
        return SAME_FRAME < (stamp_of(result) - stamp_of(self._depths[-1])) / 1e9 < WAIT + 2 * MATCH

    def _fix(self, result: Result, now: float) -> Fix:
        if result.estimate.lost:
            return Fix(result)
        lens = self._lens(result.size)
        measured, depth = self._from_depth(result, now)
        if lens is None:
            return Fix(result)
        if not measured and self._settings.target_height:
            depth = self._from_height(result, lens)
        depth = depth and self._filter(depth, stamp_of(result) / 1e9)
        x, y = lens.ray(result.estimate.box.centre)
        length = math.hypot(x, y, 1.0)
        return Fix(result, (x / length, y / length, 1 / length), depth and depth * length)

    def _lens(self, size: tuple[int, int]) -> Lens | None:
        try:
            if self.info is None:
                raise InputError("nothing has come")
            return lens_of(self.info, size, self._rectified)
        except InputError as error:
            if self._settings.horizontal_fov:
                return lens_with_view(self._settings.horizontal_fov, size)
            fix = "Name a calibration's topic with camera_info:=, or give horizontal_fov"
            self._complain(f"no bearing and no pose, as {self._topics.info} is of no use: {error}. {fix}")
            return None

    def _from_depth(self, result: Result, now: float) -> tuple[bool, float | None]:
        """Whether there is a depth image for this frame, and what it says."""
        if not self.has_depth(now):
            return False, None
        stamp, topics = stamp_of(result), self._topics
        message = min(reversed(self._depths), key=lambda depth: abs(stamp_of(depth) - stamp))
        if (gap := abs(stamp_of(message) - stamp) / 1e9) > MATCH:
            if now - self._matched > SILENCE / 2:
                fix = "Synchronise them (RealSense: enable_sync:=true)"
                self._complain(
                    f"no range: the stamps of {topics.depth} and {topics.image} are {gap:.2f} s apart. {fix}"
                )
            return False, None
        self._matched = now
        try:
            depth = read_depth(message)
            self._check_registered(message, result)
        except InputError as error:
            self._complain(f"no range from {topics.depth}: {error}")
            return False, None
        return True, target_depth(depth, result.estimate.box, result.size)

    def _check_registered(self, depth: Any, result: Result) -> None:
        (width, height), frames = result.size, [message.header.frame_id.lstrip("/") for message in (depth, result)]
        if abs(depth.width * height / (depth.height * width) - 1) > 0.02:
            cause = f"it is {depth.width}x{depth.height} and the image {width}x{height}"
        elif frames[0] != frames[1] and not self._settings.depth_is_registered:
            cause = "its frame is {!r} and the image's {!r}".format(*frames)
        else:
            return
        raise InputError(
            f"it is not registered to the image, as {cause}. Use aligned depth (RealSense: align_depth.enable:=true "
            "and the topic aligned_depth_to_color/image_raw; other cameras: depth_image_proc's register node)"
        )

    def _from_height(self, result: Result, lens: Lens) -> float | None:
        try:
            return self._stature.depth(result.estimate.box, result.size, lens)
        except InputError as error:
            self._complain(str(error))
            return None
