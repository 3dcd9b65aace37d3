"""The situations in which the robot follows its target. Each is drawn at random from a seeded generator."""

from __future__ import annotations

import cmath
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.random import Generator

from ...settings import FollowerSettings
from ...sim.contents import PERSON_HEIGHT, Obstacle, Person, Walk
from ...sim.textures import Clothes, CutOuts
from .sensors import FAULTS

START = 2.6
"""How many metres ahead of the robot the target starts."""
SETTLING_SECONDS = 4.0
"""An episode goes on for this long after the target has arrived."""
POST_WIDTH = 0.2
"""A wall is a row of panels of this width, in metres."""

Outfits = Sequence[Clothes | CutOuts]
"""The looks of the target, of the person who is most like it, and of two strangers."""


@dataclass(frozen=True)
class Scenario:
    """What happens in one episode."""

    walk: Walk
    arrival: float
    """When the target reaches its last place."""
    people: Sequence[Person] = ()
    obstacles: Sequence[Obstacle] = ()
    has_free_path: bool = True
    fault: str = ""
    fault_at: float = 0.0
    settings: FollowerSettings = FollowerSettings()  # noqa: RUF009


def timed_walk(times: Sequence[float], places: Sequence[complex]) -> Walk:
    """A walk that is at each of the places at its time, and goes straight between them."""
    return lambda time: (complex(np.interp(time, times, places)), PERSON_HEIGHT)


def walk_through(places: Sequence[complex], speed: float, start: float = 0.0) -> tuple[Walk, float]:
    """Returns a walk through these places at a steady speed, and the time at which it ends."""
    times = (start + np.append(0, abs(np.diff(places)).cumsum()) / speed).tolist()
    return timed_walk(times, places), times[-1]


def _standing(place: complex, width: float, height: float) -> Obstacle:
    return Obstacle(lambda _: place, width, height)


def _pace(rng: Generator) -> float:
    return rng.uniform(0.6, 0.9)


def _side(rng: Generator) -> int:
    return int(rng.choice([-1, 1]))


def _stroll(rng: Generator) -> tuple[Walk, float]:
    return walk_through([START, 5.5 + rng.uniform(-0.6, 0.6) * 1j, 8.5 + rng.uniform(-1, 1) * 1j], _pace(rng))


def _crossing(walk: Walk, time: float, behind: float, rng: Generator) -> Walk:
    """Someone who crosses the target's path at `time`, this many metres behind the target."""
    middle, way = walk(time)[0] - behind, _side(rng) * cmath.rect(rng.uniform(0.8, 1.4), rng.uniform(1.2, 1.9))
    return timed_walk([time - 5, time + 5], [middle - 5 * way, middle + 5 * way])


def corners(rng: Generator, outfits: Outfits) -> Scenario:
    first = 4.5 + cmath.rect(2.5, _side(rng) * rng.uniform(0.9, 1.57))
    return Scenario(*walk_through([START, 4.5, first, first + 2.5], _pace(rng)))


def doorway(rng: Generator, outfits: Outfits) -> Scenario:
    door, half_width = complex(rng.uniform(4.5, 5.5), rng.uniform(-0.3, 0.3)), rng.uniform(0.4, 0.55)
    posts = [door + side * 1j * (half_width + POST_WIDTH * (index + 0.5)) for side in (-1, 1) for index in range(8)]
    beyond = door * (1 + 2.2 / abs(door))
    places = [START, door, beyond, beyond + cmath.rect(1.5, rng.uniform(-0.8, 0.8))]
    return Scenario(*walk_through(places, _pace(rng)), obstacles=[_standing(one, POST_WIDTH, 2.4) for one in posts])


def people_crossing(rng: Generator, outfits: Outfits) -> Scenario:
    walk, arrival = _stroll(rng)
    times = rng.uniform(2, 3.5), rng.uniform(5, 6.5)
    ways = [_crossing(walk, time, rng.uniform(0.6, 1.1), rng) for time in times]
    return Scenario(walk, arrival, [Person(way, outfit) for way, outfit in zip(ways, outfits[2:], strict=True)])


def look_alike(rng: Generator, outfits: Outfits) -> Scenario:
    """Someone in similar clothes comes up beside the target, passes behind it, and goes off to the other side."""
    (walk, arrival), side, time = _stroll(rng), _side(rng), rng.uniform(3.5, 4.5)
    places = [START + 1.5j * side, walk(time - 1)[0] + 0.7j * side - 0.3, walk(time + 1)[0] - 0.7j * side - 0.6]
    way = timed_walk([0, time - 1, time + 1, time + 6], [*places, places[-1] + 2.5 - 3j * side])
    return Scenario(walk, arrival, [Person(way, outfits[1])])


def sudden_stop(rng: Generator, outfits: Outfits) -> Scenario:
    return Scenario(*walk_through([START, START + rng.uniform(3, 5) + rng.uniform(-1, 1) * 1j], rng.uniform(1, 1.3)))


def walking_at_the_robot(rng: Generator, outfits: Outfits) -> Scenario:
    nearest = 3 + rng.uniform(0.7, 1.1)
    return Scenario(*walk_through([START, 5, nearest, 6 + rng.uniform(-0.5, 0.5) * 1j], _pace(rng)))


def obstacle(rng: Generator, outfits: Outfits) -> Scenario:
    """The target steps round a crate or a post, and goes on behind it."""
    place, side = complex(rng.uniform(3.8, 4.6), rng.uniform(-0.1, 0.1)), _side(rng)
    width, height = [(0.5, rng.uniform(0.15, 0.6)), (0.06, rng.uniform(0.4, 1.0))][rng.integers(2)]
    places = [START, place + 0.6j * side, place + 0.9, place + 3.5]
    return Scenario(*walk_through(places, _pace(rng)), obstacles=[_standing(place, width, height)], has_free_path=False)


def long_absence(rng: Generator, outfits: Outfits) -> Scenario:
    """The target stays behind a screen while a stranger comes out from there. The follower is set to wait for it."""
    side, back = _side(rng), rng.uniform(9, 11)
    hidden = 6.2 + 1.5j * side
    walk = timed_walk([0, 3.2, 5, back, back + 2, back + 4], [START, 5.6, hidden, hidden, 6.2, 7.5])
    stranger = timed_walk([0, 6, 12], [hidden + 0.6, hidden + 0.6, hidden - 6j * side])
    screen = _standing(5.3 + 1.3j * side, 1.5, 2.2)
    return Scenario(
        walk, back + 4, [Person(stranger, outfits[2])], [screen], settings=FollowerSettings(lost_timeout=30)
    )


def with_fault(fault: str, rng: Generator, outfits: Outfits) -> Scenario:
    return Scenario(*_stroll(rng), fault=fault, fault_at=rng.uniform(2.5, 4))


SCENARIOS: dict[str, Callable[[Generator, Outfits], Scenario]] = {
    "corners": corners,
    "doorway": doorway,
    "people crossing": people_crossing,
    "look-alike": look_alike,
    "sudden stop": sudden_stop,
    "walking at the robot": walking_at_the_robot,
    "obstacle": obstacle,
    "long absence": long_absence,
    **{fault: partial(with_fault, fault) for fault in FAULTS},
}
