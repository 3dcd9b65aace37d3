"""Where a restart looks: where the pixels are most like the target's, and over the next frames everywhere."""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import cv2

from ..frame import Frame
from ..geometry import Box
from .looks import PATTERN, Looks, surroundings_of
from .window import CELLS, CLOSE_CELLS, window_side

SCALES = (1.0, 1.4, 1.0, 0.7, 2.0)
"""Of each sweep over the frame, since a target may come back nearer or further away."""
STRIDE = 0.8
"""In windows. What they share is nearly one target wide."""
THUMBNAIL = 160
ALIKE = 0.5
"""The least correlation for a hint."""
BETTER = 0.1
SPAN = 32
"""Sizes of the sought region that a thumbnail may cover, so that the region is five pixels in it."""


class Memory(NamedTuple):
    looks: Looks
    region: Box  # where they were last seen


class Hint(NamedTuple):
    centre: tuple[float, float]
    likeness: float


def hint(frame: Frame, memory: Memory) -> Hint:
    """Where the frame's pattern is most like the remembered one."""
    (x, y), (_, _, wide, high) = memory.region.centre, memory.region
    reach = Box.around(x, y, SPAN * wide, SPAN * high)
    area = reach.intersection(Box(-wide / 2, -high / 2, frame.width + wide, frame.height + high))
    across, down = min(THUMBNAIL / area.width, PATTERN / wide), min(THUMBNAIL / area.height, PATTERN / high)
    grey = cv2.cvtColor(frame.crop(area, THUMBNAIL), cv2.COLOR_BGR2GRAY)
    thumbnail, wanted = (
        cv2.resize(pixels, (round(box.width * across), round(box.height * down)), interpolation=cv2.INTER_AREA)
        for pixels, box in ((grey.astype("float32"), area), (memory.looks.pattern.sum(2), memory.region))
    )
    _, likeness, _, (column, row) = cv2.minMaxLoc(cv2.matchTemplate(thumbnail, wanted, cv2.TM_CCOEFF_NORMED))
    return Hint((area.x + column / across + wide / 2, area.y + row / down + high / 2), likeness)


def sweep(last: Box, width: int, height: int, rng: random.Random) -> Iterator[Box]:
    """Without end, boxes to centre a window on. Each sweep covers the frame, outward from `last`."""
    for scale in itertools.cycle(SCALES):
        size = last.width * scale, last.height * scale
        side = window_side(Box(0, 0, *size))
        centres = itertools.product(_positions(width, side, rng), _positions(height, side, rng))
        for centre in sorted(centres, key=lambda centre: math.dist(centre, last.centre)):
            yield Box.around(*centre, *size)


def _positions(length: int, side: float, rng: random.Random) -> list[float]:
    count = max(math.ceil(length / (STRIDE * side) - 0.1), 1)
    offset = rng.uniform(-0.05, 0.05) * side
    return [(index + 0.5) * length / count + offset for index in range(count)]


class Search:
    """One spell of restarts. Hints get close windows, and the sweep gets a whole one at least every other frame.

    The remembered `scene` undoes a turn of the camera, and the `looks`, tried in turn, find a target that has moved.
    """

    def __init__(self, last: Box, frame: Frame, scene: Looks, looks: Iterable[Looks]) -> None:
        self._last = last
        self._sweep = sweep(last, frame.width, frame.height, random.Random(0))
        self._scene = Memory(scene, surroundings_of(last))
        self._looks = itertools.cycle(Memory(one, last) for one in looks)
        self._lead: Box | None = None
        self._led, self._swept, self._likeness = False, True, 0.0

    def follow(self, lead: Box) -> None:
        """Asks to see a candidate again, in the middle of its own window. Leads take turns with the looks."""
        self._lead = None if self._led else lead

    def places(self, frame: Frame, room: float) -> list[tuple[Box, int]]:
        """Boxes to look at, each with its window's cells. `room` is in whole windows; a close one counts for half."""
        scene = hint(frame, self._scene)
        wanted, self._likeness = self._place(scene), scene.likeness
        if room >= 1 and (not self._swept or room >= 1.5):
            room, self._swept = room - 1, True
        else:
            self._swept = False
        if len(wanted) < 2 * room:
            wanted += [self._lead] if self._lead else self._place(hint(frame, next(self._looks)))
            self._lead, self._led = None, self._lead is not None
        places = [(box, CLOSE_CELLS) for box in wanted[: round(2 * room)]]
        if self._swept or (room >= 1 and not places):
            places, self._swept = [*places, (next(self._sweep), CELLS)], True
        return places

    def looks_better(self, frame: Frame) -> bool:
        """Whether the frame is clearly more like the remembered scene than the last that was searched."""
        return hint(frame, self._scene).likeness > max(self._likeness + BETTER, ALIKE)

    def _place(self, found: Hint) -> list[Box]:
        """Nothing where the last box was, since each frame looks there anyway."""
        box = Box.around(*found.centre, *self._last[2:])
        return [box] if found.likeness > ALIKE and box.iou(self._last) < 0.2 else []
