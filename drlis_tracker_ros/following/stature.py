"""The target's depth from its height. Each doubt ends in none or in less, as too much drives the robot into it."""

from __future__ import annotations

from ..errors import InputError
from ..geometry import Box
from .lens import Lens

EDGE = 0.025
"""Of the image's height. A tracker's box stops a little short of an edge that cuts its target."""
CROUCHED = 1.4
"""Times stouter than upright. Short of that, a stouter box is sized by its width, which crouching leaves alone."""
SLIMMING, FILLING_OUT, SLIMMEST = 0.15, 0.001, 0.75
"""How the upright shape follows each frame's, and how far from the first: the tracker draws tighter than a person."""


def is_cut(box: Box, size: tuple[int, int]) -> bool:
    return box.y < EDGE * size[1] or box.y + box.height > (1 - EDGE) * size[1]


def stoutness(box: Box, size: tuple[int, int]) -> float:
    return box.width / size[0] / (box.height / size[1])


class Stature:
    """`first` is the target's first box, which is taken to show it upright."""

    def __init__(self, metres: float, first: Box, size: tuple[int, int]) -> None:
        self._metres, self._whole = metres, not is_cut(first, size)
        self._first = self._upright = stoutness(first, size)

    def depth(self, box: Box, size: tuple[int, int], lens: Lens) -> float | None:
        if not self._whole:
            raise InputError(
                "the first box touched the top or bottom edge, so target_height gives no range: pick again"
            )
        stouter = stoutness(box, size) / self._upright
        if is_cut(box, size) or stouter > CROUCHED:
            return None
        self._upright *= stouter ** (SLIMMING if stouter < 1 else FILLING_OUT)
        self._upright = max(self._upright, SLIMMEST * self._first)
        top, bottom = (lens.ray((box.centre[0], y))[1] for y in (box.y, box.y + box.height))
        return self._metres / (bottom - top) / max(stouter, 1.0) if bottom > top else None
