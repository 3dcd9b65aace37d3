"""The two sources of the trackers' first costs: timing them, and a file. A cost is CPU milliseconds a frame."""

from __future__ import annotations

import math
import statistics
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from ...core.errors import InputError
from ...core.frame import Pixels
from ...core.geometry import Box
from ...core.tables import plain_number, read_yaml
from ...core.tracker import BoxTracker


def median_cost(
    tracker: BoxTracker, images: Sequence[Pixels], first_box: Box, clock: Callable[[], float], pause: float = 0.0
) -> float:
    """Starts `tracker` on the first image, and returns the median cost of the others.

    A `pause` of some seconds before each frame lets the processor's caches cool, as they do behind a live camera.
    """
    tracker.init(images[0], first_box)
    costs = []
    for image in images[1:]:
        time.sleep(pause)
        started = clock()
        tracker.update(image)
        costs.append(1e3 * (clock() - started))
    return max(statistics.median(costs), 1e-3)


def read_costs(path: Path, known_names: Sequence[str]) -> dict[str, float]:
    """Reads a JSON or YAML file that maps some of `known_names` to their costs, as `drlis costs` writes."""
    content = read_yaml(path)
    if not isinstance(content, dict):
        raise InputError(f"{path} is not a file from `drlis costs`: it should map trackers to milliseconds a frame")
    costs = {}
    for key, value in content.items():
        if (name := str(key).lower()) not in known_names:
            raise InputError(f"{path} names the tracker {key!r}; choose from {', '.join(known_names)}")
        try:
            costs[name] = float(plain_number(str(value)))
        except ValueError:
            costs[name] = math.nan
        if not 0 < costs[name] < math.inf:
            raise InputError(f"{path}: the cost of {key} is {value!r}, and not a positive number of milliseconds")
    return costs
