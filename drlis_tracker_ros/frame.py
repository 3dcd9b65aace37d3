"""An image that is converted only where a tracker looks."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from .errors import InputError
from .geometry import Box

Pixels = NDArray[Any]

MAX_PIXELS = 8192 * 8192


def check_size(width: int, height: int) -> None:
    if min(width, height) < 2:
        raise InputError(f"the image is empty or a single line ({width}x{height})")
    if width * height > MAX_PIXELS or max(width, height) >= 2**15 - 1:
        raise InputError(f"the image is {width}x{height}; the limit is 8192x8192 pixels in all, and 32766 a side")


def resample(pixels: Pixels, region: Box, size: int) -> Pixels:
    """`region` as a `size` x `size` image, with the border repeated where it overhangs."""
    # Bilinear sampling aliases past a step of two pixels. Averaging four samples costs the same at any step.
    coarse = region.width > 2 * size
    samples = 2 * size if coarse else size
    step_x, step_y = region.width / samples, region.height / samples
    to_source = np.array([[step_x, 0, region.x + step_x / 2 - 0.5], [0, step_y, region.y + step_y / 2 - 0.5]])
    flags = (cv2.INTER_NEAREST if coarse else cv2.INTER_LINEAR) | cv2.WARP_INVERSE_MAP
    patch = cv2.warpAffine(pixels, to_source, (samples, samples), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(patch, (size, size), interpolation=cv2.INTER_AREA) if coarse else patch


class Frame:
    """Pixels as they arrived, and the pixel-by-pixel conversion that makes them 8-bit BGR."""

    def __init__(self, pixels: Pixels, to_bgr: Callable[[Pixels], Pixels] = np.asarray) -> None:
        self.height, self.width = pixels.shape[:2]
        self._pixels = pixels
        self._to_bgr = to_bgr

    def crop(self, region: Box, size: int) -> Pixels:
        return self._to_bgr(resample(self._pixels, region, size))

    def bgr(self) -> Pixels:
        """The whole image. It may share memory with its source: copy it before drawing."""
        return self._to_bgr(self._pixels)


def as_frame(image: Pixels | Frame) -> Frame:
    """Wraps a BGR or grey uint8 array."""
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
    """A frame whose pixels depend on their neighbours (Bayer, YUV), so it is converted whole, when first read."""

    def __init__(self, width: int, height: int, convert: Callable[[], Pixels]) -> None:
        self.width, self.height = width, height
        self._convert = convert

    @cached_property
    def _converted(self) -> Frame:
        return as_frame(self._convert())

    def crop(self, region: Box, size: int) -> Pixels:
        return self._converted.crop(region, size)

    def bgr(self) -> Pixels:
        return self._converted.bgr()


class ShrunkFrame(DeferredFrame):
    """A frame that is cropped from a copy `shrink` times smaller."""

    def __init__(self, width: int, height: int, convert: Callable[[], Pixels], copy: Pixels, shrink: int) -> None:
        super().__init__(width, height, convert)
        self._copy, self._shrink = copy, shrink

    def crop(self, region: Box, size: int) -> Pixels:
        return resample(self._copy, Box(*(value / self._shrink for value in region)), size)
