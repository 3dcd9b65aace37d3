"""Chooses the part of a frame that the person detector reads, since all of it at full size would cost too much."""

from __future__ import annotations

import math
from typing import NamedTuple

from ..core.frame import Frame
from ..core.geometry import Box
from .tuning import TUNING

LOCAL_SIZE = (160, 128)
WIDE_SIZE = (320, 192)
"""The widths and heights of the detector's two inputs, in pixels."""
WHOLE_ROWS = (128, 288)
"""The heights to which a whole frame is scaled. The detector finds people who are about 30 to 160 pixels tall."""
TILE_CENTRES = ((0.5, 0.5), (0.0, 0.5), (1.0, 0.5), (0.0, 0.0), (1.0, 0.0), (0.5, 0.5), (0.0, 1.0), (1.0, 1.0))
"""Where the tiles of a sweep lie, as shares of the frame. The middle, where distant people mostly are, comes first."""


class DetectorView(NamedTuple):
    """A region of the frame, and the width and height to which it is scaled for the detector."""

    region: Box
    size: tuple[int, int]


def local_view(frame: Frame, box: Box) -> DetectorView:
    """The target in `box` and its nearest neighbours."""
    return _view(frame, box.centre, max(box.height, box.width) / TUNING.local_height, LOCAL_SIZE)


def first_views(frame: Frame, box: Box) -> list[DetectorView]:
    """Two views at different scales. Both reach so far past `box` that they show whether a body goes on below it."""
    return [wide_view(frame, box), _view(frame, box.centre, box.height / (0.42 * LOCAL_SIZE[1]), LOCAL_SIZE)]


def wide_view(frame: Frame, box: Box) -> DetectorView:
    """All that lies within a few steps of `box`, or the whole frame if that is less."""
    return _view(frame, box.centre, min(box.height / TUNING.search_height, _scale_to_fit(frame)), WIDE_SIZE)


def sweep_view(frame: Frame, turn: int) -> DetectorView:
    """The whole frame on even turns, which shows near people, and on odd turns an enlarged tile, for distant ones."""
    if turn % 2 == 0:
        return _view(frame, (frame.width / 2, frame.height / 2), _scale_to_fit(frame), WIDE_SIZE)
    x, y = TILE_CENTRES[turn // 2 % len(TILE_CENTRES)]
    return _view(frame, (x * frame.width, y * frame.height), 0.52 * _scale_to_fit(frame), WIDE_SIZE)


def whole_views(frame: Frame) -> list[DetectorView]:
    """The whole frame at two scales: a coarse one for near people, and a fine one for distant ones."""
    views = []
    for rows in WHOLE_ROWS:
        scale = max(frame.height / rows, frame.width / (2 * rows))
        width, height = (32 * math.ceil(side / scale / 32 - 1e-6) for side in frame.size)
        views.append(DetectorView(Box(0, 0, scale * width, scale * height), (width, height)))
    return views


def _scale_to_fit(frame: Frame) -> float:
    return float(max(frame.width / WIDE_SIZE[0], frame.height / WIDE_SIZE[1]))


def _view(frame: Frame, centre: tuple[float, float], scale: float, size: tuple[int, int]) -> DetectorView:
    """A view with `scale` pixels of the frame to each of its own, moved from `centre` to lie inside the frame."""
    width, height = scale * size[0], scale * size[1]
    x, y = (
        min(max(middle, extent / 2), side - extent / 2) if extent < side else side / 2
        for middle, extent, side in zip(centre, (width, height), (frame.width, frame.height), strict=True)
    )
    return DetectorView(Box.around(x, y, width, height), size)
