"""Images as trackers read them. Only the parts that a tracker crops are converted to BGR."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from .errors import InputError
from .geometry import Box
from .limits import MAX_PIXELS

Pixels = NDArray[Any]
Size = int | tuple[int, int]
"""The side of a square image, or a width and a height."""


def check_size(width: int, height: int) -> None:
    """Raises `InputError` for an image that is too small to track in, or too large for OpenCV to resample."""
    if min(width, height) < 2:
        raise InputError(f"the image is empty or a single line ({width}x{height})")
    if width * height > MAX_PIXELS or max(width, height) >= 2**15 - 1:
        raise InputError(f"the image is {width}x{height}; the limit is 8192x8192 pixels in all, and 32766 a side")


def resample(pixels: Pixels, region: Box, size: Size) -> Pixels:
    """Scales `region` to an image of `size`. Where it reaches past the image, the border is repeated."""
    width, height = (size, size) if isinstance(size, int) else size
    # Bilinear sampling aliases past a step of two pixels. Averaging four samples costs the same at any step.
    coarse = region.width > 2 * width
    columns, rows = (2 * width, 2 * height) if coarse else (width, height)
    step_x, step_y = region.width / columns, region.height / rows
    to_source = np.array([[step_x, 0, region.x + step_x / 2 - 0.5], [0, step_y, region.y + step_y / 2 - 0.5]])
    flags = (cv2.INTER_NEAREST if coarse else cv2.INTER_LINEAR) | cv2.WARP_INVERSE_MAP
    patch = cv2.warpAffine(pixels, to_source, (columns, rows), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(patch, (width, height), interpolation=cv2.INTER_AREA) if coarse else patch


class Frame:
    """An image's pixels as they arrived, together with the pixel-by-pixel conversion that makes them 8-bit BGR."""

    def __init__(self, pixels: Pixels, to_bgr: Callable[[Pixels], Pixels] = np.asarray) -> None:
        self.height, self.width = pixels.shape[:2]
        self._pixels = pixels
        self._to_bgr = to_bgr

    @property
    def size(self) -> tuple[int, int]:
        """The width and the height."""
        return self.width, self.height

    def crop(self, region: Box, size: Size) -> Pixels:
        """Returns `region` as a BGR image of `size`."""
        return self._to_bgr(resample(self._pixels, region, size))

    def thumbnail(self, size: tuple[int, int]) -> Pixels:
        """Returns the whole image in BGR at `size`. It is several times faster than a crop, but fine detail aliases."""
        return self._to_bgr(cv2.resize(self._pixels, size))

    def bgr(self) -> Pixels:
        """The whole image. It may share memory with its source: copy it before drawing."""
        return self._to_bgr(self._pixels)


def as_frame(image: Pixels | Frame) -> Frame:
    """Wraps a BGR or grey uint8 array, and returns a frame as it is. Anything else raises `InputError`."""
    if isinstance(image, Frame):
        return image
    if not isinstance(image, np.ndarray):
        raise InputError(f"an image is a numpy array, not {type(image).__name__}")
    if image.dtype != np.uint8 or image.ndim < 2 or image.shape[2:] not in ((), (1,), (3,)):
        raise InputError(f"an image is BGR or grey uint8, not {image.dtype} of shape {image.shape}")
    check_size(image.shape[1], image.shape[0])
    if image.shape[2:] == (3,):
        return Frame(image)
    return Frame(image, lambda grey: cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR))


class DeferredFrame(Frame):
    """A frame that is converted as a whole when it is first read, as Bayer and YUV images have to be."""

    def __init__(self, width: int, height: int, convert: Callable[[], Pixels]) -> None:
        self.width, self.height = width, height
        self._convert = convert

    @cached_property
    def _converted(self) -> Frame:
        return as_frame(self._convert())

    def crop(self, region: Box, size: Size) -> Pixels:
        return self._converted.crop(region, size)

    def thumbnail(self, size: tuple[int, int]) -> Pixels:
        return self._converted.thumbnail(size)

    def bgr(self) -> Pixels:
        return self._converted.bgr()


class ReducedFrame(DeferredFrame):
    """A frame whose crops come from a copy that is `reduction` times smaller. Only `bgr` needs the full image."""

    def __init__(self, width: int, height: int, convert: Callable[[], Pixels], reduced: Pixels, reduction: int) -> None:
        super().__init__(width, height, convert)
        self._reduced, self._reduction = reduced, reduction

    def crop(self, region: Box, size: Size) -> Pixels:
        return resample(self._reduced, region.in_units_of(self._reduction), size)

    def thumbnail(self, size: tuple[int, int]) -> Pixels:
        return cv2.resize(self._reduced, size)
