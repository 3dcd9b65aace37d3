"""Boxes, and the shift between two of them."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

from .errors import InputError

MIN_SIDE = 4.0
"""The smallest width or height of a box that can be tracked, in pixels."""

Shift = tuple[float, float, float, float]
"""The move from one box to another: (dx, dy) in box sizes, then the logarithms of the width and height ratios."""


class Box(NamedTuple):
    """An axis-aligned box in pixels of the full image. `x, y` is its top-left corner, counted from 0."""

    x: float
    y: float
    width: float
    height: float

    @classmethod
    def around(cls, x: float, y: float, width: float, height: float) -> Box:
        """Returns the box of this size whose centre is at `x, y`."""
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
        """Returns the part that both boxes cover. Its width or height is 0 if they do not overlap."""
        x, y = max(self.x, other.x), max(self.y, other.y)
        right = min(self.x + self.width, other.x + other.width)
        bottom = min(self.y + self.height, other.y + other.height)
        return Box(x, y, max(right - x, 0.0), max(bottom - y, 0.0))

    def iou(self, other: Box) -> float:
        """Returns the intersection over union of the two boxes, which is g in Eq. 8."""
        common = self.intersection(other)
        area = common.width * common.height
        return area / (self.width * self.height + other.width * other.height - area) if area else 0.0

    def shift_to(self, other: Box) -> Shift:
        """Returns the shift δ of Eq. 2 that leads from this box to `other`. It is measured between the centres."""
        (x, y), (to_x, to_y) = self.centre, other.centre
        return (
            (to_x - x) / self.width,
            (to_y - y) / self.height,
            math.log(other.width / self.width),
            math.log(other.height / self.height),
        )

    def shifted(self, shift: Iterable[float]) -> Box:
        """Applies a shift to this box. This is the inverse of Eq. 2, which Algorithm 1 writes as l + δ."""
        dx, dy, dw, dh = shift
        x, y = self.centre
        return Box.around(
            x + dx * self.width, y + dy * self.height, self.width * math.exp(dw), self.height * math.exp(dh)
        )

    def scaled(self, factor: float) -> Box:
        """Returns a box with the same centre and sides that are `factor` times as long."""
        x, y, width, height = self
        return Box(x + width * (1 - factor) / 2, y + height * (1 - factor) / 2, width * factor, height * factor)

    def in_units_of(self, length: float) -> Box:
        """Returns the box with all four numbers divided by `length`."""
        return Box(*(value / length for value in self))

    def rescaled(self, old: tuple[int, int], new: tuple[int, int]) -> Box:
        """Converts the box from an image of size `old` to one of size `new`. Both are (width, height)."""
        scale_x, scale_y = new[0] / old[0], new[1] / old[1]
        return Box(self.x * scale_x, self.y * scale_y, self.width * scale_x, self.height * scale_y).confined(*new)

    def confined(self, width: int, height: int) -> Box:
        """Returns the nearest box that has its centre in the image and a size that can be tracked."""
        x, y = self.centre
        return Box.around(
            min(max(x, 0.0), width),
            min(max(y, 0.0), height),
            max(min(self.width, width), MIN_SIDE),
            max(min(self.height, height), MIN_SIDE),
        )


def parse_box(text: str) -> Box:
    """Reads `X,Y,WIDTH,HEIGHT`. Semicolons, spaces and surrounding brackets are accepted too."""
    try:
        return Box(*map(float, re.split(r"[,;\s]+", text.strip("()[] "))))
    except (TypeError, ValueError):
        raise InputError(f"{text!r} is not four numbers X,Y,WIDTH,HEIGHT") from None


def checked_box(values: Iterable[float], width: int, height: int) -> Box:
    """Clips a user's box to the image, or raises an `InputError` that says why it cannot be tracked."""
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
            f"and each side must be at least {MIN_SIDE:g}"
        )
    return clipped
