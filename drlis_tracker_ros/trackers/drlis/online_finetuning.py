"""The engine of the tracker `online-psi`, which applies Eq. 5 while it tracks, as the paper does."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...core.frame import Frame
from ...core.geometry import Box
from .engine import Array, CandidateScore, EncodedRegion, Engine
from .shapes import HIDDEN, CandidateContext
from .tuning import TUNING

NO_WEIGHT_CHANGE = np.zeros((HIDDEN, 4), np.float32)


class FinetuningEngine(Engine):
    """An engine whose updates also step the last layer of ψ along the critic's gradient (Eq. 5).

    The change is kept apart from the trained weights, and is dropped when a new target is set.
    """

    _weight_change = NO_WEIGHT_CHANGE

    def set_target(self, frame: Frame, box: Box) -> None:
        self._weight_change = NO_WEIGHT_CHANGE
        super().set_target(frame, box)

    def score_candidates(
        self, encoded: EncodedRegion, candidates: Sequence[tuple[Box, CandidateContext]]
    ) -> list[CandidateScore]:
        scores = super().score_candidates(encoded, candidates)
        shifts = self.backend.to_numpy(self._shifts_and_gradient(scores)[0]).tolist()
        return [score._replace(shift=shift) for score, shift in zip(scores, shifts, strict=True)]

    def update_appearance(self, encoded: EncodedRegion, box: Box, score: CandidateScore, steps: int = 1) -> None:
        super().update_appearance(encoded, box, score, steps)
        gradient = self.backend.to_numpy(self._shifts_and_gradient([score])[1])
        self._weight_change = self._weight_change + steps * TUNING.finetuning_rate * gradient

    def _shifts_and_gradient(self, scores: Sequence[CandidateScore]) -> Sequence[Array]:
        return self.backend.run("finetune_shift", np.stack([score.state for score in scores]), self._weight_change)
