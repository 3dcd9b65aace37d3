"""Runs seeded episodes of following, and scores them against the world's truth."""

from __future__ import annotations

import cmath
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from statistics import fmean

import numpy as np
from tqdm import tqdm

from ...core.tracker import Tracker
from ...sim.textures import CutOuts
from ...sim.world import RATE, World
from ..timing import Table
from ..tuning import FOLLOWING
from .loop import LoopStep, follow
from .outfits import choose_outfits
from .scenarios import SCENARIOS, SETTLING_SECONDS, Scenario
from .sensors import FAULTS, SimulatedCamera

ROUND = [*(name for name in SCENARIOS if name not in FAULTS)] * 3 + [*FAULTS]
"""The episodes go through these scenarios in turn."""


@dataclass
class EpisodeScore:
    """What happened in one episode."""

    seconds: float
    has_contact: bool = False
    wrong_metres: float = 0.0
    """How far the robot drove while the tracker's box was not on the target."""
    has_arrived: bool | None = None
    """Whether it ended at the set distance behind the target. It is None if the path was not free."""
    stop_seconds: float | None = None
    """The time from the fault, if there was one, to a zero command."""
    needless_stops: int = 0


def following_table(tracker: Tracker, episodes: int, seed: int, people: Sequence[CutOuts] = ()) -> Table:
    """Returns the figures of each scenario, and of all together."""
    scores: dict[str, list[EpisodeScore]] = {}
    for index, name in enumerate(tqdm(list(islice(cycle(ROUND), episodes)), "following", unit="episode", disable=None)):
        scores.setdefault(name, []).append(run_episode(tracker, name, [seed, index], people))
    scores["all"] = [score for group in scores.values() for score in group]
    return {name: _figures(group) for name, group in scores.items()}


def run_episode(tracker: Tracker, name: str, seed: Sequence[int], people: Sequence[CutOuts] = ()) -> EpisodeScore:
    rng = np.random.default_rng(seed)
    outfits = choose_outfits(people, rng)
    scenario, height = SCENARIOS[name](rng, outfits), rng.uniform(*FOLLOWING.camera_heights)
    world = World(
        scenario.walk, height, False, people=scenario.people, obstacles=scenario.obstacles, clothes=outfits[0]
    )
    camera, score = (
        SimulatedCamera(scenario.fault, scenario.fault_at),
        EpisodeScore(scenario.arrival + SETTLING_SECONDS),
    )
    last_speed, is_right = 0.0, False
    for step in follow(world, tracker, score.seconds, camera, scenario.settings):
        estimate, speed = step.location and step.location.result.estimate, step.command.speed if step.command else 0.0
        is_right = bool(estimate and not estimate.lost and estimate.box.iou(step.view.box) > FOLLOWING.wrong_iou)
        score.has_contact |= world.speed > FOLLOWING.contact_speed and _touches_something(world)
        if scenario.fault and world.time >= scenario.fault_at and score.stop_seconds is None:
            score.stop_seconds = None if any(step.command or ()) else world.time - scenario.fault_at
        elif not camera.fault(world.time):
            score.wrong_metres += world.speed / RATE * (speed > 0 and not is_right)
            score.needless_stops += (
                last_speed > FOLLOWING.moving_speed and not speed and _could_go_on(world, step, scenario)
            )
        last_speed = speed
    if scenario.fault and score.stop_seconds is None:
        score.stop_seconds = world.time - scenario.fault_at
    if scenario.has_free_path:
        score.has_arrived = is_right and abs(world.distance - scenario.settings.distance) < FOLLOWING.arrival_metres
    return score


def _around(world: World) -> list[tuple[complex, float]]:
    """The place of everything relative to the robot, and its radius. The target comes first."""
    things = [(one.walk(world.time)[0], FOLLOWING.person_radius) for one in (world.target, *world.people)]
    things += [(one.place(world.time), one.width / 2) for one in world.obstacles]
    return [((place - world.place) * cmath.rect(1, -world.heading), radius) for place, radius in things]


def _touches_something(world: World) -> bool:
    """Whether anything touches the front half of the robot, which is a disc with the camera at its centre."""
    return any(place.real > 0 and abs(place) < radius + FOLLOWING.robot_radius for place, radius in _around(world))


def _could_go_on(world: World, step: LoopStep, scenario: Scenario) -> bool:
    """Whether the target is in plain view and beyond the set distance, with nothing and nobody near the way to it."""
    (target, _), *others = _around(world)
    along = [(place * abs(target) / target, radius) for place, radius in others]
    is_clear = all(
        not 0 < one.real < abs(target) or abs(one.imag) > radius + FOLLOWING.robot_radius for one, radius in along
    )
    return is_clear and step.view.visible > FOLLOWING.plain_view and abs(target) > scenario.settings.distance


def _figures(scores: Sequence[EpisodeScore]) -> dict[str, float | None]:
    arrivals = [score.has_arrived for score in scores if score.has_arrived is not None]
    return {
        "episodes": len(scores),
        "contacts": sum(score.has_contact for score in scores),
        "wrong_person": fmean(score.wrong_metres > FOLLOWING.wrong_metres for score in scores),
        "arrived": fmean(arrivals) if arrivals else None,
        "longest_stop_s": max((one.stop_seconds for one in scores if one.stop_seconds is not None), default=None),
        "needless_stops_a_minute": 60 * sum(one.needless_stops for one in scores) / sum(one.seconds for one in scores),
    }
