"""The search region: the square of the frame that the backbone sees, and the cells of its feature map."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from ...core.geometry import Box
from .tuning import TUNING

STRIDE = 8
"""The side of one cell of the feature map, in the backbone's input pixels."""
CELLS = 20
"""The side of a full search region, in cells."""
SMALL_CELLS = 14
"""The side of a small search region, which is the middle of a full one at the same scale and costs half as much."""
PIXELS = STRIDE * CELLS
"""The side of a full search region, in the backbone's input pixels."""
SEARCH_AREA_SCALE = 4.0
"""The side of a full search region, in target sizes. The networks are trained for this scale."""


class SearchRegion(NamedTuple):
    """A square `region` of the frame, whose feature map has `cells` cells a side."""

    region: Box
    cells: int

    def to_cells(self, box: Box) -> tuple[float, float, float, float]:
        """Converts a box in the frame to the form that the networks take: its centre and size, in cells."""
        left, top, side, _ = self.region
        scale, (x, y) = self.cells / side, box.centre
        return (x - left) * scale, (y - top) * scale, box.width * scale, box.height * scale

    def from_cells(self, cells: Iterable[float]) -> Box:
        """Converts a centre and size in cells to a box in the frame."""
        x, y, width, height = cells
        left, top, side, _ = self.region
        scale = side / self.cells
        return Box.around(left + x * scale, top + y * scale, width * scale, height * scale)


class RegionBudget:
    """Counts the search regions that one frame may still evaluate. A full region costs as much as two small ones."""

    FULL_REGION_COST = 2

    def __init__(self, full_regions: float = TUNING.max_search_regions) -> None:
        self._small_regions_left = round(self.FULL_REGION_COST * full_regions)

    def charge(self, search_region: SearchRegion) -> None:
        self._small_regions_left -= self.FULL_REGION_COST if search_region.cells == CELLS else 1

    def small_regions_left(self, after_full_regions: int = 0) -> int:
        """How many small regions would still fit. The result is negative if the full regions themselves do not."""
        return self._small_regions_left - self.FULL_REGION_COST * after_full_regions


def search_region_side(box: Box) -> float:
    """The side of the full search region, in the frame's pixels. It is widened to hold a very elongated box."""
    return max(SEARCH_AREA_SCALE * box.size, TUNING.min_region_extent * max(box.width, box.height))


def fits_small_region(box: Box) -> bool:
    return max(box.width, box.height) < TUNING.max_small_region_elongation * box.size


def search_region_around(box: Box, cells: int = CELLS) -> SearchRegion:
    side = search_region_side(box) * cells / CELLS
    return SearchRegion(Box.around(*box.centre, side, side), cells)
