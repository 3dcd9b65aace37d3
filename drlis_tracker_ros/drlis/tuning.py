"""Eq. 5 at run time, as the paper has it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..frame import Frame
from ..geometry import Box
from .engine import Array, Engine, Verdict, View
from .shapes import HIDDEN, Cues

MU = 1e-3
"""μ of Eq. 5."""
UNTUNED = np.zeros((HIDDEN, 4), np.float32)


class TuningEngine(Engine):
    """Each update also steps the last layer of ψ along the critic's gradient, for this target alone."""

    _change = UNTUNED

    def start(self, frame: Frame, box: Box) -> None:
        self._change = UNTUNED
        super().start(frame, box)

    def judge(self, view: View, candidates: Sequence[tuple[Box, Cues]]) -> list[Verdict]:
        verdicts = super().judge(view, candidates)
        shifts = self.backend.to_numpy(self._tune(verdicts)[0]).tolist()
        return [verdict._replace(shift=shift) for verdict, shift in zip(verdicts, shifts, strict=True)]

    def learn(self, view: View, box: Box, verdict: Verdict, steps: int = 1) -> None:
        super().learn(view, box, verdict, steps)
        self._change = self._change + steps * MU * self.backend.to_numpy(self._tune([verdict])[1])

    def _tune(self, verdicts: Sequence[Verdict]) -> Sequence[Array]:
        return self.backend.run("tune", np.stack([verdict.state for verdict in verdicts]), self._change)
