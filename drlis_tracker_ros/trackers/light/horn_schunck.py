"""Horn and Schunck's optical flow (1981) between two small patches. A flow vector is the complex number u + iv."""

from __future__ import annotations

import cv2
import numpy as np
from numpy.typing import NDArray

from ...core.frame import Pixels
from .tuning import TUNING

_SHRUNK_SIZE = (TUNING.flow_side, TUNING.flow_side)
_INSIDE_MARGIN = (slice(TUNING.flow_margin, -TUNING.flow_margin),) * 2


def horn_schunck(before: Pixels, after: Pixels) -> tuple[NDArray[np.complex64], NDArray[np.float32]]:
    """Returns the flow between two float images, and the squared gradient, which is high where the flow is reliable."""
    both = before + after
    gradients = cv2.merge([cv2.Sobel(both, -1, dx, 1 - dx, scale=1 / 16) for dx in (1, 0)]).view(np.complex64)[..., 0]
    conjugate, change = gradients.conj(), after - before
    squared_gradient = (gradients * conjugate).real
    gain = gradients / (squared_gradient + (TUNING.flow_smoothness * cv2.mean(squared_gradient)[0] + 1e-3))
    flow = gain * -change
    for _ in range(TUNING.flow_iterations):
        flow = cv2.blur(flow[..., None].view(np.float32), (5, 5)).view(np.complex64)[..., 0]
        flow -= gain * ((conjugate * flow).real + change)
    return flow, squared_gradient


def mean_flow(before: Pixels, after: Pixels) -> complex:
    """Returns the mean flow over the middle of two grey patches, in their pixels, weighted by the squared gradient.

    It is accurate for moves of up to a tenth of the patches' side.
    """
    shrunk = (cv2.resize(patch, _SHRUNK_SIZE)[_INSIDE_MARGIN].astype(np.float32) for patch in (before, after))
    flow, weights = horn_schunck(*shrunk)
    return complex(np.vdot(weights, flow)) / (cv2.sumElems(weights)[0] + 1e-3) * len(after) / TUNING.flow_side
