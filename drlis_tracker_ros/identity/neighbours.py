"""Short tracks of the people near the target. They carry what is known about each person from one check to the next."""

from __future__ import annotations

import math
from dataclasses import dataclass

from ..core.geometry import Box
from .networks import Vectors
from .tuning import TUNING


@dataclass
class Tracklet:
    """One person, as they were last detected."""

    box: Box
    seen_at: float
    embedding: Vectors | None = None
    prior: float = 0.0
    """The best position prior that they have had. Someone who appeared where the target vanished stays likely."""
    otherness: float = 0.0
    """1 if they were just seen beside the target, and so cannot be it. It fades, since tracklets can be mixed up."""


class Neighbours:
    """Links each detection to the tracklet that it overlaps most, provided that the two look alike."""

    def __init__(self) -> None:
        self._tracklets: list[Tracklet] = []

    def link(self, box: Box, embedding: Vectors | None, now: float) -> Tracklet:
        """Returns the tracklet of a detection, which is a new one if none fits. Each is linked once a frame."""
        self._tracklets = [one for one in self._tracklets if now - one.seen_at < TUNING.tracklet_seconds]
        fitting = (one for one in self._tracklets if one.seen_at < now and _fits(one, box, embedding))
        tracklet = max(fitting, key=lambda one: one.box.iou(box), default=None)
        if not tracklet:
            self._tracklets.append(tracklet := Tracklet(box, now))
        tracklet.prior *= math.exp((tracklet.seen_at - now) / TUNING.tracklet_prior_seconds)
        tracklet.otherness *= math.exp((tracklet.seen_at - now) / TUNING.other_seconds)
        tracklet.box, tracklet.seen_at = box, now
        tracklet.embedding = tracklet.embedding if embedding is None else embedding
        return tracklet


def _fits(tracklet: Tracklet, box: Box, embedding: Vectors | None) -> bool:
    if embedding is None or tracklet.embedding is None:
        return tracklet.box.iou(box) > TUNING.blend_iou
    return tracklet.box.iou(box) > TUNING.link_iou and float(tracklet.embedding @ embedding) > TUNING.link_cosine
