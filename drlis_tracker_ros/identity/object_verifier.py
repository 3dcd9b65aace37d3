"""The identity check for a target that is not a whole person, for which there is no detector."""

from __future__ import annotations

from ..core.frame import Frame
from ..core.geometry import Box
from .matching import clear_winner
from .tuning import TUNING
from .verifier import CheckResult, TargetVerifier


class ObjectVerifier(TargetVerifier):
    """Accepts or vetoes the box tracker's box by its embedding. It never moves or resizes the box."""

    is_person = False
    thresholds = TUNING.object_thresholds

    def _find(self, frame: Frame, proposal: Box | None, now: float) -> CheckResult:
        matches = [self._match_proposal(frame, proposal, now)] if proposal else []
        return CheckResult(clear_winner(matches), matches)

    def _survey(self, frame: Frame) -> list[Box]:
        return self._boxes_beside(frame, [(1, 0, 0, 0), (-1, 0, 0, 0), (0, 1, 0, 0), (0, -1, 0, 0)])
