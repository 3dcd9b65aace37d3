"""The identity check for a person. It chooses among the people whom the detector finds."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence

from ..core.frame import Frame
from ..core.geometry import Box
from .matching import Match, clear_winner, share_covered
from .motion import MotionPrior
from .networks import IdentityNetworks
from .regions import DetectorView, local_view, sweep_view, wide_view
from .target_model import TargetModel
from .tuning import TUNING
from .verifier import CheckResult, TargetVerifier


class PersonVerifier(TargetVerifier):
    """Corrects the box tracker's box with detections, and searches for a lost person with the detector."""

    is_person = True
    thresholds = TUNING.person_thresholds

    def __init__(self, networks: IdentityNetworks, model: TargetModel, motion: MotionPrior) -> None:
        super().__init__(networks, model, motion)
        self._detected_at = self._proposed_at = motion.seen_at
        self._crowded_at = self._overlapped_at = -TUNING.alone_seconds
        """When someone was last near the target's place, and when someone last overlapped the target."""
        self._unconfirmed: Box | None = None
        """A person who passed one check as the lost target, and must pass the next one too."""
        self._searches, self._sweeps = itertools.count(), itertools.count()

    def interval(self, now: float) -> float:
        if self._unconfirmed:
            return 0.0
        return TUNING.long_interval if self._is_long_search(now) else super().interval(now)

    def wants_proposal(self, now: float) -> bool:
        """The box tracker helps at first with a person whom the detector had missed, and else only now and then."""
        is_needed = self._unconfirmed or not (self.detected or self._is_long_search(now))
        if not is_needed and now - self._proposed_at < TUNING.proposal_interval:
            return False
        self._proposed_at = now
        return True

    def _is_long_search(self, now: float) -> bool:
        return self.lost and self._searched(now) > TUNING.wide_search_seconds

    def _find(self, frame: Frame, proposal: Box | None, now: float) -> CheckResult:
        near = self._view_near_target(frame, proposal, now)
        view = near or sweep_view(frame, next(self._sweeps))
        people = [box for box, _ in self.networks.detect(frame, view, TUNING.min_detection)]
        surroundings = (proposal if proposal and not self.lost else self.motion.expected(now)).scaled(TUNING.near_ratio)
        if sum(surroundings.iou(box) > 0 for box in people) > 1:
            self._crowded_at = now
        if any(not box.iou(people[0]) for box in people):
            self._company_at = now
        matches = self._match_people(frame, people, not near, proposal, now)
        if proposal and not any(one.excess > 0 and one.box.iou(proposal) > TUNING.same_person_iou for one in matches):
            matches += self._match_own_box(frame, proposal, matches, now)
        target = self._once_confirmed(clear_winner(matches))
        if not target:
            return CheckResult(None, matches)
        self._detected_at = now if target.detected else self._detected_at
        others = [box for box in people if box is not target.box]
        if any(share_covered(target.box, box) > TUNING.max_learned_overlap for box in others):
            self._overlapped_at = now
        has_neighbour = any(map(target.box.scaled(TUNING.near_ratio).iou, others))
        return CheckResult(target, matches, self._is_clear(target, now), has_neighbour)

    def _is_clear(self, target: Match, now: float) -> bool:
        """Whether the box shows the whole target and nobody else. Without a detection, it takes a high score."""
        return (
            (target.detected or target.score > self.thresholds.find)
            and target.box.height < TUNING.max_aspect * target.box.width
            and now - self._overlapped_at > TUNING.clear_seconds
        )

    def _match_people(
        self, frame: Frame, people: Sequence[Box], is_sweep: bool, proposal: Box | None, now: float
    ) -> list[Match]:
        """Scores the nearest few people, or in a sweep the clearest. A plain target leaves only those who touch it."""
        if unconfirmed := self._unconfirmed:
            people = sorted(people, key=lambda box: -box.iou(unconfirmed))
        elif not is_sweep:
            people = sorted(people, key=lambda box: -self.motion.of(box, now))
        matches: list[Match] = []
        for box in people:
            is_plain = matches and not self.lost and matches[0].score > self.thresholds.find
            if len(matches) == TUNING.max_candidates or (is_plain and not box.iou(matches[0].box)):
                continue
            appearance, prior = self.networks.describe(frame, box), self.motion.of(box, now)
            if proposal and box.iou(proposal) > TUNING.same_person_iou:  # The box tracker may have the size wrong.
                prior = max(prior, self.motion.of(Box.around(*box.centre, *proposal[2:]), now))
            needed = self._needed(prior, now) - self._alone_allowance(now) * prior
            matches.append(Match(box, appearance, self.model.score(appearance), needed, True))
        return matches

    def _match_own_box(self, frame: Frame, proposal: Box, detections: Sequence[Match], now: float) -> list[Match]:
        """Scores the box tracker's box, and returns the match that it adds to the `detections`, if any.

        A box that looks like no person may have stuck to the background. It does not compete with a person who passes,
        and does not outlast a crossing after which the target was not detected again.
        """
        own, undetected = self._match_proposal(frame, proposal, now), now - self._detected_at
        penalty = TUNING.undetected_penalty * min(undetected / TUNING.undetected_seconds, 1.0)
        own = own._replace(needed=min(own.needed + penalty, max(own.needed, self.thresholds.find)))
        same = [one for one in detections if one.box.iou(proposal) > TUNING.same_box_iou]
        if same and own.excess > 0 and not self.lost and self._crowded_at < now:
            return [same[0]._replace(score=own.score, needed=own.needed)]  # The model has yet to learn this framing.
        was_crossed = self._overlapped_at >= self._detected_at and undetected > TUNING.crossed_seconds
        is_in_doubt = was_crossed or any(one.excess > 0 for one in detections)
        return [own] if not is_in_doubt or self.networks.looks_like_a_person(own.appearance) else []

    def _alone_allowance(self, now: float) -> float:
        """How much less a box needs when nobody is near. A low score then comes from a change of light or pose."""
        return TUNING.alone_allowance * (1 - math.exp((self._crowded_at - now) / TUNING.alone_seconds))

    def _once_confirmed(self, match: Match | None) -> Match | None:
        """Holds back a lost target's match until it has passed two checks in a row, unless it is certain."""
        unconfirmed, self._unconfirmed = self._unconfirmed, None
        if not (match and self.lost) or match.score > TUNING.certain_score:
            return match
        if unconfirmed and unconfirmed.iou(match.box) > TUNING.same_person_iou:
            return match
        self._unconfirmed = match.box
        return None

    def _view_near_target(self, frame: Frame, proposal: Box | None, now: float) -> DetectorView | None:
        """The search widens with the time since the target was seen, until every other check sweeps, and gets None."""
        expected, unseen = self.motion.expected(now), now - self.motion.seen_at
        if not self.lost:
            return local_view(frame, proposal or expected)
        if self._unconfirmed or unseen < TUNING.local_search_seconds:
            return local_view(frame, self._unconfirmed or expected)
        if unseen < TUNING.wide_search_seconds or not next(self._searches) % 2:
            return wide_view(frame, expected)
        return None

    def _survey(self, frame: Frame) -> list[Box]:
        detections = self.networks.detect(frame, wide_view(frame, self.motion.box), TUNING.min_detection)
        people = [person.box for person in detections if self._is_elsewhere(person.box)]
        return people[: TUNING.max_candidates] + self._boxes_beside(frame, [(1, 0, 0, 0), (-1, 0, 0, 0)])
