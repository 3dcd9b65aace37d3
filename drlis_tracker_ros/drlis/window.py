"""The square of the frame that the trunk sees, and the cells of its feature map."""

from __future__ import annotations

from collections.abc import Iterable

from ..geometry import Box

PIXELS = 160
CELLS = 20
CONTEXT = 4.0
"""The window's side, in target sizes."""


def window_around(box: Box) -> Box:
    side = max(CONTEXT * box.size, 1.3 * max(box.width, box.height))
    return Box.around(*box.centre, side, side)


def to_cells(box: Box, window: Box) -> tuple[float, float, float, float]:
    """The box as the networks take it: centre and size, in cells."""
    scale = CELLS / window.width
    x, y = box.centre
    return (x - window.x) * scale, (y - window.y) * scale, box.width * scale, box.height * scale


def from_cells(cells: Iterable[float], window: Box) -> Box:
    x, y, width, height = cells
    scale = window.width / CELLS
    return Box.around(window.x + x * scale, window.y + y * scale, width * scale, height * scale)
