"""The people and the obstacle of the demo, which are what a `World` holds by default."""

from __future__ import annotations

import math

import numpy as np

from .contents import PERSON_HEIGHT, Obstacle, Person, Walk

SPEED = 0.8
"""How fast the target walks, in metres a second."""
BOARD_CROSSES = 6.5
"""How many seconds into each lap the board crosses the target's path."""
BOARD_WIDTH, BOARD_HEIGHT, BOARD_SPEED = 2.0, 2.1, 1.8
"""In metres, and metres a second."""

_LAP_CENTRE = 5.8
_LAP_ANGLES = np.linspace(0, math.tau, 600)
_LAP_PLACES = _LAP_CENTRE - (2.7 + 0.4 * np.cos(3 * _LAP_ANGLES)) * np.exp(1j * _LAP_ANGLES)
_LAP_TIMES = np.append(0, abs(np.diff(_LAP_PLACES)).cumsum()) / SPEED


def lap(time: float) -> tuple[complex, float]:
    """The target's walk: a winding loop, all of which a robot can see from its starting place."""
    return complex(np.interp(time % _LAP_TIMES[-1], _LAP_TIMES, _LAP_PLACES)), PERSON_HEIGHT


def _outer_circle(time: float) -> tuple[complex, float]:
    return _LAP_CENTRE + 5.5 * 1j ** (0.2 + 0.07 * time), PERSON_HEIGHT


PASSERS_BY = (Person(_outer_circle),)
"""One person, who circles outside the target's loop."""


def crossing_board(walk: Walk) -> Obstacle:
    """Returns a board that is wheeled across `walk` once a lap, one second behind the person who walks it."""
    crossing, ahead = walk(BOARD_CROSSES - 1.0)[0], walk(BOARD_CROSSES)[0]
    velocity = 1j * (ahead - crossing) / abs(ahead - crossing) * BOARD_SPEED

    def place(time: float) -> complex:
        return crossing + velocity * float(time % _LAP_TIMES[-1] - BOARD_CROSSES)

    return Obstacle(place, BOARD_WIDTH, BOARD_HEIGHT)
