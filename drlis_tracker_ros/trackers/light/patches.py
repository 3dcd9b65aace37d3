"""The small grey patches that the light trackers read, and the check on the boxes that they return.

A patch covers twice the target's width and height. A move is a complex number x + iy, in the patch's pixels.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import cv2
import numpy as np
from numpy.typing import NDArray

from ...core.frame import Frame, Pixels
from ...core.geometry import Box
from .horn_schunck import mean_flow
from .tuning import TUNING

TARGET_SIDE = 16
"""The target's width and height in a patch, whatever its shape in the image."""
PATCH_SIDE = 2 * TARGET_SIDE
PATCH_CENTRE = (PATCH_SIDE - 1) / 2


def cut_patch(frame: Frame, box: Box) -> Pixels:
    """Returns the grey patch that is centred on `box`."""
    x, y, width, height = box
    region = Box(x - width / 2, y - height / 2, 2 * width, 2 * height)
    return cv2.cvtColor(frame.crop(region, PATCH_SIDE), cv2.COLOR_BGR2GRAY)


def move_between(start: Box, end: Box) -> complex:
    """Returns the move from one box's centre to the other's, in the pixels of a patch on `start`."""
    return TARGET_SIDE * complex(*start.shift_to(end)[:2])


@dataclass
class PatchPair:
    """A light tracker's input: a patch of the current frame, and one of the previous frame."""

    frame: Frame
    box: Box
    """The target's box in the previous frame."""
    current: Pixels
    """The patch of `frame` that is centred on `box`."""
    previous: Pixels
    offset: complex
    """The move from the centre of `previous` to `box`. That patch is reused, and was cut before `box` was known."""

    @cached_property
    def flow(self) -> complex:
        """The paper's F: the target's move since the previous frame, by Horn and Schunck's method."""
        return self.offset + mean_flow(self.previous, self.current)

    def speed(self) -> float:
        """Returns the length of the flow, in target sizes a frame."""
        return abs(self.flow) / TARGET_SIDE

    def moved_box(self, move: complex, scale: float = 1.0) -> Box:
        """Returns `box` after a move and a change of scale, with its centre kept in the image."""
        x, y, width, height = self.box
        x += (move.real / TARGET_SIDE + 0.5 - scale / 2) * width
        y += (move.imag / TARGET_SIDE + 0.5 - scale / 2) * height
        return Box(x, y, scale * width, scale * height).confined(self.frame.width, self.frame.height)


class MotionTracker(Protocol):
    """The method of a light tracker, without the check. `LightTracker` and the selector each add that."""

    def start(self, frame: Frame, box: Box) -> bool:
        """Takes a new target, and returns whether this method can track it."""

    def predict(self, patches: PatchPair) -> Box | None:
        """Returns the target's box in the current frame, or None if the method finds nothing."""


class PatchVerifier:
    """Cuts each frame's patches, and checks boxes against a template of the target, taken from a trusted box."""

    def __init__(self, frame: Frame, box: Box) -> None:
        self._previous_patch, self._previous_patch_box = cut_patch(frame, box), box
        self._template = self._last_passed = _normalised_target(self._previous_patch, 0j)
        self.appearance_change = 0.0
        """The sum of 1 - correlation between each box that passed the check and the one before it."""

    def patches(self, frame: Frame, box: Box) -> PatchPair:
        """Returns a light tracker's input for `frame`, given the target's last box."""
        offset = move_between(self._previous_patch_box, box)
        return PatchPair(frame, box, cut_patch(frame, box), self._previous_patch, offset)

    def verify(self, patches: PatchPair, box: Box) -> float:
        """Checks a light tracker's box, and returns the share of the confidence that it keeps: 0 if it fails.

        When the box passes, the current patch becomes the previous one of the next frame.
        """
        contents = _normalised_target(patches.current, move_between(patches.box, box))
        correlation = float(contents @ self._template)
        if correlation >= TUNING.min_correlation:
            self.appearance_change += 1 - float(contents @ self._last_passed)
            self._previous_patch, self._previous_patch_box, self._last_passed = patches.current, patches.box, contents
            return min(TUNING.confidence_offset + TUNING.confidence_slope * correlation, 1.0)
        return 0.0

    def update_template(self) -> None:
        """Blends the contents of the last box that passed into the template."""
        blend = self._template + TUNING.template_rate * (self._last_passed - self._template)
        self._template = np.asarray(blend / (np.linalg.norm(blend) + 1e-6), np.float32)


def _normalised_target(patch: Pixels, move: complex) -> NDArray[np.float32]:
    """Returns the target's pixels at `move`, with zero mean and unit length, so that a dot product is a correlation."""
    centre = PATCH_CENTRE + move.real, PATCH_CENTRE + move.imag
    pixels = cv2.getRectSubPix(patch, (TARGET_SIDE, TARGET_SIDE), centre, patchType=cv2.CV_32F)
    mean, deviation = cv2.meanStdDev(pixels)
    return np.asarray((pixels.ravel() - mean.item()) / (TARGET_SIDE * deviation.item() + 1e-3), np.float32)
