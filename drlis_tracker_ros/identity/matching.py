"""Scores candidate boxes against the target's model, and picks the one that is clearly the target, if any is."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..core.geometry import Box
from .networks import EmbeddedCrop
from .tuning import TUNING


class Match(NamedTuple):
    """A candidate box with the target model's score for it."""

    box: Box
    appearance: EmbeddedCrop
    score: float
    needed: float
    """The score at which a box in this place counts as the target."""
    detected: bool
    """Whether the box comes from the person detector, and not from the box tracker."""

    @property
    def excess(self) -> float:
        return self.score - self.needed


def share_covered(box: Box, other: Box) -> float:
    """The share of the smaller box that the other one covers."""
    return (box.intersection(other).size / min(box.size, other.size)) ** 2


def clear_winner(matches: Sequence[Match]) -> Match | None:
    """Returns the match that passes by the most, unless none passes, or someone else passes by nearly as much."""
    best = max(matches, key=lambda match: match.excess, default=None)
    if not best or best.excess <= 0:
        return None
    others = (match for match in matches if match.box.iou(best.box) < TUNING.same_person_iou)
    return None if any(match.excess > max(best.excess - TUNING.margin, 0) for match in others) else best
