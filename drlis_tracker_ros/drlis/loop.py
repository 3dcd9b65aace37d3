"""The tracking loop of section 3.1. The node, the commands and the training episodes all run this one."""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..errors import InputError
from ..frame import Frame, Pixels, as_frame
from ..geometry import Box, checked_box
from ..tracker import Action, Estimate
from .engine import Engine, Peak, Verdict, View
from .palette import Palette, difference, palette
from .policies import Policy, likeliest
from .search import sweep
from .shapes import Cues
from .window import window_around

MAX_ACTIONS = 10
RESTART_WINDOWS = 2
RESTART_PEAKS = 3
REACH = 0.7
"""Target sizes from the last box at which a peak counts for half."""
RESIZE_RATE = 0.15
"""How much of a frame's change in size is believed."""
RECOLOUR_RATE = 0.1

ANY = tuple(Action)
NO_MORE_SHIFTS = (Action.UPDATE, Action.IGNORE, Action.RESTART)


class Candidate(NamedTuple):
    view: View
    cues: Cues
    verdict: Verdict


@dataclass
class Track:
    """What the loop carries from frame to frame, beside the engine's appearance model."""

    box: Box
    frame_size: tuple[int, int]
    first_colours: Palette
    colours: Palette
    rng: random.Random
    usual_score: float = 0.7
    last_score: float = 0.7
    lost_for: int = 0
    stale_for: int = 0
    search: Iterator[Box] | None = None


class DrlisTracker:
    def __init__(self, name: str, engine: Engine, policy: Policy = likeliest) -> None:
        self.name = name
        self.device = engine.backend.device
        self.engine = engine
        self.policy = policy
        self.track: Track | None = None

    def init(self, image: Pixels | Frame, box: Iterable[float]) -> Estimate:
        frame = as_frame(image)
        box = checked_box(box, frame.width, frame.height)
        view = self.engine.start(frame, box)
        colours = palette(view.pixels, view.window, box)
        self.track = Track(box, (frame.width, frame.height), colours, colours, random.Random(0))
        return Estimate(box, False, 1.0, self.name, (Action.UPDATE,))

    def update(self, image: Pixels | Frame) -> Estimate:
        frame, track = as_frame(image), self.track
        if track is None:
            raise InputError("there is no target yet: call init(image, box) before update(image)")
        if (frame.width, frame.height) != track.frame_size:
            _rescale(track, frame.width, frame.height)

        near = self.engine.look(frame, window_around(track.box), track.box)
        candidate = self._first_shift(track, near)
        actions = [Action.CONTINUE]
        while True:
            restarted = Action.RESTART in actions
            # The last action is a stop, and a restart may need the one before it.
            may_shift = len(actions) < MAX_ACTIONS - (1 if restarted else 2)
            action = self.policy(candidate.verdict, ANY if may_shift else NO_MORE_SHIFTS)
            actions.append(action)
            if action is Action.CONTINUE:
                candidate = self._shift(track, candidate)
            elif action is Action.RESTART and not restarted:
                candidate = self._restart(track, frame, near)
            else:
                break

        lost = action is Action.RESTART
        if lost:
            track.lost_for += 1
        else:
            self._stop(track, candidate, update=action is Action.UPDATE)
        return Estimate(track.box, lost, candidate.verdict.confidence, self.name, tuple(actions))

    def _first_shift(self, track: Track, view: View) -> Candidate:
        """To the strongest peak, weighted by its distance."""
        peak = max(view.peaks, key=lambda peak: peak.score / (1 + (_distance(track.box, peak.box) / REACH) ** 2))
        return self._candidates(track, view, [peak], restarted=False)[0]

    def _shift(self, track: Track, candidate: Candidate) -> Candidate:
        """Eq. 1 and 2."""
        view, cues, verdict = candidate
        box = verdict.box.shifted(verdict.shift)
        cues = cues._replace(shifts=cues.shifts + 0.5, resize=_resize(track.box, box))
        return Candidate(view, cues, self.engine.judge(view, [(box, cues)])[0])

    def _restart(self, track: Track, frame: Frame, near: View) -> Candidate:
        """Eq. 6, over the peaks near the last box and those of the next windows of the sweep."""
        track.search = track.search or sweep(track.box, frame.width, frame.height, track.rng)
        places = itertools.islice(track.search, RESTART_WINDOWS)
        views = [near, *(self.engine.look(frame, window_around(place), place) for place in places)]
        found = [c for view in views for c in self._candidates(track, view, view.peaks[:RESTART_PEAKS], restarted=True)]
        return found[self.engine.best([candidate.verdict for candidate in found])]

    def _stop(self, track: Track, candidate: Candidate, update: bool) -> None:
        dx, dy, dw, dh = track.box.shift_to(candidate.verdict.box)
        track.box = track.box.shifted((dx, dy, RESIZE_RATE * dw, RESIZE_RATE * dh)).confined(*track.frame_size)
        track.last_score = candidate.cues.score
        track.usual_score += 0.05 * (track.last_score - track.usual_score)
        track.lost_for, track.search = 0, None
        track.stale_for = 0 if update else track.stale_for + 1
        if update:
            view = candidate.view
            self.engine.learn(view, track.box)
            track.colours = track.colours + RECOLOUR_RATE * (
                palette(view.pixels, view.window, track.box) - track.colours
            )

    def _candidates(self, track: Track, view: View, peaks: Sequence[Peak], restarted: bool) -> list[Candidate]:
        cues = [_cues(track, view, peak, restarted) for peak in peaks]
        verdicts = self.engine.judge(view, [(peak.box, cue) for peak, cue in zip(peaks, cues, strict=True)])
        return [Candidate(view, cue, verdict) for cue, verdict in zip(cues, verdicts, strict=True)]


def _cues(track: Track, view: View, peak: Peak, restarted: bool) -> Cues:
    colours = palette(view.pixels, view.window, peak.box)
    return Cues(
        score=peak.score,
        response=peak.response,
        rival=view.peaks[1 if peak is view.peaks[0] else 0].score,
        usual_score=track.usual_score,
        last_score=track.last_score,
        distance=math.log1p(_distance(track.box, peak.box)),
        resize=_resize(track.box, peak.box),
        recolour=difference(colours, track.colours),
        first_recolour=difference(colours, track.first_colours),
        shifts=0.0,
        restarted=restarted,
        lost=track.lost_for > 0,
        lost_for=math.log1p(min(track.lost_for, 60)) / 3,
        stale_for=min(track.stale_for, 8) / 4,
    )


def _distance(last: Box, box: Box) -> float:
    return math.dist(last.centre, box.centre) / last.size


def _resize(last: Box, box: Box) -> float:
    return abs(math.log(box.width / last.width)) + abs(math.log(box.height / last.height))


def _rescale(track: Track, width: int, height: int) -> None:
    """The camera changed its resolution."""
    across, down = width / track.frame_size[0], height / track.frame_size[1]
    x, y, box_width, box_height = track.box
    track.box = Box(x * across, y * down, box_width * across, box_height * down).confined(width, height)
    track.frame_size, track.search = (width, height), None
