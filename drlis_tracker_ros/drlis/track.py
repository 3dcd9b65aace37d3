"""What the loop carries from frame to frame beside the engine's appearance model, and the cues that it gives."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from ..geometry import Box
from .engine import Peak, View
from .looks import Looks, Sighting
from .search import Search
from .shapes import Cues

RESIZE_RATE = 0.15
"""How much of a frame's change in size goes into the next frame's window, where its errors feed back."""
SHOWN_RESIZE_RATE = 0.5
"""And how much goes into the box that is reported."""
LOOKS_RATE = 0.1
USUAL_RATE = 0.05
RIVAL_SCORE = 0.15
STEADY_SCORE = 0.4
STEADY_CONFIDENCE = 0.5
STEADY_MOVE = 0.25
AS_EXPECTED = 0.6
NEARBY = 0.5
OTHER_COLOURS = 0.8
BEYOND_LIGHT = 0.15


@dataclass
class Track:
    box: Box
    shown: Box
    frame_size: tuple[int, int]
    first_looks: Looks
    looks: Looks
    last: Sighting
    scene: Looks
    """The surroundings at the last update."""
    rivals: list[Peak] = field(default_factory=list)
    confidence: float = 1.0
    last_score: float = 0.7
    usual_score: float = 0.7
    usual_rival: float = 0.1
    usual_match: float = 0.7
    usual_distance: float = 0.1
    held_for: int = 30
    lost_for: int = 0
    stale_for: int = 0
    carried_for: int = 0
    updates_owed: int = 0
    search: Search | None = None
    sure_size: tuple[float, float] | None = None

    def is_steady(self) -> bool:
        """Whether the next frame is likely to have the whole target near the last box, and easy to see."""
        sure = self.last_score > STEADY_SCORE and self.confidence > STEADY_CONFIDENCE
        return sure and self.usual_distance < STEADY_MOVE and not self.lost_for

    def expects(self, peak: Peak) -> bool:
        return peak.score > AS_EXPECTED * self.last_score and distance(self.box, peak.box) < NEARBY

    def cues(self, view: View, peak: Peak, seen: Sighting, restarted: bool) -> Cues:
        away, (looks, scene) = distance(self.box, peak.box), seen
        return Cues(
            score=peak.score,
            response=peak.response,
            rival=view.peaks[1 if peak is view.peaks[0] else 0].score,
            was_rival=max((r.score * away / (away + distance(r.box, peak.box) + 1e-6) for r in self.rivals), default=0),
            distance=math.log1p(away),
            resize=resize(self.box, peak.box),
            recolour=looks.recolour(self.looks),
            first_recolour=looks.recolour(self.first_looks),
            match=looks.match(self.looks),
            first_match=looks.match(self.first_looks),
            last_match=looks.match(self.last.target),
            scene_recolour=scene.recolour(self.scene),
            scene_match=scene.match(self.scene),
            last_scene_match=scene.match(self.last.surroundings),
            last_score=self.last_score,
            usual_score=self.usual_score,
            usual_rival=self.usual_rival,
            usual_match=self.usual_match,
            usual_distance=self.usual_distance,
            shifts=0.0,
            restarted=restarted,
            lost=self.lost_for > 0,
            lost_for=math.log1p(min(self.lost_for, 30)) / 3,
            held_for=math.log1p(min(self.held_for, 30)) / 3,
            stale_for=min(self.stale_for, 8) / 4,
        )

    def place(self, box: Box) -> None:
        """Goes to the box's centre, and part of the way to its size."""
        dx, dy, dw, dh = self.box.shift_to(box)
        rates = (1 - (1 - rate) ** math.sqrt(1 + self.carried_for) for rate in (SHOWN_RESIZE_RATE, RESIZE_RATE))
        self.shown, self.box = (self.box.shifted((dx, dy, r * dw, r * dh)).confined(*self.frame_size) for r in rates)
        self.carried_for = 0

    def move(self, view: View, box: Box, seen: Sighting, cues: Cues, update: bool) -> None:
        """The frame has ended on `box`."""
        self.place(box)
        self.rivals = [peak for peak in view.peaks if peak.score > RIVAL_SCORE and peak.box.iou(box) < 0.3]
        self.last, self.last_score = seen, cues.score
        self.usual_score += USUAL_RATE * (cues.score - self.usual_score)
        self.usual_rival += USUAL_RATE * (cues.rival - self.usual_rival)
        self.usual_match += 2 * USUAL_RATE * (cues.match - self.usual_match)
        self.usual_distance += 2 * USUAL_RATE * (min(cues.distance, 0.7) - self.usual_distance)
        self.held_for = 0 if self.lost_for else self.held_for + 1
        self.lost_for, self.search = 0, None
        self.stale_for = 0 if update else self.stale_for + 1
        if update:
            self.looks, self.scene = self.looks.towards(seen.target, LOOKS_RATE), seen.surroundings

    def lose(self) -> None:
        """The search goes on at the last size that was sure, since a box shrinks as its target slides out of view."""
        if not self.lost_for and self.sure_size:
            self.box, self.search = Box.around(*self.box.centre, *self.sure_size), None
        self.lost_for += 1

    def carry(self, box: Box, scale: float) -> None:
        """Another tracker had a frame. Its box says where to look next, and `scale` at what size."""
        self.box, self.shown = Box.around(*box.centre, scale * self.box.width, scale * self.box.height), box
        self.carried_for, self.stale_for = self.carried_for + 1, self.stale_for + 1

    def rescale(self, width: int, height: int) -> None:
        """The camera changed its resolution."""
        self.box = self.shown = self.box.rescaled(self.frame_size, (width, height))
        self.frame_size, self.rivals, self.search, self.sure_size = (width, height), [], None, None


def is_stranger(cues: Cues) -> bool:
    """A target is not found anew in colours that it never had, unless the light has changed its surroundings too."""
    unlike = min(cues.recolour, cues.first_recolour)
    anew = cues.lost or (cues.restarted and cues.distance > math.log1p(1.0))
    return bool(anew) and unlike > max(OTHER_COLOURS, cues.scene_recolour + BEYOND_LIGHT)


def distance(last: Box, box: Box) -> float:
    """In target sizes."""
    return math.dist(last.centre, box.centre) / last.size


def resize(last: Box, box: Box) -> float:
    return abs(math.log(box.width / last.width)) + abs(math.log(box.height / last.height))
