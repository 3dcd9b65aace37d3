"""A generated scene with known ground truth: someone walks through a hall, and behind a pillar."""

from __future__ import annotations

import math

import cv2
import numpy as np

from ..frame import Pixels
from ..geometry import Box
from .painting import PASSER_BY, TARGET, draw_person, hang_pictures, textured

WIDTH, HEIGHT = 640, 480
RATE = 30
FRAMES = 300
PILLAR = Box(360, 0, 120, 450)


class Scene:
    def __init__(self, seed: int = 0) -> None:
        rng = np.random.default_rng(seed)
        self._hall = _hall(rng)
        self._pillar = textured(rng, int(PILLAR.width), int(PILLAR.height), (150, 158, 165))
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
        draw_person(image, passer_by, index * 0.25, PASSER_BY)
        draw_person(image, self.box(index), index * 0.2, TARGET)
        x, y, width, height = map(int, PILLAR)
        image[y : y + height, x : x + width] = self._pillar
        return image


def _hall(rng: np.random.Generator) -> Pixels:
    image = np.vstack([textured(rng, WIDTH, 250, (195, 210, 215)), textured(rng, WIDTH, 230, (115, 135, 150))])
    for x in range(-900, 1600, 160):
        cv2.line(image, (320 + (x - 320) // 3, 250), (x, HEIGHT), (90, 105, 120), 1, cv2.LINE_AA)
    for y in (250, 275, 310, 360, 430):
        cv2.line(image, (0, y), (WIDTH, y), (90, 105, 120), 1)
    hang_pictures(image, rng)
    return image
