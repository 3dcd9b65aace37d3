"""Horn and Schunck's optical flow (1981), on a patch."""

from __future__ import annotations

import cv2
import numpy as np
from numpy.typing import NDArray

from ..frame import Pixels

ITERATIONS = 3
SMOOTHNESS = 0.1
"""α², as a share of the mean squared gradient, so that contrast does not matter."""
SIDE = 16
INNER = np.s_[3:-3, 3:-3]


def horn_schunck(before: Pixels, after: Pixels) -> tuple[NDArray[np.complex64], NDArray[np.float32]]:
    """The flow u + iv between two float images, and the squared gradient, which says where it can be trusted."""
    both = before + after
    gradients = cv2.merge([cv2.Sobel(both, -1, dx, 1 - dx, scale=1 / 16) for dx in (1, 0)]).view(np.complex64)[..., 0]
    conjugate, change = gradients.conj(), after - before
    strength = (gradients * conjugate).real
    gain = gradients / (strength + (SMOOTHNESS * cv2.mean(strength)[0] + 1e-3))
    flow = gain * -change
    for _ in range(ITERATIONS):
        flow = cv2.blur(flow[..., None].view(np.float32), (5, 5)).view(np.complex64)[..., 0]
        flow -= gain * ((conjugate * flow).real + change)
    return flow, strength


def mean_flow(before: Pixels, after: Pixels) -> complex:
    """Over the middle of two grey patches, in their pixels. It is good for moves of up to a tenth of their side."""
    small = (cv2.resize(patch, (SIDE, SIDE))[INNER].astype(np.float32) for patch in (before, after))
    flow, strength = horn_schunck(*small)
    return complex(np.vdot(strength, flow)) / (cv2.sumElems(strength)[0] + 1e-3) * len(after) / SIDE
