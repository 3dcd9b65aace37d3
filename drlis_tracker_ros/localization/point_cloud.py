"""Thins a depth image out to the few thousand points in which the follower looks for obstacles."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .camera_model import CameraModel
from .depth import DepthImage
from .tuning import TUNING

Points = NDArray[np.float32]


class PointCloud(NamedTuple):
    """What a depth image shows."""

    points: Points
    """Rows of x, y and z in the optical frame, in metres, from the top of the image to its bottom."""
    view: tuple[float, float, float, float]
    """The edges of the image: x / z at the left and the right, and y / z at the top and the bottom."""
    coverage: float
    """The share of the pixels that have a reading, in the lower middle of the image, where the robot's path lies."""


def point_cloud(depth: DepthImage, camera: CameraModel, size: tuple[int, int]) -> PointCloud:
    """Samples `depth` on a grid. `camera` and `size` are those of the colour image that it is registered to."""
    rays, view = _grid_rays(camera, size)
    rows, columns = (
        (_grid_shares(count) * side).astype(np.intp)
        for count, side in zip(TUNING.cloud_grid[::-1], depth.samples.shape, strict=True)
    )
    metres = depth.samples[rows[:, None], columns].astype(np.float32) * np.float32(depth.metres)
    metres[metres == -np.inf] = 2 * TUNING.min_depth  # REP 117 marks what is too near to measure in this way.
    has_reading = metres > TUNING.min_depth
    coverage = has_reading[len(rows) // 2 :, len(columns) // 3 : -len(columns) // 3].mean()
    metres[~(has_reading & (metres < TUNING.max_cloud_depth))] = np.nan
    kept = _agrees_with_a_neighbour(metres) & ~np.isnan(rays[..., 0])
    return PointCloud(rays[kept] * metres[kept, None], view, float(coverage))


def _agrees_with_a_neighbour(metres: Points) -> NDArray[np.bool_]:
    """Marks the samples that are no speckles. A thin pole or bar still has neighbours along its length."""
    agrees = np.zeros(metres.shape, bool)
    for grid, marks in (metres, agrees), (metres.T, agrees.T):
        alike = abs(grid[1:] - grid[:-1]) < TUNING.speckle_fraction * grid[1:]
        marks[1:] |= alike
        marks[:-1] |= alike
    return agrees


def _grid_shares(count: int) -> NDArray[np.float64]:
    return (np.arange(count) + 0.5) / count


@lru_cache(maxsize=2)
def _grid_rays(camera: CameraModel, size: tuple[int, int]) -> tuple[Points, tuple[float, float, float, float]]:
    """The rays (rows, columns, 3) of the grid at a depth of 1, and how far they reach across and down."""
    pixels = np.dstack(np.meshgrid(*(_grid_shares(n) * side for n, side in zip(TUNING.cloud_grid, size, strict=True))))
    slopes = camera.rays(pixels.reshape(-1, 2)).reshape(pixels.shape)
    across, down = np.nan_to_num(slopes[len(slopes) // 2, :, 0]), np.nan_to_num(slopes[:, slopes.shape[1] // 2, 1])
    view = float(across.min()), float(across.max()), float(down.min()), float(down.max())
    return np.dstack([slopes, np.ones(slopes.shape[:2])]).astype(np.float32), view
