"""Finds everyone in an image, and gives each person a number that lasts while they stay in view."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

from ..core.frame import Frame
from ..core.geometry import Box
from .matching import share_covered
from .networks import Detection, IdentityNetworks, Vectors
from .regions import whole_views
from .tuning import PEOPLE


def find_people(networks: IdentityNetworks, frame: Frame) -> list[Detection]:
    """Returns the people in the whole frame, the tallest first."""
    coarse, fine = whole_views(frame)
    found = networks.detect(frame, coarse, PEOPLE.min_score)
    tallest = PEOPLE.max_fine_height * fine.region.height / fine.size[1]
    found += [one for one in networks.detect(frame, fine, PEOPLE.min_score) if one.box.height < tallest]
    kept: list[Detection] = []
    for one in sorted(found, key=lambda one: -one.score):
        if not any(_is_same_person(one.box, other.box) for other in kept):
            kept.append(one)
    return sorted(kept, key=lambda one: -one.box.height)[: PEOPLE.max_people]


def _is_same_person(box: Box, other: Box) -> bool:
    return box.iou(other) > PEOPLE.same_iou or share_covered(box, other) > PEOPLE.same_share


def nearest_first(boxes: Sequence[Box], ranges: Sequence[float]) -> list[int]:
    """Orders people by their ranges. Where a range is 0 for unknown, the height of the box stands in for it.

    The depth in the box of someone who is half hidden may be that of what hides them, so a small box is never near.
    """
    scale = max((metres * box.height for box, metres in zip(boxes, ranges, strict=True)), default=0) or 1.0

    def distance(index: int) -> float:
        by_height = scale / boxes[index].height
        return max(ranges[index], PEOPLE.min_stature * by_height) if ranges[index] else by_height

    return sorted(range(len(boxes)), key=distance)


@dataclass
class NumberedPerson:
    """Someone's number, with their newest detection."""

    number: int
    box: Box
    score: float
    embedding: Vectors
    seen_at: float
    sightings: int = 1
    misses: int = 0
    """The updates in a row in which they were not detected."""
    velocity: complex = 0j
    """How their box has moved since the detection before, in pixels a second, as x + iy."""


class PeopleTracker:
    """Links each detection to an earlier one by its place and its look, so that numbers do not swap in a crossing."""

    def __init__(self, networks: IdentityNetworks) -> None:
        self._networks, self._numbers = networks, itertools.count(1)
        self._known: list[NumberedPerson] = []

    def update(self, frame: Frame, now: float) -> list[NumberedPerson]:
        """Returns the people in this frame. `now` is in seconds."""
        found = [
            NumberedPerson(0, box, score, self._networks.describe(frame, box).embedding, now)
            for box, score in find_people(self._networks, frame)
        ]
        unmatched = {old.number: old for old in self._known}
        pairs = [(_affinity(old, new), old, new) for old in self._known for new in found]
        for affinity, old, new in sorted(pairs, key=lambda pair: -pair[0]):
            if affinity > PEOPLE.min_affinity and not new.number and old.number in unmatched:
                del unmatched[old.number]
                new.number, new.sightings = old.number, old.sightings + 1
                if now > old.seen_at:
                    new.velocity = (complex(*new.box.centre) - complex(*old.box.centre)) / (now - old.seen_at)
        for new in found:
            new.number = new.number or next(self._numbers)
        for old in unmatched.values():
            old.misses += 1
        self._known = found + [old for old in unmatched.values() if old.misses <= PEOPLE.max_misses]
        return found


def _affinity(old: NumberedPerson, new: NumberedPerson) -> float:
    """The cosine of two looks, plus a reward for a place that fits, which fades with the time between them."""
    seconds = abs(new.seen_at - old.seen_at)
    spread = PEOPLE.spread + PEOPLE.spread_rate * seconds
    move = math.dist(old.box.centre, new.box.centre) / old.box.height
    closeness = math.exp(-(move**2 + math.log(new.box.height / old.box.height) ** 2) / (2 * spread**2))
    if closeness < PEOPLE.min_closeness:
        return 0.0
    return float(old.embedding @ new.embedding) + PEOPLE.place_weight * closeness * math.exp(-seconds / PEOPLE.memory)
