"""The square of the frame that the trunk sees, and the cells of its feature map."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from ..geometry import Box

STRIDE = 8
"""The trunk's pixels to a cell."""
CELLS = 20
CLOSE_CELLS = 14
"""The middle of the same window. It costs half as much, and is enough while the target is steady."""
PIXELS = STRIDE * CELLS
CONTEXT = 4.0
"""The whole window's side, in target sizes."""
SLENDER = 2.2


class Window(NamedTuple):
    region: Box
    cells: int

    def to_cells(self, box: Box) -> tuple[float, float, float, float]:
        """The box as the networks take it: centre and size, in cells."""
        left, top, side, _ = self.region
        scale, (x, y) = self.cells / side, box.centre
        return (x - left) * scale, (y - top) * scale, box.width * scale, box.height * scale

    def from_cells(self, cells: Iterable[float]) -> Box:
        x, y, width, height = cells
        left, top, side, _ = self.region
        scale = side / self.cells
        return Box.around(left + x * scale, top + y * scale, width * scale, height * scale)


def window_side(box: Box) -> float:
    return max(CONTEXT * box.size, 1.3 * max(box.width, box.height))


def fits_close_window(box: Box) -> bool:
    return max(box.width, box.height) < SLENDER * box.size


def window_around(box: Box, cells: int = CELLS) -> Window:
    side = window_side(box) * cells / CELLS
    return Window(Box.around(*box.centre, side, side), cells)
