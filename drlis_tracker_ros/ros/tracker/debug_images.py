"""Publishes the camera's images with the tracker's estimate drawn on them."""

from __future__ import annotations

import time
from concurrent.futures import Future, ThreadPoolExecutor

from sensor_msgs.msg import CompressedImage, Image

from ...core.frame import Frame
from ...core.stamped_image import StampedImage
from ...core.tracker import Estimate
from ...viz.drawing import annotate, draw_corner
from ..common.messages import image_message, jpeg_message
from ..common.resources import NodeResources
from ..common.transport import NEWEST_RELIABLE
from .tuning import TUNING


class DebugImageOutput:
    """Draws on a thread of its own, and drops images while that is busy, so that a viewer never delays tracking.

    The raw topic gets every image that there is time for. The compressed topic gets at most `rate` a second.
    """

    def __init__(self, resources: NodeResources, rate: float) -> None:
        self._resources, self._jpeg_period, self._jpeg_due_at = resources, 1 / rate, 0.0
        self._raw = resources.publisher(Image, "debug_image", NEWEST_RELIABLE)
        self._compressed = resources.publisher(CompressedImage, "debug_image/compressed", NEWEST_RELIABLE)
        self._worker = resources.enter_context(ThreadPoolExecutor(1))
        self._job: Future[None] | None = None

    def offer(
        self, image: StampedImage, frame: Frame | None, estimate: Estimate | None, corner: complex | None
    ) -> None:
        """Publishes this image if someone subscribes. `frame` holds its pixels, if they have been decoded already."""
        now = time.monotonic()
        as_raw = self._raw.get_subscription_count()
        as_jpeg = now >= self._jpeg_due_at and self._compressed.get_subscription_count()
        if not (as_raw or as_jpeg) or (self._job and not self._job.done()):
            return
        if self._job and (error := self._job.exception()):
            self._resources.warn_throttled(f"no debug image: {error}")
        if as_jpeg:  # A little lateness is made up for, so that the mean rate holds.
            self._jpeg_due_at = max(self._jpeg_due_at, now - self._jpeg_period / 4) + self._jpeg_period

        def publish() -> None:
            annotated = annotate(frame or image.decode(), estimate)
            if corner is not None:
                draw_corner(annotated, corner)
            if as_raw:
                self._raw.publish(image_message(annotated, image.header))
            if as_jpeg:
                self._compressed.publish(jpeg_message(annotated, image.header, TUNING.debug_jpeg_quality))

        self._job = self._worker.submit(publish)
