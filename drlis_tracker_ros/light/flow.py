"""The trackers that only move the box with the pixels."""

from __future__ import annotations

import cv2
import numpy as np

from ..frame import Frame
from ..geometry import Box
from .glance import MIDDLE, Glance

WINDOW = (13, 13)
STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.03)


class Predictive:
    """Section 4.3: the box moves by the mean flow."""

    def start(self, frame: Frame, box: Box) -> bool:
        return True

    def follow(self, glance: Glance) -> Box | None:
        return glance.moved(glance.flow)


class LucasKanade(Predictive):
    """The same, by the flow of one window on the target, over two scales. It reaches further and drifts less."""

    def follow(self, glance: Glance) -> Box | None:
        was = np.array([[MIDDLE + glance.offset.real, MIDDLE + glance.offset.imag]], np.float32)
        guess, flags = np.array([[MIDDLE, MIDDLE]], np.float32), cv2.OPTFLOW_USE_INITIAL_FLOW
        now, found, _ = cv2.calcOpticalFlowPyrLK(
            glance.before, glance.patch, was, guess, winSize=WINDOW, maxLevel=1, criteria=STOP, flags=flags
        )
        x, y = now.ravel().tolist()
        return glance.moved(complex(x - MIDDLE, y - MIDDLE)) if found.item() else None
