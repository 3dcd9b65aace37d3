"""The light trackers that move the box by the optical flow, and keep no model of the target."""

from __future__ import annotations

import cv2
import numpy as np

from ...core.frame import Frame
from ...core.geometry import Box
from .patches import PATCH_CENTRE, PatchPair
from .tuning import TUNING

_LK_WINDOW = (TUNING.lk_window, TUNING.lk_window)
_LK_CRITERIA = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, TUNING.lk_iterations, TUNING.lk_min_step)


class MeanFlowTracker:
    """The predictive tracker of section 4.3, which moves the box by the mean Horn-Schunck flow."""

    def start(self, frame: Frame, box: Box) -> bool:
        return True

    def predict(self, patches: PatchPair) -> Box | None:
        return patches.moved_box(patches.flow)


class LucasKanadeTracker:
    """Moves the box by the Lucas-Kanade flow of one window on the target, over two scales.

    It follows faster motion than `MeanFlowTracker` does, and drifts less.
    """

    def start(self, frame: Frame, box: Box) -> bool:
        return True

    def predict(self, patches: PatchPair) -> Box | None:
        start = np.array([[PATCH_CENTRE + patches.offset.real, PATCH_CENTRE + patches.offset.imag]], np.float32)
        guess = np.array([[PATCH_CENTRE, PATCH_CENTRE]], np.float32)
        end, found, _ = cv2.calcOpticalFlowPyrLK(
            patches.previous,
            patches.current,
            start,
            guess,
            winSize=_LK_WINDOW,
            maxLevel=1,
            criteria=_LK_CRITERIA,
            flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        )
        x, y = end.ravel().tolist()
        return patches.moved_box(complex(x - PATCH_CENTRE, y - PATCH_CENTRE)) if found.item() else None
