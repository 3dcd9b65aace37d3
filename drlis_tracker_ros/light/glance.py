"""What the light trackers see of a frame, and the check on what they make of it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import cv2
import numpy as np
from numpy.typing import NDArray

from ..frame import Frame, Pixels
from ..geometry import Box
from .horn_schunck import mean_flow

TARGET = 16
"""The target's width and height in a patch, whatever its shape."""
PATCH = 2 * TARGET
MIDDLE = (PATCH - 1) / 2
FAILED = 0.3
"""A check under this has failed."""


def patch_of(frame: Frame, box: Box) -> Pixels:
    x, y, width, height = box
    return cv2.cvtColor(
        frame.crop(Box(x - width / 2, y - height / 2, 2 * width, 2 * height), PATCH), cv2.COLOR_BGR2GRAY
    )


@dataclass
class Glance:
    """Moves are complex numbers, x + iy, in the patch's pixels."""

    frame: Frame
    box: Box
    """The last one, on which `patch` is centred."""
    patch: Pixels
    before: Pixels
    """The last frame's patch."""
    offset: complex
    """Of the box from the middle of `before`."""

    @cached_property
    def flow(self) -> complex:
        """F: the target's move since the last frame, by Horn and Schunck's method."""
        return self.offset + mean_flow(self.before, self.patch)

    def speed(self) -> float:
        """In target sizes a frame."""
        return abs(self.flow) / TARGET

    def moved(self, move: complex, scale: float = 1.0) -> Box:
        x, y, width, height = self.box
        x, y = x + (move.real / TARGET + 0.5 - scale / 2) * width, y + (move.imag / TARGET + 0.5 - scale / 2) * height
        return Box(x, y, scale * width, scale * height).confined(self.frame.width, self.frame.height)


class Follower(Protocol):
    """One light tracker."""

    def start(self, frame: Frame, box: Box) -> bool:
        """Takes a new target, and says whether it suits this tracker."""

    def follow(self, glance: Glance) -> Box | None: ...


class Lookout:
    """Cuts the patches, and remembers how the target looked when its box was last vouched for."""

    def __init__(self, frame: Frame, box: Box) -> None:
        self._before, self._place = patch_of(frame, box), box
        self._known = self._seen = _pattern(self._before, 0j)
        self.change = 0.0
        """The sum of 1 - correlation from each box that passed to the next."""

    def glance(self, frame: Frame, box: Box) -> Glance:
        return Glance(frame, box, patch_of(frame, box), self._before, move_between(self._place, box))

    def check(self, glance: Glance, box: Box) -> float:
        """The correlation of what is in `box` with the target. If it passes, the next glance starts from this one."""
        seen = _pattern(glance.patch, move_between(glance.box, box))
        likeness = float(seen @ self._known)
        if likeness >= FAILED:
            self.change += 1 - float(seen @ self._seen)
            self._before, self._place, self._seen = glance.patch, glance.box, seen
        return likeness

    def adapt(self, rate: float) -> None:
        """Blends the last box that passed into the target's look."""
        blend = self._known + rate * (self._seen - self._known)
        self._known = np.asarray(blend / (np.linalg.norm(blend) + 1e-6), np.float32)


def move_between(start: Box, end: Box) -> complex:
    return TARGET * complex(*start.shift_to(end)[:2])


def _pattern(patch: Pixels, move: complex) -> NDArray[np.float32]:
    pixels = cv2.getRectSubPix(patch, (TARGET, TARGET), (MIDDLE + move.real, MIDDLE + move.imag), patchType=cv2.CV_32F)
    mean, deviation = cv2.meanStdDev(pixels)
    return np.asarray((pixels.ravel() - mean.item()) / (TARGET * deviation.item() + 1e-3), np.float32)
