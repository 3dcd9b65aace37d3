"""What can stand in the generated world: people and obstacles.

Lengths are metres and times are seconds. A place on the floor is a complex number x + iy. The robot starts at 0 and
faces along x, so y points to its left.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from .textures import PASSER_BY, Clothes, CutOuts

PERSON_HEIGHT = 1.7
"""The height of a person who stands upright."""

Walk = Callable[[float], tuple[complex, float]]
"""Gives a person's place and height at a time. The height falls when the person crouches."""


@dataclass(frozen=True)
class Person:
    """Someone who walks through the world. People are flat figures that always face the camera."""

    walk: Walk
    clothes: Clothes | CutOuts = PASSER_BY
    width: float = 0.68
    gait_rate: float = 6.0
    """How fast the arms and legs swing, in radians a second."""


@dataclass(frozen=True)
class Obstacle:
    """An opaque panel that stands on the floor and always faces the camera. It hides people, and stops nobody."""

    place: Callable[[float], complex]
    """Gives the middle of the panel's lower edge at a time."""
    width: float
    height: float
