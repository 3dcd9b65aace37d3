"""The tracking loop of section 3.1 of the DRL-IS paper. The node, the commands and training all run this one loop.

In each frame the prediction network ψ shifts a candidate box towards the target (Eq. 1 and 2), and the actor θ
chooses what to do with the result (Eq. 3):

- *continue* shifts the box again;
- *stop & update* takes the box as the result, and learns the target's appearance from it (Eq. 4 and 5);
- *stop & ignore* takes the box as the result, and learns nothing;
- *restart* samples new candidates, and goes on from the one that the critic values most (Eq. 6).

The paper has no lost target. Here a second *restart* in one frame declares the target lost, and each of the next
frames begins with a restart.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...core.errors import NO_TARGET, InputError
from ...core.frame import Frame, Pixels, as_frame
from ...core.geometry import Box, checked_box
from ...core.tracker import Action, Estimate
from .descriptors import BoxDescriptors, describe_box
from .engine import CandidateScore, EncodedRegion, Engine, Peak
from .policies import Policy, likeliest
from .restart_search import RestartSearch
from .search_region import CELLS, SMALL_CELLS, RegionBudget, fits_small_region, search_region_around
from .shapes import CandidateContext
from .track_state import TrackState, distance, is_other_object, size_change
from .tuning import TUNING

ALL_ACTIONS = tuple(Action)
ALL_BUT_CONTINUE = (Action.UPDATE, Action.IGNORE, Action.RESTART)


class Candidate(NamedTuple):
    """A box that may hold the target, with all that is known about it. The box itself is `score.box`."""

    encoded: EncodedRegion
    descriptors: BoxDescriptors
    context: CandidateContext
    score: CandidateScore


class DrlisTracker:
    """Tracks one target by iterative shift. The `engine` runs the networks, and the `policy` chooses the actions."""

    def __init__(self, name: str, engine: Engine, policy: Policy = likeliest) -> None:
        self.name = name
        self.engine = engine
        self.policy = policy
        self.track: TrackState | None = None
        self._confirmed: TrackState | None = None
        """A copy of the track as it was when the identity check last confirmed it."""

    @property
    def device(self) -> str:
        return self.engine.backend.device

    def init(self, image: Pixels | Frame, box: Iterable[float]) -> Estimate:
        """Takes the target in `box`, whose features become f*."""
        frame = as_frame(image)
        box = checked_box(box, frame.width, frame.height)
        self.engine.set_target(frame, box)
        self.track, self._confirmed = TrackState.start(frame, box), None
        return Estimate(box, False, 1.0, self.name, (Action.UPDATE,))

    def update(self, image: Pixels | Frame) -> Estimate:
        """Follows the target into the next frame, taking the policy's actions (Eq. 3) until one ends the frame."""
        frame, track = as_frame(image), self.track
        if track is None:
            raise InputError(NO_TARGET)
        if (frame.width, frame.height) != track.frame_size:
            track.rescale(frame.width, frame.height)

        budget = RegionBudget()
        local = self._extract_local_features(track, frame, budget)
        if track.frames_lost:  # A distractor at the old position must compete with the rest of the frame.
            candidate, actions = self._restart(track, frame, local, budget), [Action.RESTART]
        else:
            candidate, actions = self._first_shift(track, frame, local), [Action.CONTINUE]
        while True:
            has_restarted = Action.RESTART in actions
            action = self._choose_action(candidate, len(actions), has_restarted)
            actions.append(action)
            if action is Action.CONTINUE:
                candidate = self._shift(track, candidate)
            elif action is Action.RESTART and not has_restarted:
                candidate = self._restart(track, frame, local, budget)
            else:
                break

        lost = action is Action.RESTART
        if lost:
            track.lose()
        else:
            self._stop(track, candidate, update=action is Action.UPDATE)
        confidence = 0.0 if is_other_object(candidate.context) else candidate.score.confidence
        return Estimate(track.reported_box, lost, confidence, self.name, tuple(actions))

    def confirm(self, frame: Frame, box: Box) -> None:
        """Goes on from `box`, which is known to hold the target, and keeps all that has been learned so far."""
        assert self.track
        if self.track.frames_lost or box.iou(self.track.reported_box) < TUNING.same_object_iou:
            self.reject()
            self.engine.catch_up(frame, box)
            self.track.resume(frame, box)
        elif box != self.track.reported_box:
            self.track.box = self.track.reported_box = box
        self.engine.save_appearance()
        self._confirmed = replace(self.track)

    def reject(self) -> None:
        """Forgets what was learned since the last confirmed box, and searches for the target from there."""
        if self.track and (confirmed := self._confirmed):
            self.engine.restore_appearance()
            confirmed.lose()
            confirmed.frames_lost = max(confirmed.frames_lost, self.track.frames_lost)
            self.track = replace(confirmed)

    def propagate(self, box: Box, scale: float = 1.0) -> None:
        """Takes the place of `update` for a frame in which another tracker followed the target to `box`."""
        assert self.track
        self.track.propagate(box, scale)

    def continue_from(self, other: DrlisTracker, frame: Frame | None) -> None:
        """Takes over another model's track. Given a `frame`, it first learns the target's appearance there."""
        self.track, self._confirmed = other.track, other._confirmed
        if frame and self.track:
            self.engine.catch_up(frame, self.track.reported_box)

    def _choose_action(self, candidate: Candidate, actions_taken: int, has_restarted: bool) -> Action:
        """Asks the policy for the next action (Eq. 3). A candidate in another object's colours forces a restart."""
        reserved = 1 if has_restarted else 2  # The frame needs one action to end, and may need one for a restart.
        may_shift = actions_taken < TUNING.max_actions - reserved
        action = self.policy(candidate.score, ALL_ACTIONS if may_shift else ALL_BUT_CONTINUE)
        return Action.RESTART if is_other_object(candidate.context) else action

    def _first_shift(self, track: TrackState, frame: Frame, local: EncodedRegion) -> Candidate:
        """The frame's first *continue*, which moves to the score map's best peak, weighted by its distance.

        If another peak scores nearly as well, the critic chooses between the two.
        """

        def weighted_score(peak: Peak) -> float:
            return peak.score / (1 + (distance(track.box, peak.box) / TUNING.half_weight_distance) ** 2)

        best = max(local.peaks, key=weighted_score)
        runner_up = local.strongest_peak_other_than(best)
        peaks = [best, runner_up] if runner_up.score > TUNING.runner_up_ratio * best.score else [best]
        return self._best(self._score_peaks(track, frame, local, peaks, restarted=False))

    def _shift(self, track: TrackState, candidate: Candidate) -> Candidate:
        """The action *continue*: moves the box by δ = ψ(f, f*) (Eq. 1 and 2), and scores it again."""
        encoded, descriptors, context, score = candidate
        box = score.box.shifted(score.shift)
        context = context.after_shift(size_change(track.box, box))
        return Candidate(encoded, descriptors, context, self.engine.score_candidates(encoded, [(box, context)])[0])

    def _stop(self, track: TrackState, candidate: Candidate, update: bool) -> None:
        """The actions *stop & update* (Eq. 4 and 5) and *stop & ignore*: the candidate is the frame's result."""
        encoded, descriptors, context, score = candidate
        may_merge_updates = (
            score.confidence > TUNING.high_confidence
            and context.correlation > TUNING.merge_correlation
            and not track.frames_propagated
        )
        track.move(encoded, score, descriptors, context, update)
        if update:
            track.pending_updates += 1
            if track.pending_updates >= TUNING.merged_updates or not may_merge_updates:
                self.engine.update_appearance(encoded, track.box, score, track.pending_updates)
                track.pending_updates = 0

    def _restart(self, track: TrackState, frame: Frame, local: EncodedRegion, budget: RegionBudget) -> Candidate:
        """The action *restart* (Eq. 6). The candidates are peaks near the last box and in further search regions."""
        if local.search_region.cells < CELLS and not track.frames_lost:
            local = self._extract_features(frame, track.box, CELLS, budget)
        if track.search is None:
            target_descriptors = track.mean_descriptor, track.first_descriptor
            track.search = RestartSearch(track.box, frame, track.surroundings, target_descriptors)
        if self._confirmed and self._confirmed.frames_lost:  # A rejected find must not make the sweep begin again.
            self._confirmed.search = track.search
        planned = track.search.next_regions(frame, budget)
        regions = [local, *(self._extract_features(frame, box, cells, budget) for box, cells in planned)]

        min_score = min(TUNING.min_restart_score, max(region.peaks[0].score for region in regions))
        candidates: list[Candidate] = []
        for region in regions:
            if peaks := [peak for peak in region.peaks[: TUNING.restart_peaks] if peak.score >= min_score]:
                candidates += self._score_peaks(track, frame, region, peaks, restarted=True)
        plausible = [candidate for candidate in candidates if not is_other_object(candidate.context)]
        if box := _box_to_revisit([candidate for candidate in plausible if candidate.encoded is not local]):
            track.search.revisit(box.confined(frame.width, frame.height))
        return self._best(plausible or candidates)

    def _best(self, candidates: Sequence[Candidate]) -> Candidate:
        """The argmax of Eq. 6. A single candidate needs no run of the critic."""
        if len(candidates) == 1:
            return candidates[0]
        return candidates[self.engine.best_candidate([candidate.score for candidate in candidates])]

    def _extract_local_features(self, track: TrackState, frame: Frame, budget: RegionBudget) -> EncodedRegion:
        """Encodes the search region around the last box.

        A steady target is sought in a small region first, and in the full one only if it is not found as expected.
        A long-lost target gets the small region on every other frame, which leaves more for the rest of the image.
        """
        if track.is_steady() or (track.frames_lost > TUNING.long_lost_frames and track.frames_lost % 2):
            encoded = self._extract_features(frame, track.box, SMALL_CELLS, budget)
            if encoded.search_region.cells == CELLS or track.frames_lost or track.expects(encoded.peaks[0]):
                return encoded
        return self._extract_features(frame, track.box, CELLS, budget)

    def _extract_features(self, frame: Frame, box: Box, cells: int, budget: RegionBudget) -> EncodedRegion:
        """Runs the backbone on a search region around `box`. Every region of a frame is charged to `budget` here."""
        search_region = search_region_around(box, cells if fits_small_region(box) else CELLS)
        budget.charge(search_region)
        return self.engine.extract_features(frame, search_region, box)

    def _score_peaks(
        self, track: TrackState, frame: Frame, encoded: EncodedRegion, peaks: Sequence[Peak], restarted: bool
    ) -> list[Candidate]:
        """Makes a candidate of each peak. They are scored in one batch."""
        descriptors = [describe_box(frame, peak.box) for peak in peaks]
        contexts = [
            track.context_of(encoded, peak, described, restarted)
            for peak, described in zip(peaks, descriptors, strict=True)
        ]
        boxes = [(peak.box, context) for peak, context in zip(peaks, contexts, strict=True)]
        scores = self.engine.score_candidates(encoded, boxes)
        return [Candidate(encoded, *parts) for parts in zip(descriptors, contexts, scores, strict=True)]


def _box_to_revisit(candidates: Sequence[Candidate]) -> Box | None:
    """The strongest candidate's box, if it is promising but was seen only towards the edge of its search region."""
    best = max(candidates, key=lambda candidate: candidate.context.score, default=None)
    if best is None or best.context.score <= TUNING.revisit_score:
        return None
    is_off_centre = distance(best.score.box, best.encoded.search_region.region) > TUNING.revisit_distance
    return best.score.box if is_off_centre else None
