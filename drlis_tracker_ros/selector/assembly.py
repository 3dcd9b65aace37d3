"""Putting a switch together from what this machine has, and timing its parts."""

from __future__ import annotations

import statistics
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from ..drlis.loop import DrlisTracker
from ..errors import InputError
from ..light.glance import Follower
from ..light.haar import cascade_file
from ..light.tracker import FOLLOWERS, LightTracker
from ..sources.scene import Scene
from ..tracker import Tracker
from .meter import Meter, read_costs
from .switch import Switch

FIRST_FRAMES = 5
"""Timed at the start. From then on, each tracker's cost follows its real frames."""


def light_names() -> list[str]:
    """Of the light trackers that can run here."""
    return [name for name in FOLLOWERS if name != "haar" or cascade_file()]


def available_followers() -> dict[str, Follower]:
    return {name: FOLLOWERS[name]() for name in light_names()}


def assemble(models: Mapping[str, DrlisTracker], threads: int, costs_file: str | Path | None = None) -> Switch:
    """With a `costs_file`, only the trackers that it names take part."""
    followers = available_followers()
    if not costs_file:
        meter = Meter(threads)
        meter.costs = measure_costs(models, meter.clock, FIRST_FRAMES)
        return Switch(models, followers, meter)
    costs = read_costs(Path(costs_file).expanduser())
    if not costs.keys() & models.keys():
        raise InputError(f"{costs_file} gives no cost for {' or '.join(models)}")
    models = {name: model for name, model in models.items() if name in costs}
    return Switch(models, {name: one for name, one in followers.items() if name in costs}, Meter(threads, costs))


def measure_costs(
    models: Mapping[str, DrlisTracker], clock: Callable[[], float], frames: int, pause: float = 0.0
) -> dict[str, float]:
    """Each tracker's median on the generated scene. A `pause` between frames lets the caches cool, as they do live."""
    scene, costs = Scene(), {}
    trackers: list[Tracker] = [*models.values(), *map(LightTracker, light_names())]
    for tracker in trackers:
        tracker.init(scene.image(0), scene.box(0))
        times = []
        for image in map(scene.image, range(1, frames + 1)):
            time.sleep(pause)
            started = clock()
            tracker.update(image)
            times.append(1e3 * (clock() - started))
        costs[tracker.name] = max(statistics.median(times), 1e-3)
    return costs
