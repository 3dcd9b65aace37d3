"""A ten-second scenario of the generated world: before a still camera, the target walks behind a pillar."""

from __future__ import annotations

import math

from ..core.frame import Pixels
from ..core.geometry import Box
from .contents import PERSON_HEIGHT, Obstacle, Person
from .world import FOCAL, HEIGHT, RATE, WIDTH, World

__all__ = ["FRAMES", "HEIGHT", "RATE", "WIDTH", "PillarScene"]

FRAMES = 300
SECONDS = FRAMES / RATE
CAMERA_HEIGHT = 1.53
"""In metres."""
PICTURE_HEIGHT = 4.25
"""In metres. The pictures hang above the people's heads, so that the target has a plain background."""


class PillarScene:
    """The scenario's frames and ground truth, by frame number and in any order."""

    def __init__(self) -> None:
        self._world = World(
            _target_walk,
            CAMERA_HEIGHT,
            board=False,
            people=[Person(_passer_by_walk, gait_rate=7.5)],
            obstacles=[_pillar()],
            picture_height=PICTURE_HEIGHT,
        )

    def image(self, index: int) -> Pixels:
        """Returns a new BGR image, which the caller may draw on."""
        return self._world.image(index / RATE)

    def box(self, index: int) -> Box:
        """Returns the target's box, whether or not the target is hidden."""
        # The rounding takes out the floating-point error of the projection, so that whole pixels stay whole.
        return Box(*(round(value, 6) for value in self._world.target_box(index / RATE)))

    def visible_share(self, index: int) -> float:
        """Returns the share of the target's width that the pillar does not hide."""
        return self._world.visible_share(index / RATE)


def _place_seen_at(column: float, pixels_per_metre: float) -> complex:
    """Returns the place on the floor that appears at this column and scale. The scenario is laid out in pixels."""
    return complex(FOCAL, WIDTH / 2 - column) / pixels_per_metre


def _target_walk(time: float) -> tuple[complex, float]:
    """The target crosses from left to right, and is between 128 and 172 pixels tall."""
    progress = time / SECONDS
    pixels_tall = 150 + 22 * math.sin(math.tau * progress)
    return _place_seen_at(80 + 490 * progress, pixels_tall / PERSON_HEIGHT), PERSON_HEIGHT


def _passer_by_walk(time: float) -> tuple[complex, float]:
    """The passer-by walks the other way, behind the target, and is 105 pixels tall."""
    return _place_seen_at(330 - 290 * time / SECONDS, 105 / PERSON_HEIGHT), PERSON_HEIGHT


def _pillar() -> Obstacle:
    """The pillar covers columns 360 to 480, from the top of the image down to row 450."""
    pixels_per_metre = (450 - HEIGHT / 2) / CAMERA_HEIGHT
    place = _place_seen_at(420, pixels_per_metre)
    return Obstacle(lambda _: place, 120 / pixels_per_metre, 450 / pixels_per_metre)
