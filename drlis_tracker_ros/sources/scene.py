"""A generated scene with known ground truth: someone walks through a hall, and behind a pillar."""

from __future__ import annotations

import math

import cv2
import numpy as np

from ..frame import Pixels
from ..geometry import Box

WIDTH, HEIGHT = 640, 480
RATE = 30
FRAMES = 300
PILLAR = Box(360, 0, 120, 450)

Colour = tuple[int, int, int]


class Scene:
    def __init__(self, seed: int = 0) -> None:
        rng = np.random.default_rng(seed)
        self._hall = _hall(rng)
        self._pillar = _textured(rng, int(PILLAR.width), int(PILLAR.height), (150, 158, 165))
        for y in range(30, int(PILLAR.height), 60):
            cv2.line(self._pillar, (0, y), (int(PILLAR.width), y), (110, 115, 120), 2)

    def box(self, index: int) -> Box:
        """Where the target is, hidden or not."""
        phase = index / FRAMES
        height = 150 + 22 * math.sin(2 * math.pi * phase)
        return Box.around(80 + 490 * phase, 300 + 0.35 * (height - 150), 0.4 * height, height)

    def visible_share(self, index: int) -> float:
        box = self.box(index)
        return round(1 - box.intersection(PILLAR).width / box.width, 6)

    def image(self, index: int) -> Pixels:
        image = self._hall.copy()
        passer_by = Box.around(330 - 290 * index / FRAMES, 235, 42, 105)
        _draw_person(image, passer_by, index * 0.25, coat=(60, 140, 70), trousers=(50, 50, 50))
        _draw_person(image, self.box(index), index * 0.2, coat=(40, 50, 210), trousers=(130, 70, 30))
        x, y, width, height = map(int, PILLAR)
        image[y : y + height, x : x + width] = self._pillar
        return image


def _textured(rng: np.random.Generator, width: int, height: int, colour: Colour) -> Pixels:
    grain = sum(cv2.resize(rng.normal(0, 5, (height // cell, width // cell)), (width, height)) for cell in (2, 8, 40))
    return np.asarray(np.clip(np.add.outer(grain, colour), 0, 255), np.uint8)


def _hall(rng: np.random.Generator) -> Pixels:
    image = np.vstack([_textured(rng, WIDTH, 250, (195, 210, 215)), _textured(rng, WIDTH, 230, (115, 135, 150))])
    for x in range(-900, 1600, 160):
        cv2.line(image, (320 + (x - 320) // 3, 250), (x, HEIGHT), (90, 105, 120), 1, cv2.LINE_AA)
    for y in (250, 275, 310, 360, 430):
        cv2.line(image, (0, y), (WIDTH, y), (90, 105, 120), 1)
    for x in range(20, WIDTH, 125):
        corners = (x, int(rng.integers(50, 80))), (x + 85, int(rng.integers(130, 170)))
        cv2.rectangle(image, *corners, rng.integers(70, 220, 3).tolist(), cv2.FILLED)
        cv2.circle(image, (x + 42, 105), int(rng.integers(10, 24)), rng.integers(70, 220, 3).tolist(), cv2.FILLED)
        cv2.rectangle(image, *corners, (60, 70, 80), 3)
    return image


def _draw_person(image: Pixels, box: Box, gait: float, coat: Colour, trousers: Colour) -> None:
    def stroke(start: tuple[float, float], end: tuple[float, float], thickness: float, colour: Colour) -> None:
        """Between two points given as shares of the box, placed to a sixteenth of a pixel."""
        a, b = ((round(16 * (box.x + u * box.width)), round(16 * (box.y + v * box.height))) for u, v in (start, end))
        cv2.line(image, a, b, colour, round(thickness * box.width), cv2.LINE_AA, 4)

    swing, skin = math.sin(gait), (140, 175, 225)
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
