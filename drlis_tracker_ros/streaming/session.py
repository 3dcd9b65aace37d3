"""A tracker on a live stream, where a target's first box arrives separately from the image that it was drawn on."""

from __future__ import annotations

import random
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ..core.errors import InputError
from ..core.frame import Frame, ReducedFrame
from ..core.geometry import Box
from ..core.stamped_image import StampedImage
from ..core.tracker import Estimate, Tracker
from ..identity.shapes import CROP_SIZE
from ..trackers.drlis.search_region import PIXELS, search_region_side
from .history import ImageHistory
from .tuning import TUNING

NO_IMAGE = "no image has come from the camera"


class BoxRequest(NamedTuple):
    """A box that is to become the target, and the stamp of its image in nanoseconds. Zero means the newest image."""

    box: Box
    stamp: int


class SelectedTarget(NamedTuple):
    """The target as it was selected."""

    number: int
    """Counts the session's targets, from 1."""
    box: Box | None = None
    """The target's first box. A saved target has none."""
    size: tuple[int, int] = (0, 0)
    """The width and height of the image that the first box lies in."""


class FrameResult(NamedTuple):
    """The tracker's estimate for one image, with what later stages need to know about that image."""

    header: Any
    size: tuple[int, int]
    """The image's width and height."""
    arrived: float
    """When the image arrived, in seconds on the steady clock."""
    target: SelectedTarget
    estimate: Estimate


class TrackingSession:
    """Feeds images and requested boxes to a tracker. Why a box is refused goes to `warn`, and the old target stays."""

    def __init__(self, tracker: Tracker, history_bytes: int, warn: Callable[[str], None]) -> None:
        self.tracker = tracker
        self.target: SelectedTarget | None = None
        self.name = ""
        """The name under which the target was loaded or last saved, if it was."""
        self.frame: Frame | None = None
        """The newest image's pixels, if anything has needed them."""
        self.history = ImageHistory(history_bytes)
        self._newest_full_frame: Frame | None = None
        """The newest image at full resolution, once it has been decoded so."""
        self.id = random.SystemRandom().getrandbits(32)
        """Tells this session's targets from those with the same numbers before a restart."""
        self._target_count = 0
        self._oversampling = 0.0
        """How many times more pixels across the last image had than the tracker needs. Zero if unknown."""
        self._request: BoxRequest | None = None
        self._warn = warn

    @property
    def wants_target(self) -> bool:
        """Whether there is neither a target nor a box that waits for its image."""
        return not (self.target or self._request)

    def newest(self) -> tuple[StampedImage, Frame]:
        """Returns the newest image and its pixels, or raises `InputError` if there is no usable one."""
        if not (image := self.history.newest):
            raise InputError(NO_IMAGE)
        self.frame = self.frame or self._decode(image)
        return image, self.frame

    def result(self, estimate: Estimate, arrived: float) -> FrameResult:
        """Combines an estimate for the newest image with that image's header and size."""
        newest = self.history.newest
        assert newest and self.frame and self.target
        return FrameResult(newest.header, self.frame.size, arrived, self.target, estimate)

    def clear(self) -> None:
        """Drops the target, and any box that waits for its image."""
        self.target, self._request, self.name = None, None, ""

    def reset(self) -> None:
        """Drops the images as well as the target."""
        self.clear()
        self.history.clear()
        self.frame = self._newest_full_frame = None

    def process_image(self, image: StampedImage) -> Estimate | None:
        """Returns the estimate for this image, or None without a target. An unusable image raises `InputError`."""
        if self.wants_target:
            self.frame = self._newest_full_frame = None  # Nothing is decoded while there is nothing to track.
        elif self.frame and self._oversampling and not self._request:
            self.frame = image.decode_reduced(self.frame.size, self._oversampling)
            self._newest_full_frame = None if isinstance(self.frame, ReducedFrame) else self.frame
        else:
            self.frame = self._newest_full_frame = image.decode()
        self.history.add(image)
        estimate = self._serve_request()
        if not estimate and self.frame and self.target:
            estimate = self.tracker.update(self.frame, image.stamp / 1e9)
        self._oversampling = _oversampling(estimate) if estimate else 0.0
        return estimate

    def request_target(self, box: Box, stamp: int) -> Estimate | None:
        """Makes `box` the target. Returns the newest image's estimate, or None if the box is refused or has to wait."""
        self._request = BoxRequest(box, stamp)
        return self._serve_request()

    def start_target(self, box: Box, stamp: int) -> Estimate:
        """Like `request_target`, but a box that cannot be tracked at once raises `InputError`."""
        if not self.history.newest:
            raise InputError(NO_IMAGE)
        first, *later = self.history.since(stamp)
        frame = self._decode(first)
        estimate = self.tracker.init(frame, box, first.stamp / 1e9)
        self._select(estimate.box, frame.size, "")
        self.frame = frame
        return self._catch_up(later, estimate)

    def load_target(self, path: Path, name: str) -> None:
        """Looks for a saved target from the next image on. If the file is refused, the old target stays."""
        self.tracker.load_target(path)
        self._select(None, (0, 0), name)

    def _select(self, box: Box | None, size: tuple[int, int], name: str) -> None:
        self._target_count += 1
        self.target, self.name = SelectedTarget(self._target_count, box, size), name
        self._request, self._oversampling = None, 0.0

    def _serve_request(self) -> Estimate | None:
        """Starts the tracker on the requested box, if its image has arrived."""
        if self._request is None or not (newest := self.history.newest):
            return None
        box, stamp = self._request
        if stamp and 0 < stamp - newest.stamp <= TUNING.max_overtaking_ns:  # The box has overtaken its image.
            return None
        self._request = None
        try:
            return self.start_target(box, stamp)
        except InputError as error:
            self._warn(str(error))
            return None

    def _catch_up(self, images: list[StampedImage], estimate: Estimate) -> Estimate:
        """Tracks through an evenly spaced sample of `images`, ending on the last, and returns the final estimate."""
        stride = len(images) // TUNING.max_catch_up_images + 1
        for image in reversed(images[::-stride]):
            with suppress(InputError):
                self.frame = self._decode(image)
                estimate = self.tracker.update(self.frame, image.stamp / 1e9)
        return estimate

    def _decode(self, image: StampedImage) -> Frame:
        """Returns an image of the history at full resolution. The newest one is not decoded a second time."""
        if image is not self.history.newest:
            return image.decode()
        self._newest_full_frame = self._newest_full_frame or image.decode()
        return self._newest_full_frame


def _oversampling(estimate: Estimate) -> float:
    """How many times more pixels across the image has than the box tracker and the identity check both need."""
    for_tracker = search_region_side(estimate.box) / (TUNING.min_oversampling * PIXELS)
    if estimate.identity_confidence is None:
        return for_tracker
    # A lost target may come back further away, and smaller.
    return min(for_tracker, estimate.box.height / CROP_SIZE[1] / (TUNING.lost_size_ratio if estimate.lost else 1))
