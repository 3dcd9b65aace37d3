"""The tracking loop of section 3.1. The node, the commands and the training episodes all run this one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..errors import NO_TARGET, InputError
from ..frame import Frame, Pixels, as_frame
from ..geometry import Box, checked_box
from ..tracker import Action, Estimate
from .engine import Engine, Peak, Verdict, View
from .looks import Sighting, sighting_of
from .policies import Policy, likeliest
from .search import Search
from .shapes import Cues
from .track import Track, distance, is_stranger, resize
from .window import CELLS, CLOSE_CELLS, fits_close_window, window_around

MAX_ACTIONS = 10
REACH = 0.7
"""Target sizes from the last box at which a peak counts for half."""
CONTENDER = 0.5
"""A peak with this share of the favourite's score is judged too."""
MAX_WINDOWS = 2.0
"""A frame's, with a close one as half. It bounds the slowest frames."""
LONG_LOST = 8
RESTART_PEAKS = 2
HOPELESS = 0.15
"""A restart judges a peak of less score only if there is no better one."""
LEAD_SCORE = 0.2
SURE = 0.9
SETTLED, MERGED = 0.6, 3
"""While the target's pattern matches this well, this many updates are made as one: the refit is dear."""

ANY = tuple(Action)
NO_MORE_SHIFTS = (Action.UPDATE, Action.IGNORE, Action.RESTART)


class Candidate(NamedTuple):
    view: View
    seen: Sighting
    cues: Cues
    verdict: Verdict


class DrlisTracker:
    def __init__(self, name: str, engine: Engine, policy: Policy = likeliest) -> None:
        self.name = name
        self.engine = engine
        self.policy = policy
        self.track: Track | None = None

    @property
    def device(self) -> str:
        return self.engine.backend.device

    def init(self, image: Pixels | Frame, box: Iterable[float]) -> Estimate:
        frame = as_frame(image)
        box = checked_box(box, frame.width, frame.height)
        self.engine.start(frame, box)
        seen = sighting_of(frame, box)
        self.track = Track(box, box, (frame.width, frame.height), seen.target, seen.target, seen, seen.surroundings)
        return Estimate(box, False, 1.0, self.name, (Action.UPDATE,))

    def update(self, image: Pixels | Frame) -> Estimate:
        frame, track = as_frame(image), self.track
        if track is None:
            raise InputError(NO_TARGET)
        if (frame.width, frame.height) != track.frame_size:
            track.rescale(frame.width, frame.height)

        near, room = self._look_near(track, frame)
        if track.lost_for:  # a look-alike at the old place must compete with the rest of the frame
            candidate, actions = self._restart(track, frame, near, room), [Action.RESTART]
        else:
            candidate, actions = self._first_shift(track, frame, near), [Action.CONTINUE]
        while True:
            restarted = Action.RESTART in actions
            # The last action is a stop, and a restart may need the one before it.
            may_shift = len(actions) < MAX_ACTIONS - (1 if restarted else 2)
            action = self.policy(candidate.verdict, ANY if may_shift else NO_MORE_SHIFTS)
            action = Action.RESTART if is_stranger(candidate.cues) else action
            actions.append(action)
            if action is Action.CONTINUE:
                candidate = self._shift(track, candidate)
            elif action is Action.RESTART and not restarted:
                candidate = self._restart(track, frame, near, room)
            else:
                break

        lost = action is Action.RESTART
        if lost:
            track.lose()
        else:
            self._stop(track, candidate, update=action is Action.UPDATE)
        confidence = 0.0 if is_stranger(candidate.cues) else candidate.verdict.confidence
        return Estimate(track.shown, lost, confidence, self.name, tuple(actions))

    def carry(self, box: Box, scale: float = 1.0) -> None:
        """In place of `update`, where another tracker has followed the target to `box`."""
        assert self.track
        self.track.carry(box, scale)

    def take_over(self, other: DrlisTracker, frame: Frame | None) -> None:
        """Goes on with another model's track. With a `frame`, it first learns the target's box there."""
        self.track = other.track
        if frame and self.track:
            self.engine.catch_up(frame, self.track.shown)

    def _look_near(self, track: Track, frame: Frame) -> tuple[View, float]:
        """The view at the last box, and the windows that it leaves for a restart.

        A steady target is first sought in the close window, and so is one long lost on every other frame.
        """
        room = MAX_WINDOWS
        if track.is_steady() or (track.lost_for > LONG_LOST and track.lost_for % 2):
            view, room = self._look(frame, track.box, CLOSE_CELLS), room - 0.5
            if view.window.cells == CELLS:
                return view, room - 0.5
            if track.lost_for or track.expects(view.peaks[0]):
                return view, room
        return self._look(frame, track.box, CELLS), room - 1

    def _look(self, frame: Frame, box: Box, cells: int) -> View:
        cells = cells if self.engine.backend.any_window and fits_close_window(box) else CELLS
        return self.engine.look(frame, window_around(box, cells), box)

    def _first_shift(self, track: Track, frame: Frame, view: View) -> Candidate:
        """To the strongest peak, weighted by its distance. The critic settles a close contest."""
        favourite = max(view.peaks, key=lambda peak: peak.score / (1 + (distance(track.box, peak.box) / REACH) ** 2))
        other = view.peaks[favourite is view.peaks[0]]
        contested = other.score > CONTENDER * favourite.score
        return self._best(self._candidates(track, frame, view, [favourite, other][: 1 + contested], restarted=False))

    def _shift(self, track: Track, candidate: Candidate) -> Candidate:
        """Eq. 1 and 2."""
        view, seen, cues, verdict = candidate
        box = verdict.box.shifted(verdict.shift)
        cues = cues._replace(shifts=cues.shifts + 0.5, resize=resize(track.box, box))
        return Candidate(view, seen, cues, self.engine.judge(view, [(box, cues)])[0])

    def _restart(self, track: Track, frame: Frame, near: View, room: float) -> Candidate:
        """Eq. 6, over the peaks near the last box and those of the search's next windows."""
        if near.window.cells < CELLS and not track.lost_for:
            near, room = self._look(frame, track.box, CELLS), room - 1
        track.search = track.search or Search(track.box, frame, track.scene, (track.looks, track.first_looks))
        views = [near, *(self._look(frame, *place) for place in track.search.places(frame, room))]
        least = min(HOPELESS, max(view.peaks[0].score for view in views))
        hopeful = [(view, [peak for peak in view.peaks[:RESTART_PEAKS] if peak.score >= least]) for view in views]
        found = [c for view, peaks in hopeful if peaks for c in self._candidates(track, frame, view, peaks, True)]
        familiar = [candidate for candidate in found if not is_stranger(candidate.cues)]
        lead = max((c for c in familiar if c.view is not near), key=lambda c: c.cues.score, default=None)
        if lead and lead.cues.score > LEAD_SCORE and distance(lead.verdict.box, lead.view.window.region) > 0.5:
            track.search.follow(lead.verdict.box.confined(frame.width, frame.height))
        return self._best(familiar or found)

    def _stop(self, track: Track, candidate: Candidate, update: bool) -> None:
        view, seen, cues, verdict = candidate
        settled = verdict.confidence > SURE and cues.match > SETTLED and not track.carried_for
        track.move(view, verdict.box, seen, cues, update)
        track.sure_size = track.box[2:] if verdict.confidence > SURE else track.sure_size
        track.confidence, track.updates_owed = verdict.confidence, track.updates_owed + update
        if update and (track.updates_owed >= MERGED or not settled):
            self.engine.learn(view, track.box, verdict, track.updates_owed)
            track.updates_owed = 0

    def _best(self, candidates: Sequence[Candidate]) -> Candidate:
        return candidates[self.engine.best([c.verdict for c in candidates]) if len(candidates) > 1 else 0]

    def _candidates(
        self, track: Track, frame: Frame, view: View, peaks: Sequence[Peak], restarted: bool
    ) -> list[Candidate]:
        sightings = [sighting_of(frame, peak.box) for peak in peaks]
        cues = [track.cues(view, peak, seen, restarted) for peak, seen in zip(peaks, sightings, strict=True)]
        verdicts = self.engine.judge(view, [(peak.box, cue) for peak, cue in zip(peaks, cues, strict=True)])
        return [Candidate(view, *parts) for parts in zip(sightings, cues, verdicts, strict=True)]
