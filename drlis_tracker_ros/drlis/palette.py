"""A box's colours. The trunk is trained to look past lighting, and so barely tells a red coat from a green one."""

from __future__ import annotations

import cv2
import numpy as np
from numpy.typing import NDArray

from ..frame import Pixels
from ..geometry import Box
from .window import PIXELS

BINS = 6
INNER = 0.7
"""The rim of a box is mostly background."""

Palette = NDArray[np.float32]


def palette(pixels: Pixels, window: Box, box: Box) -> Palette:
    """The colour histogram of `box`, from the pixels of the window that holds it."""
    scale, (x, y) = PIXELS / window.width, box.centre
    left, right = _extent((x - window.x) * scale, box.width * scale)
    top, bottom = _extent((y - window.y) * scale, box.height * scale)
    counts = cv2.calcHist([pixels[top:bottom, left:right]], [0, 1, 2], None, [BINS] * 3, [0, 256] * 3)
    return np.asarray(counts.ravel() / ((right - left) * (bottom - top)), np.float32)


def difference(a: Palette, b: Palette) -> float:
    """Hellinger's distance, from 0 to 1."""
    return cv2.compareHist(a, b, cv2.HISTCMP_HELLINGER)


def _extent(centre: float, length: float) -> tuple[int, int]:
    start = min(max(int(centre - INNER * length / 2), 0), PIXELS - 1)
    return start, max(min(int(centre + INNER * length / 2) + 1, PIXELS), start + 1)
