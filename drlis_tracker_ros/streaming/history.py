"""The most recent images of a stream, so that a box can refer to an image that has already passed."""

from __future__ import annotations

from collections import deque

from ..core.errors import InputError
from ..core.stamped_image import StampedImage
from .tuning import TUNING


class ImageHistory:
    """Images in the order of their stamps. It keeps at most `max_bytes` of them, but always the newest."""

    def __init__(self, max_bytes: int) -> None:
        self._images: deque[StampedImage] = deque()
        self._bytes, self._max_bytes = 0, max_bytes

    @property
    def newest(self) -> StampedImage | None:
        return self._images[-1] if self._images else None

    def add(self, image: StampedImage) -> None:
        images = self._images
        if images and image.stamp < images[-1].stamp:  # A bag has looped, or the clock was reset.
            self.clear()
        images.append(image)
        self._bytes += image.nbytes
        while len(images) > 1 and (self._bytes > self._max_bytes or len(images) > TUNING.max_history_images):
            self._bytes -= images.popleft().nbytes

    def clear(self) -> None:
        self._images.clear()
        self._bytes = 0

    def since(self, stamp: int) -> list[StampedImage]:
        """The image nearest to `stamp` and all later ones. A stamp of zero means the newest image."""
        images = list(self._images)
        if not stamp:
            return images[-1:]
        if all(abs(image.stamp - stamp) > TUNING.stamp_tolerance_ns for image in images):
            kept = f"{images[0].stamp / 1e9:.3f} to {images[-1].stamp / 1e9:.3f}"
            raise InputError(
                f"its stamp {stamp / 1e9:.3f} names no recent frame (those kept are from {kept}); "
                "leave the stamp zero for the newest frame, or raise history_mb"
            )
        # Of equally near images the latest is taken, which leaves the fewest to catch up on.
        nearest = min(reversed(range(len(images))), key=lambda index: abs(images[index].stamp - stamp))
        return images[nearest:]
