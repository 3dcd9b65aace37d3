"""Where a restart looks: near the last box first, and over the next frames everywhere."""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Iterator

from ..geometry import Box
from .window import window_around

SCALES = (1.25, 1.0, 1.8, 1.25, 0.7)
"""Of each sweep over the frame, since a target may come back nearer or further away."""
STRIDE = 0.8
"""In windows. What they share is nearly one target wide."""


def sweep(last: Box, width: int, height: int, rng: random.Random) -> Iterator[Box]:
    """Without end, boxes to centre a window on. Each sweep covers the frame, outward from `last`."""
    for scale in itertools.cycle(SCALES):
        size = last.width * scale, last.height * scale
        side = window_around(Box(0, 0, *size)).width
        centres = itertools.product(_positions(width, side, rng), _positions(height, side, rng))
        for centre in sorted(centres, key=lambda centre: math.dist(centre, last.centre)):
            yield Box.around(*centre, *size)


def _positions(length: int, side: float, rng: random.Random) -> list[float]:
    count = max(math.ceil(length / (STRIDE * side) - 0.1), 1)
    offset = rng.uniform(-0.05, 0.05) * side
    return [(index + 0.5) * length / count + offset for index in range(count)]
