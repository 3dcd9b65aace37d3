"""The test that someone must pass, after a long absence of the target, before a robot may drive after them."""

from __future__ import annotations

from collections import deque
from copy import copy
from statistics import fmean

from .motion import MotionPrior
from .networks import EmbeddedCrop
from .target_model import TargetModel
from .tuning import TUNING


class Probation:
    """Judges whoever was found by the model as it stood before the absence.

    The working model learns the newcomer within a second, and would then vouch for a stranger too.
    """

    def __init__(self, model: TargetModel, motion: MotionPrior, usual_score: float) -> None:
        self.model, self.motion = copy(model), copy(motion)
        """What was known before the find, to return to if that was wrong."""
        self._needed = TUNING.probation_share * usual_score
        self._scores: deque[float] = deque(maxlen=TUNING.probation_checks[1])

    def is_passed_with(self, view: EmbeddedCrop) -> bool:
        """Adds one view, and says whether the last few score nearly as well as the target used to."""
        self._scores.append(self.model.score(view))
        return len(self._scores) >= TUNING.probation_checks[0] and fmean(self._scores) > self._needed

    def prefers(self, other: EmbeddedCrop) -> bool:
        """Whether someone else would pass, and looks clearly more like the target than the one who was found."""
        return self.model.score(other) > max(self._needed, fmean(self._scores) + TUNING.margin)
