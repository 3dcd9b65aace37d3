"""Boxes, and the shift between two of them."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

from .errors import InputError

MIN_SIDE = 4.0
"""Pixels. A thinner box holds nothing to track."""

Shift = tuple[float, float, float, float]


class Box(NamedTuple):
    """Pixels of the full image; `x, y` is the top-left corner, counted from 0."""

    x: float
    y: float
    width: float
    height: float

    @classmethod
    def around(cls, x: float, y: float, width: float, height: float) -> Box:
        return cls(x - width / 2, y - height / 2, width, height)

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    @property
    def size(self) -> float:
        """The side of a square of the same area."""
        return math.sqrt(self.width * self.height)

    def __str__(self) -> str:
        return ",".join(f"{value:g}" for value in self)

    def intersection(self, other: Box) -> Box:
        x, y = max(self.x, other.x), max(self.y, other.y)
        right = min(self.x + self.width, other.x + other.width)
        bottom = min(self.y + self.height, other.y + other.height)
        return Box(x, y, max(right - x, 0.0), max(bottom - y, 0.0))

    def iou(self, other: Box) -> float:
        """g of Eq. 8."""
        common = self.intersection(other)
        area = common.width * common.height
        return area / (self.width * self.height + other.width * other.height - area) if area else 0.0

    def shift_to(self, other: Box) -> Shift:
        """δ of Eq. 2, between the centres."""
        (x, y), (to_x, to_y) = self.centre, other.centre
        return (
            (to_x - x) / self.width,
            (to_y - y) / self.height,
            math.log(other.width / self.width),
            math.log(other.height / self.height),
        )

    def shifted(self, shift: Iterable[float]) -> Box:
        """The inverse of Eq. 2, which Algorithm 1 writes as l + δ."""
        dx, dy, dw, dh = shift
        x, y = self.centre
        return Box.around(
            x + dx * self.width, y + dy * self.height, self.width * math.exp(dw), self.height * math.exp(dh)
        )

    def scaled(self, factor: float) -> Box:
        x, y, width, height = self
        return Box(x + width * (1 - factor) / 2, y + height * (1 - factor) / 2, width * factor, height * factor)

    def rescaled(self, old: tuple[int, int], new: tuple[int, int]) -> Box:
        """The same box in an image of another resolution."""
        across, down = new[0] / old[0], new[1] / old[1]
        return Box(self.x * across, self.y * down, self.width * across, self.height * down).confined(*new)

    def confined(self, width: int, height: int) -> Box:
        """The nearest box that has its centre in the image and a size that can be tracked."""
        x, y = self.centre
        return Box.around(
            min(max(x, 0.0), width),
            min(max(y, 0.0), height),
            max(min(self.width, width), MIN_SIDE),
            max(min(self.height, height), MIN_SIDE),
        )


def parse_box(text: str) -> Box:
    try:
        return Box(*map(float, re.split(r"[,;\s]+", text.strip("()[] "))))
    except (TypeError, ValueError):
        raise InputError(f"{text!r} is not four numbers X,Y,WIDTH,HEIGHT") from None


def checked_box(values: Iterable[float], width: int, height: int) -> Box:
    """A user's box clipped to the image, or an `InputError` that says why it is of no use."""
    try:
        box = Box(*map(float, values))
    except (TypeError, ValueError):
        raise InputError(f"a box is four numbers (x, y, width, height), not {values!r}") from None
    if not all(map(math.isfinite, box)):
        raise InputError(f"box {box} has a value that is not finite")
    if box.width <= 0 or box.height <= 0:
        raise InputError(f"box {box} has no area: its width and height must be positive")
    clipped = box.intersection(Box(0.0, 0.0, float(width), float(height)))
    if not clipped.size:
        raise InputError(f"box {box} lies outside the {width}x{height} image")
    if min(clipped.width, clipped.height) < MIN_SIDE - 1e-6:
        raise InputError(
            f"box {box} is too thin: {clipped.width:g}x{clipped.height:g} pixels of it are in the image, "
            f"and the least is {MIN_SIDE:g} a side"
        )
    return clipped
