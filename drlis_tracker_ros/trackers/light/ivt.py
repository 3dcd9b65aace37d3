"""The incremental visual tracker (IVT) of Ross, Lim, Lin and Yang (2008), as section 4.1 adapts it to the flow."""

from __future__ import annotations

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from ...core.frame import Frame, Pixels
from ...core.geometry import Box
from .patches import PATCH_CENTRE, TARGET_SIDE, PatchPair, cut_patch
from .tuning import TUNING

Floats = NDArray[np.float32]

_STEPS = np.arange(TARGET_SIDE) - (TARGET_SIDE - 1) / 2
_GRID = (_STEPS + 1j * _STEPS[:, None]).ravel().astype(np.complex64)
"""The position of each of the target's pixels relative to its centre, as x + iy."""


class Subspace:
    """An incremental principal component analysis of row vectors, in which older rows count less."""

    def __init__(self, first: Floats) -> None:
        self.mean, self._count = first, 1.0
        self.basis, self.singular_values = np.zeros((0, len(first)), np.float32), np.zeros(0, np.float32)

    def add(self, rows: Floats, forgetting: float = TUNING.ivt_forgetting) -> None:
        """Takes one sequential Karhunen-Loève step. An extra row accounts for the shift of the mean."""
        old, new, mean = forgetting * self._count, len(rows), rows.mean(0)
        mean_shift = math.sqrt(old * new / (old + new)) * (mean - self.mean)
        stacked = np.vstack([forgetting * self.singular_values[:, None] * self.basis, rows - mean, mean_shift])
        _, singular_values, basis = np.linalg.svd(stacked, full_matrices=False)
        rank = min(TUNING.ivt_rank, int((singular_values > 1e-3).sum()))
        self.basis, self.singular_values = basis[:rank], singular_values[:rank]
        self.mean, self._count = (old * self.mean + new * mean) / (old + new), old + new

    def distances(self, rows: Floats) -> Floats:
        """Returns each row's squared distance from the subspace."""
        centred = rows - self.mean
        distances: Floats = np.square(centred).sum(1) - np.square(centred @ self.basis.T).sum(1)
        return distances


class IvtTracker:
    """Draws samples around the flow, and moves the box to those that lie nearest the target's subspace.

    A sample is two complex numbers: a move, and a warp whose length is the scale and whose angle is the rotation.
    The rotation only helps the match: the box stays upright.
    """

    def start(self, frame: Frame, box: Box) -> bool:
        self._rng, self._rotation = np.random.default_rng(0), 0.0
        self.subspace = Subspace(_sample_rows(cut_patch(frame, box), np.zeros(1), np.ones(1))[0])
        self._pending_rows: list[Floats] = []
        return True

    def predict(self, patches: PatchPair) -> Box | None:
        speed = abs(patches.flow)
        count = min(round(TUNING.ivt_samples + TUNING.ivt_samples_per_flow * speed), TUNING.ivt_max_samples)
        noise = self._rng.normal(size=(4, count))
        moves = patches.flow + (TUNING.ivt_spread + TUNING.ivt_spread_per_flow * speed) * (noise[0] + 1j * noise[1])
        log_warps = TUNING.ivt_scale_spread * noise[2] + 1j * (self._rotation + TUNING.ivt_rotation_spread * noise[3])
        rows = _sample_rows(patches.current, moves, np.exp(log_warps))
        best = np.argsort(self.subspace.distances(rows))[: TUNING.ivt_averaged_samples]
        self._pending_rows.append(rows[best[0]])
        if len(self._pending_rows) == TUNING.ivt_update_frames:
            self.subspace.add(np.array(self._pending_rows))
            self._pending_rows.clear()
        log_warp = complex(log_warps[best].mean())
        self._rotation = log_warp.imag
        return patches.moved_box(complex(moves[best].mean()), math.exp(log_warp.real))


def _sample_rows(patch: Pixels, moves: Pixels, warps: Pixels) -> Floats:
    """Returns each sample's pixels as a row. Rows have zero mean and unit length, so that lighting does not matter."""
    centres = (moves + PATCH_CENTRE * (1 + 1j)).astype(np.complex64)
    points = centres[:, None] + warps.astype(np.complex64)[:, None] * _GRID
    xy, source = points[..., None].view(np.float32), patch.astype(np.float32)
    rows = cv2.remap(source, xy, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]
    rows -= rows.mean(1, keepdims=True)
    return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-3), np.float32)
