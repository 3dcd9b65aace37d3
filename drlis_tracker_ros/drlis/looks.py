"""A box's raw colours and pattern. The trunk is trained to look past both, and so barely tells two walkers apart."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from ..frame import Frame, Pixels
from ..geometry import Box

BINS = 6
PATTERN = 16
"""The side of the thumbnail."""
INNER = slice(5, 2 * PATTERN - 5)
"""The rim of a box is mostly background, and is left out of its colours."""


class Looks(NamedTuple):
    colours: NDArray[np.float32]  # a histogram
    pattern: NDArray[np.float32]  # a thumbnail of zero mean and unit length

    def towards(self, other: Looks, rate: float) -> Looks:
        colours, pattern = (cv2.addWeighted(a, 1 - rate, b, rate, 0) for a, b in zip(self, other, strict=True))
        return Looks(np.asarray(colours, np.float32), _unit(pattern))

    def recolour(self, other: Looks) -> float:
        """Hellinger's distance, from 0 to 1."""
        return cv2.compareHist(self.colours, other.colours, cv2.HISTCMP_HELLINGER)

    def match(self, other: Looks) -> float:
        """The correlation of the patterns, from -1 to 1."""
        return float(np.vdot(self.pattern, other.pattern))


class Sighting(NamedTuple):
    """A box in one frame. Its surroundings tell a target that has changed from a view that has."""

    target: Looks
    surroundings: Looks


def surroundings_of(box: Box) -> Box:
    return Box.around(*box.centre, box.width + 2 * box.size, box.height + 2 * box.size)


def sighting_of(frame: Frame, box: Box) -> Sighting:
    return Sighting(_looks(frame, box), _looks(frame, surroundings_of(box)))


def _looks(frame: Frame, box: Box) -> Looks:
    patch = frame.crop(box, 2 * PATTERN)
    inner = patch[INNER, INNER]
    counts = cv2.calcHist([inner], [0, 1, 2], None, [BINS] * 3, [0, 256] * 3)
    thumbnail = cv2.resize(patch, (PATTERN, PATTERN), interpolation=cv2.INTER_AREA)
    pattern = thumbnail - np.array(cv2.mean(thumbnail)[:3], np.float32)
    return Looks(np.asarray(counts.ravel() * (3 / inner.size), np.float32), _unit(pattern))


def _unit(pattern: Pixels) -> NDArray[np.float32]:
    return np.asarray(pattern / (cv2.norm(pattern) + 1e-6), np.float32)
