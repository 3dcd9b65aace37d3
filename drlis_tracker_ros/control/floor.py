"""Finds the floor in the points of a depth camera, so that its height and pitch need not be known."""

from __future__ import annotations

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from .mounting import Array, Mounting
from .tuning import FLOOR


class Plane(NamedTuple):
    """A plane in the camera's optical frame."""

    up: Array
    """Its unit normal, on the side of the camera."""
    height: float
    """The camera's height above it, in metres."""

    def heights_of(self, points: Array) -> Array:
        return np.asarray(points @ self.up + self.height)


class FloorFinder:
    """The floor is a large plane that faces upward and has almost nothing below it.

    It is remembered while it is out of view, and is not replaced by a higher plane, such as the top of a crate.
    """

    def __init__(self) -> None:
        self.plane: Plane | None = None
        self._frames_by_height: Counter[int] = Counter()
        """In how many frames the floor was found at each height, in steps of `FLOOR.max_rise`."""
        self._rng = np.random.default_rng(0)

    def update(self, points: Array, mounting: Mounting) -> Plane | None:
        """Takes in the points of one image, from its top to its bottom, and returns the floor if it is known."""
        if len(points) >= FLOOR.min_points:
            sample = points[:: len(points) // FLOOR.sampled_points + 1]
            found = self.plane and self._refitted(self.plane, sample, mounting)
            if found := found or self._refitted(self._best_guess(sample, mounting), sample, mounting):
                self.plane = found
                self._frames_by_height[round(found.height / FLOOR.max_rise)] += 1
        return self.plane

    def _least_height(self) -> float:
        """The camera's height above the highest plane that is often the floor. A glitch must not replace that."""
        often = FLOOR.usual_share * self._frames_by_height.total()
        usual = [steps * FLOOR.max_rise for steps, frames in self._frames_by_height.items() if frames > often]
        return min([self.plane.height, *usual]) if self.plane else 0.0

    def _best_guess(self, points: Array, mounting: Mounting) -> Plane:
        """RANSAC, with most of its triples from the rows at the bottom, which may be all that shows of the floor."""
        reach = self._rng.choice([0.15, 0.4, 1.0], (FLOOR.guesses, 1)) * len(points)
        a, b, c = points[-1 - (self._rng.random((FLOOR.guesses, 3)) * reach).astype(np.intp)].transpose(1, 0, 2)
        normals = np.cross(b - a, c - a)
        heights = -(normals * a).sum(1)
        scale = np.copysign(np.linalg.norm(normals, axis=1) + 1e-9, heights)
        normals, heights = normals / scale[:, None], heights / scale
        above = (normals @ points.T + heights[:, None]) / _tolerances(points)
        scores = (abs(above) < 1).sum(1) - 3 * (above < -2).sum(1)
        best = int(np.where(_may_be_floor(normals, heights, mounting), scores, -math.inf).argmax())
        return Plane(normals[best], float(heights[best]))

    def _refitted(self, guess: Plane, points: Array, mounting: Mounting) -> Plane | None:
        """Fits a plane to the points that lie on `guess`, and returns it if it can be the floor."""
        tolerances = _tolerances(points)
        inliers = points[abs(guess.heights_of(points)) < tolerances]
        if len(inliers) < max(FLOOR.min_share * len(points), 3):
            return None
        centre = inliers.mean(0)
        variances, axes = np.linalg.eigh(np.cov(inliers.T))
        up = axes[:, 0] * -np.sign(axes[:, 0] @ centre)
        plane = Plane(up, float(-up @ centre))
        above = plane.heights_of(points)
        is_floor = (
            variances[1] > FLOOR.min_extent**2
            and _may_be_floor(up[None], np.array([plane.height]), mounting)[0]
            and (above < -2 * tolerances).mean() < FLOOR.max_share_below
            and plane.height > self._least_height() - FLOOR.max_rise
            and (up @ mounting.rotation[2] > math.cos(FLOOR.doubtful_tilt) or _has_upright_things(above, tolerances))
        )
        return plane if is_floor else None


def _tolerances(points: Array) -> Array:
    return np.asarray(FLOOR.tolerance + FLOOR.tolerance_fraction * points[:, 2])


def _may_be_floor(normals: Array, heights: Array, mounting: Mounting) -> np.ndarray:
    """Marks the planes that lie below the camera, at a tilt that the mounting allows."""
    _, left, up = mounting.rotation @ normals.T
    max_tilt = FLOOR.max_measured_tilt if mounting.is_measured else FLOOR.max_tilt
    lowest, highest = FLOOR.camera_heights
    is_level = (up > math.cos(max_tilt)) & (abs(left) < math.sin(FLOOR.max_measured_tilt))
    return np.asarray(is_level & (heights > lowest) & (heights < highest))


def _has_upright_things(above: Array, tolerances: Array) -> bool:
    """Whether what is off the plane rises from it. A person before a wall is all at one distance from that."""
    heights = above[above > 2 * tolerances]
    return len(heights) < FLOOR.min_points or bool(np.quantile(heights, 0.1) < 0.5 * np.quantile(heights, 0.9))
