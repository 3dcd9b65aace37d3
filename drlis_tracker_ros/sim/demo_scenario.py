"""The people and the obstacles of the demo. A `World` holds its target, its board and one passer-by by default."""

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
PERSON_CROSSES, CRATE_ARRIVES = 3.0, 12.5
"""How many seconds into each lap someone crosses the target's path, and a crate is put there."""
CRATE_SECONDS, CRATE_SPEED = 2.5, 1.5
"""How long the crate stays, and how many metres a second it moves."""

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
    crossing, left = _across(walk, BOARD_CROSSES, 1.0)

    def place(time: float) -> complex:
        return crossing + left * BOARD_SPEED * float(time % _LAP_TIMES[-1] - BOARD_CROSSES)

    return Obstacle(place, BOARD_WIDTH, BOARD_HEIGHT)


def _across(walk: Walk, time: float, behind: float) -> tuple[complex, complex]:
    """Returns the place where a walk was `behind` seconds before `time`, and the direction to its left there."""
    place, ahead = walk(time - behind)[0], walk(time)[0]
    return place, 1j * (ahead - place) / abs(ahead - place)


def _crossing_walk(time: float) -> tuple[complex, float]:
    """Walks to and fro, and passes just behind the target once a lap, where a robot has to look past."""
    middle, left = _across(lap, PERSON_CROSSES, 0.7)
    return middle + 4.0 * left * math.sin(math.tau * (time - PERSON_CROSSES) / _LAP_TIMES[-1]), PERSON_HEIGHT


def _inner_circle(time: float) -> tuple[complex, float]:
    return _LAP_CENTRE + 0.5 * 1j ** (1.0 - 0.25 * time), 0.95 * PERSON_HEIGHT


def _crate_place(time: float) -> complex:
    """The crate is pushed into the target's path just behind it, stands there for a while, and is taken away."""
    middle, left = _across(lap, CRATE_ARRIVES, 0.6)
    since = float(time % _LAP_TIMES[-1]) - CRATE_ARRIVES
    return middle - left * CRATE_SPEED * (min(since, 0) + max(since - CRATE_SECONDS, 0))


CROWD = (
    *PASSERS_BY,
    Person(_crossing_walk, ((40, 190, 230), (90, 90, 90))),
    Person(_inner_circle, ((190, 110, 40), (150, 190, 205))),
)
CRATE = Obstacle(_crate_place, 0.9, 0.5)
"""The demo adds these people and this obstacle."""
