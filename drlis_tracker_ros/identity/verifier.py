"""The part of the identity check that is the same for a person and for any other target."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from ..core.frame import Frame
from ..core.geometry import Box, Shift
from .matching import Match, share_covered
from .motion import MotionPrior
from .networks import EmbeddedCrop, IdentityNetworks
from .probation import Probation
from .target_model import TargetModel
from .tuning import TUNING, Thresholds


class CheckResult(NamedTuple):
    """What one check has found in a frame."""

    target: Match | None
    matches: Sequence[Match]
    """All boxes that were scored."""
    is_clear: bool = True
    """Whether the target's box shows the target alone, so that it may be learned."""
    has_neighbour: bool = False


class TargetVerifier(ABC):
    """Decides in one frame which box, if any, holds the target, and learns from the frames that leave no doubt.

    Times are seconds of a `FrameClock`. If `motion` has last seen the target before the time 0, it starts as lost.
    """

    is_person: ClassVar[bool]
    thresholds: ClassVar[Thresholds]

    def __init__(self, networks: IdentityNetworks, model: TargetModel, motion: MotionPrior) -> None:
        self.networks, self.model, self.motion = networks, model, motion
        self.lost = motion.seen_at < 0
        self.identity_confidence = float(not self.lost)
        self.detected = False
        """Whether the last check found the target with the person detector."""
        self._at_risk = True
        """Whether someone was near the target at the last check, or its score was low."""
        self._surveyed_at = self._company_at = -math.inf
        """When the surroundings were last learned, and when two people were last seen together."""
        self.framing: Shift = (0.0, 0.0, 0.0, 0.0)
        """The shift that makes a detection fit the way in which the user has framed the target."""
        self.probation: Probation | None = None
        """It is set while whoever was found after a long absence has yet to prove to be the target."""
        self._usual_score = TUNING.first_usual_score
        """The running mean of the target's scores in clear views."""

    @abstractmethod
    def _find(self, frame: Frame, proposal: Box | None, now: float) -> CheckResult: ...

    @abstractmethod
    def _survey(self, frame: Frame) -> list[Box]:
        """Returns boxes around the target that hold something else, and could later be taken for it."""

    def interval(self, now: float) -> float:
        """The seconds from the last check to the next, unless the box tracker gives a reason for an earlier one."""
        return TUNING.short_interval if self.lost or self._at_risk else TUNING.long_interval

    def wants_proposal(self, now: float) -> bool:
        """Whether the box tracker should search this frame for a lost target. It need not if a detector does."""
        return True

    def check(self, frame: Frame, proposal: Box | None, now: float) -> Box | None:
        """Returns the target's box, or None if it is lost. `proposal` is the box tracker's box, if it has one."""
        was_long_gone = self.lost and now - self.motion.seen_at > TUNING.absence_seconds
        if self.probation and was_long_gone:
            self.model, self.probation = self.probation.model, None
        target, matches, is_clear, has_neighbour = self._find(frame, proposal, now)
        was_lost, self.lost = self.lost, target is None
        excess = target.excess if target else min(max([-1.0, *(match.excess for match in matches)]), 0.0)
        self.identity_confidence = 1 / (1 + math.exp(-TUNING.confidence_slope * excess))
        if not target:
            self.motion.reject()
            return None
        if was_long_gone:
            self.probation = Probation(self.model, self.motion, self._usual_score)
        self._judge(target, is_clear)
        box, self.detected = target.box, target.detected
        if target.detected:
            box = box.shifted(self.framing)
        if target.detected and proposal and not was_lost and proposal.iou(box) > TUNING.blend_iou:
            box = Box(*(old + TUNING.blend * (new - old) for old, new in zip(proposal, box, strict=True)))
        self.motion.confirm(box, now)
        self._at_risk = has_neighbour or target.score < self.thresholds.find
        if target.excess > TUNING.learning_margin and not was_lost:
            self.learn(frame, target.appearance if is_clear else None, matches, now)
        return None if self.lost else box

    def _judge(self, target: Match, is_clear: bool) -> None:
        """Limits the confidence during a probation, and otherwise notes how well the target usually scores."""
        if self.probation and not self.probation.is_passed_with(target.appearance):
            self.identity_confidence = min(self.identity_confidence, TUNING.probation_confidence)
            return
        self.probation = None
        if is_clear:
            self._usual_score += TUNING.usual_score_rate * (min(target.score, 1.0) - self._usual_score)

    def learn(self, frame: Frame, view: EmbeddedCrop | None, matches: Sequence[Match], now: float) -> None:
        """Learns a `view` of the target, and that whatever lies beside its confirmed box is not the target."""
        others = [match.appearance for match in matches if self._is_elsewhere(match.box)]
        if now - self._surveyed_at > min(TUNING.survey_interval, TUNING.first_survey_interval + now / 3):
            self._surveyed_at = now
            others += [self.networks.describe(frame, box) for box in self._survey(frame)]
        if self.probation and any(map(self.probation.prefers, others)):
            self.model, self.motion, self.lost = self.probation.model, self.probation.motion, True
            self.probation, self.identity_confidence = None, 0.0
        elif view or others:
            self.model.learn(view, others)

    def _boxes_beside(self, frame: Frame, shifts: Sequence[Shift]) -> list[Box]:
        """The target's box after each shift, if half of it is still in the frame. A box tracker drifts to these."""
        return [box for box in map(self.motion.box.shifted, shifts) if share_covered(box, Box(0, 0, *frame.size)) > 0.5]

    def _is_elsewhere(self, box: Box) -> bool:
        return share_covered(box, self.motion.box) < TUNING.negative_overlap

    def _match_proposal(self, frame: Frame, box: Box, now: float) -> Match:
        """Scores the box tracker's box."""
        appearance = self.networks.describe(frame, box)
        return Match(box, appearance, self.model.score(appearance), self._needed(self.motion.of(box, now), now), False)

    def _needed(self, prior: float, now: float) -> float:
        """The score that a box needs. The worse its place fits the target's, the better it must look."""
        limits, unseen = self.thresholds, now - self.motion.seen_at
        elsewhere = limits.find + limits.jump * math.exp(-unseen / TUNING.jump_seconds)
        long_search = limits.long_search / (1 if now - self._company_at < TUNING.company_seconds else 2)
        elsewhere += long_search * (1 - math.exp(-self._searched(now) / TUNING.long_search_seconds))
        return elsewhere - (elsewhere - limits.keep + self._allowance) * prior

    def _searched(self, now: float) -> float:
        """The seconds since the target was seen. The search for a saved target begins at the time 0."""
        return min(now - self.motion.seen_at, now)

    @property
    def _allowance(self) -> float:
        """How much less a box in the expected place needs while the model has few views, and so underrates new ones."""
        youth = max(1 - self.model.learned_views / TUNING.mature_views, 0.0)
        return TUNING.first_allowance * self.thresholds.keep * youth
