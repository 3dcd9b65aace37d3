"""The annotated images. They are made on a thread of their own, and dropped while that is busy."""

from __future__ import annotations

import time
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from sensor_msgs.msg import CompressedImage, Image

from ..drawing import annotate, draw_corner
from ..frame import Frame
from ..sources.decoding import decode
from ..tracker import Estimate
from .messages import image_message, jpeg_message
from .ports import Ports
from .transport import NEWEST_RELIABLE

QUALITY = 60


class Pictures:
    def __init__(self, ports: Ports, rate: float) -> None:
        self._ports, self._period, self._due = ports, 1 / rate, 0.0
        self._raw = ports.publisher(Image, "debug_image", NEWEST_RELIABLE)
        self._compressed = ports.publisher(CompressedImage, "debug_image/compressed", NEWEST_RELIABLE)
        self._worker = ports.enter_context(ThreadPoolExecutor(1))
        self._job: Future[None] | None = None

    def offer(self, image: Any, frame: Frame | None, estimate: Estimate | None, corner: complex | None) -> None:
        raw, now = self._raw.get_subscription_count(), time.monotonic()
        compressed = now >= self._due and self._compressed.get_subscription_count()
        if (raw or compressed) and (not self._job or self._job.done()):
            if self._job and (error := self._job.exception()):
                self._ports.complain(f"no debug image: {error}")
            self._due = max(self._due, now - self._period / 4) + self._period if compressed else self._due
            self._job = self._worker.submit(self._publish, image, frame, estimate, corner, raw, compressed)

    def _publish(
        self, image: Any, frame: Frame | None, estimate: Estimate | None, corner: complex | None, raw: int, jpeg: int
    ) -> None:
        picture = annotate(frame or decode(image), estimate)
        if corner is not None:
            draw_corner(picture, corner)
        if raw:
            self._raw.publish(image_message(picture, image.header))
        if jpeg:
            self._compressed.publish(jpeg_message(picture, image.header, QUALITY))
