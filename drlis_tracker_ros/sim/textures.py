"""Draws the surfaces and the people of the generated world. Colours are BGR."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ..core.frame import Pixels
from ..core.geometry import Box

Colour = tuple[float, ...]
Clothes = tuple[Colour, Colour]
"""The colours of a coat and of trousers."""

TARGET: Clothes = (40, 50, 210), (130, 70, 30)
PASSER_BY: Clothes = (60, 140, 70), (50, 50, 50)


class CutOuts(NamedTuple):
    """Views of one real person, as BGRA images whose alpha is zero outside the person. They are shown in turn."""

    views: Sequence[Pixels]


def textured(rng: np.random.Generator, width: int, height: int, colour: Colour) -> Pixels:
    """Returns an image of one colour, with random grain at three scales."""
    grain = sum(cv2.resize(rng.normal(0, 5, (height // cell, width // cell)), (width, height)) for cell in (2, 8, 40))
    return np.asarray(np.clip(np.add.outer(grain, colour), 0, 255), np.uint8)


def hang_pictures(image: Pixels, y: int, rng: np.random.Generator) -> None:
    """Draws framed pictures in random colours along row `y`, so that a wall has features."""
    for x in range(20, image.shape[1], 125):
        corners = (x, y + int(rng.integers(-55, -25))), (x + 85, y + int(rng.integers(25, 65)))
        cv2.rectangle(image, *corners, rng.integers(70, 220, 3).tolist(), cv2.FILLED)
        cv2.circle(image, (x + 42, y), int(rng.integers(10, 24)), rng.integers(70, 220, 3).tolist(), cv2.FILLED)
        cv2.rectangle(image, *corners, (60, 70, 80), 3)


def draw_person(image: Pixels, box: Box, gait: float, clothes: Clothes | CutOuts, paint: Colour | None = None) -> None:
    """Draws a walking figure in `box`. `gait` is the phase of its stride. With `paint`, all of it has that value."""
    if isinstance(clothes, CutOuts):
        last = len(clothes.views) - 1
        _paste(image, box, clothes.views[abs(int(gait) % max(2 * last, 1) - last)], paint)
        return

    def stroke(start: tuple[float, float], end: tuple[float, float], thickness: float, colour: Colour) -> None:
        """Draws a line between two points, given as shares of the box, to a sixteenth of a pixel."""
        a, b = ((round(16 * (box.x + u * box.width)), round(16 * (box.y + v * box.height))) for u, v in (start, end))
        cv2.line(image, a, b, paint or colour, max(round(thickness * box.width), 1), cv2.LINE_AA, 4)

    (coat, trousers), swing, skin = clothes, math.sin(gait), (140, 175, 225)
    for side in (-1, 1):
        foot = 0.5 + side * (0.15 + 0.13 * swing)
        stroke((0.5 + 0.13 * side, 0.55), (foot, 0.93), 0.25, trousers)
        stroke((foot, 0.965), (foot + 0.1, 0.965), 0.17, (30, 30, 30))
        hand = (0.5 + side * (0.38 - 0.04 * swing), 0.52)
        stroke((0.5 + 0.3 * side, 0.24), hand, 0.18, coat)
        stroke(hand, hand, 0.17, skin)
    stroke((0.5, 0.29), (0.5, 0.46), 0.6, coat)
    stroke((0.3, 0.34), (0.7, 0.34), 0.09, (235, 235, 235))
    stroke((0.48, 0.07), (0.48, 0.08), 0.36, (30, 45, 70))
    stroke((0.54, 0.1), (0.54, 0.11), 0.28, skin)


def _paste(image: Pixels, box: Box, cut_out: Pixels, paint: Colour | None) -> None:
    x, y, width, height = (round(value) for value in box.intersection(Box(0, 0, *image.shape[1::-1])))
    if (area := image[y : y + height, x : x + width]).size:
        scale_x, scale_y = box.width / cut_out.shape[1], box.height / cut_out.shape[0]
        warped = cv2.warpAffine(
            cut_out, np.array([[scale_x, 0, box.x - x], [0, scale_y, box.y - y]]), area.shape[1::-1]
        )
        mask = warped[..., 3] > 127
        area[mask] = paint or warped[mask, :3]
