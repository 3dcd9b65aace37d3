"""Where the target is expected: a prior on its place, from its last boxes and the time since it was confirmed."""

from __future__ import annotations

import math

from ..core.geometry import Box
from .tuning import TUNING


class MotionPrior:
    """Follows the box tracker while that moves smoothly, and extrapolates at constant velocity while it is lost."""

    def __init__(self, box: Box, seen_at: float) -> None:
        self.box, self.seen_at = box, seen_at
        """The last confirmed box, and its time."""
        self._followed, self._followed_at = box, seen_at
        """The last box that the box tracker reached from there without a jump, and its time."""
        self._jumped_to: Box | None = None
        self._velocity = 0j
        """In the target's heights a second, as x + iy."""

    def follow(self, box: Box, now: float) -> bool:
        """Notes the box tracker's box in a new frame. Returns False if it has jumped, perhaps to someone else."""
        is_smooth = box.iou(self._followed) > TUNING.jump_iou or box.iou(self.expected(now)) > TUNING.jump_iou
        self._jumped_to = None if is_smooth else box
        if is_smooth:
            self._followed, self._followed_at = box, now
        return is_smooth

    def confirm(self, box: Box, now: float) -> None:
        if (seconds := now - self.seen_at) < TUNING.coast_seconds:
            move = (complex(*box.centre) - complex(*self.box.centre)) / box.height
            self._velocity += (move - seconds * self._velocity) / max(seconds, TUNING.velocity_seconds)
        else:
            self._velocity = 0j
        self.box, self.seen_at, self._followed, self._followed_at, self._jumped_to = box, now, box, now, None

    def reject(self) -> None:
        self._followed, self._followed_at, self._jumped_to = self.box, self.seen_at, None

    def expected(self, now: float) -> Box:
        box = self._followed
        move = self._velocity * box.height * min(now - self._followed_at, TUNING.coast_seconds)
        return box._replace(x=box.x + move.real, y=box.y + move.imag)

    def of(self, box: Box, now: float) -> float:
        """How well `box` fits the target's place and size, from 0 to 1."""
        prior = _closeness(self.expected(now), box, now - self.seen_at)
        if self._jumped_to:  # A jolt of the camera makes the real target jump too.
            return max(prior, TUNING.jump_prior * _closeness(self._jumped_to, box, now - self.seen_at))
        return prior


def _closeness(expected: Box, box: Box, seconds: float) -> float:
    """A Gaussian whose spread grows with the time in which the target and the camera may have moved, and that fades."""
    distance = math.dist(expected.centre, box.centre) / max(expected.height, expected.width)
    distance /= TUNING.position_spread + TUNING.position_spread_rate * seconds
    size_change = math.log(box.height / expected.height) / (TUNING.size_spread + TUNING.size_spread_rate * seconds)
    return math.exp(-(distance**2 + size_change**2) / 2 - seconds / TUNING.prior_seconds)
