"""Section 4.1: the incremental visual tracker of Ross, Lim, Lin and Yang (2008), with samples that the flow places."""

from __future__ import annotations

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from ..frame import Frame, Pixels
from ..geometry import Box
from .glance import MIDDLE, TARGET, Glance, patch_of

RANK = 16
BLOCK = 5
FORGETTING = 0.95
SPREAD, SPREAD_PER_FLOW = 0.3, 0.4
"""Of the samples' positions, in the patch's pixels."""
SAMPLES, SAMPLES_PER_FLOW, MAX_SAMPLES = 40, 40, 300
SCALE_SPREAD, TURN_SPREAD = 0.008, 0.02
BEST = 4
"""Samples that are averaged."""

Floats = NDArray[np.float32]

_steps = np.arange(TARGET) - (TARGET - 1) / 2
GRID = (_steps + 1j * _steps[:, None]).ravel().astype(np.complex64)


class Subspace:
    """The mean and the main directions of all rows so far, with older ones counting less."""

    def __init__(self, first: Floats) -> None:
        self.mean, self._count = first, 1.0
        self.basis, self.strengths = np.zeros((0, len(first)), np.float32), np.zeros(0, np.float32)

    def add(self, rows: Floats, forgetting: float = FORGETTING) -> None:
        """The sequential Karhunen-Loève step, with one more row for the move of the mean."""
        old, new, mean = forgetting * self._count, len(rows), rows.mean(0)
        moved = math.sqrt(old * new / (old + new)) * (mean - self.mean)
        stacked = np.vstack([forgetting * self.strengths[:, None] * self.basis, rows - mean, moved])
        _, strengths, basis = np.linalg.svd(stacked, full_matrices=False)
        rank = min(RANK, int((strengths > 1e-3).sum()))
        self.basis, self.strengths = basis[:rank], strengths[:rank]
        self.mean, self._count = (old * self.mean + new * mean) / (old + new), old + new

    def distances(self, rows: Floats) -> Floats:
        """Squared, from the subspace."""
        centred = rows - self.mean
        distances: Floats = np.square(centred).sum(1) - np.square(centred @ self.basis.T).sum(1)
        return distances


class Ivt:
    """A sample is a move and a warp, whose length is its scale and whose angle is its turn. The box stays upright."""

    def start(self, frame: Frame, box: Box) -> bool:
        self._rng, self._turn = np.random.default_rng(0), 0.0
        self.subspace = Subspace(_cut(patch_of(frame, box), np.zeros(1), np.ones(1))[0])
        self._recent: list[Floats] = []
        return True

    def follow(self, glance: Glance) -> Box | None:
        speed = abs(glance.flow)
        noise = self._rng.normal(size=(4, min(round(SAMPLES + SAMPLES_PER_FLOW * speed), MAX_SAMPLES)))
        moves = glance.flow + (SPREAD + SPREAD_PER_FLOW * speed) * (noise[0] + 1j * noise[1])
        warps = SCALE_SPREAD * noise[2] + 1j * (self._turn + TURN_SPREAD * noise[3])
        rows = _cut(glance.patch, moves, np.exp(warps))
        best = np.argsort(self.subspace.distances(rows))[:BEST]
        self._recent.append(rows[best[0]])
        if len(self._recent) == BLOCK:
            self.subspace.add(np.array(self._recent))
            self._recent.clear()
        warp = complex(warps[best].mean())
        self._turn = warp.imag
        return glance.moved(complex(moves[best].mean()), math.exp(warp.real))


def _cut(patch: Pixels, moves: Pixels, warps: Pixels) -> Floats:
    """One row a sample, of zero mean and unit length, so that light does not matter."""
    points = (moves + MIDDLE * (1 + 1j)).astype(np.complex64)[:, None] + warps.astype(np.complex64)[:, None] * GRID
    places, source = points[..., None].view(np.float32), patch.astype(np.float32)
    rows = cv2.remap(source, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]
    rows -= rows.mean(1, keepdims=True)
    return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-3), np.float32)
