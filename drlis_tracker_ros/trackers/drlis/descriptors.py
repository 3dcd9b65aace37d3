"""Colour histograms and thumbnails of a box and of its surroundings.

The backbone is trained to ignore changes of colour and fine pattern, so it barely tells two pedestrians apart. These
descriptors give the actor that information, and the restart search its templates.
"""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from ...core.frame import Frame, Pixels
from ...core.geometry import Box

HISTOGRAM_BINS = 6
"""The bins for each colour channel. Like the next two sizes, it shapes the inputs that the actor was trained on."""
PATTERN_PIXELS = 16
"""The side of a pattern's thumbnail. A patch is cropped at twice this size."""
PATCH_INTERIOR = slice(5, 2 * PATTERN_PIXELS - 5)
"""The rows and columns of a patch that its histogram counts. The rim of a box is mostly background."""


class PatchDescriptor(NamedTuple):
    """The colours and the pattern of one image patch."""

    histogram: NDArray[np.float32]
    pattern: NDArray[np.float32]
    """A colour thumbnail with zero mean and unit length."""

    def blended(self, other: PatchDescriptor, rate: float) -> PatchDescriptor:
        """The weighted mean of the two descriptors, in which `other` has the share `rate`."""
        histogram, pattern = (cv2.addWeighted(a, 1 - rate, b, rate, 0) for a, b in zip(self, other, strict=True))
        return PatchDescriptor(np.asarray(histogram, np.float32), _unit_length(pattern))

    def colour_distance(self, other: PatchDescriptor) -> float:
        """The Hellinger distance between the histograms, from 0 to 1."""
        return cv2.compareHist(self.histogram, other.histogram, cv2.HISTCMP_HELLINGER)

    def correlation(self, other: PatchDescriptor) -> float:
        """The normalised correlation of the patterns, from -1 to 1."""
        return float(np.vdot(self.pattern, other.pattern))


class BoxDescriptors(NamedTuple):
    """The descriptors of a box and of its surroundings, which show whether the target changed or the whole view."""

    target: PatchDescriptor
    surroundings: PatchDescriptor


def surroundings_of(box: Box) -> Box:
    """The box, widened by one target size on each side."""
    return Box.around(*box.centre, box.width + 2 * box.size, box.height + 2 * box.size)


def describe_box(frame: Frame, box: Box) -> BoxDescriptors:
    return BoxDescriptors(_describe_patch(frame, box), _describe_patch(frame, surroundings_of(box)))


def _describe_patch(frame: Frame, box: Box) -> PatchDescriptor:
    patch = frame.crop(box, 2 * PATTERN_PIXELS)
    interior = patch[PATCH_INTERIOR, PATCH_INTERIOR]
    counts = cv2.calcHist([interior], [0, 1, 2], None, [HISTOGRAM_BINS] * 3, [0, 256] * 3)
    thumbnail = cv2.resize(patch, (PATTERN_PIXELS, PATTERN_PIXELS), interpolation=cv2.INTER_AREA)
    pattern = thumbnail - np.array(cv2.mean(thumbnail)[:3], np.float32)
    return PatchDescriptor(np.asarray(counts.ravel() * (3 / interior.size), np.float32), _unit_length(pattern))


def _unit_length(pattern: Pixels) -> NDArray[np.float32]:
    return np.asarray(pattern / (cv2.norm(pattern) + 1e-6), np.float32)
