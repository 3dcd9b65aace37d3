"""Carries the box through the light frames between two runs of the model."""

from __future__ import annotations

import math

from ...core.frame import Frame
from ...core.geometry import Box
from ..drlis.loop import DrlisTracker
from ..light.patches import MotionTracker, PatchPair, PatchVerifier
from .tuning import TUNING


class BoxPropagator:
    """Runs a light tracker, checks its box, continues the target's growth, and estimates how far the box drifts."""

    def __init__(self, box: Box) -> None:
        self.verifier: PatchVerifier | None = None
        """Checks boxes against the model's last one. Without it, no light tracker can run."""
        self._model_box, self._mean_correction = box, 0.0
        self._growth = 0.0
        """The running mean of the change in the logarithm of the target's size, per frame."""
        self._scale = 1.0
        """The factor by which each light frame grows the box."""

    def drift(self, run_length: int) -> float:
        """Estimates, on no particular scale, how far the box will have slipped after one more light frame.

        It adds how much the box's contents have changed to how much the model has recently had to correct the box.
        """
        assert self.verifier
        return self.verifier.appearance_change + TUNING.correction_weight * self._mean_correction * (run_length + 1)

    def observe_model(self, before: Box, box: Box, frames: int, reliable: bool) -> None:
        """Notes that the model has moved the box from `before` to `box`, this many frames after its last run."""
        self._mean_correction += TUNING.correction_rate * (1 - before.iou(box) - self._mean_correction)
        growth = math.log(box.size / self._model_box.size) / frames
        rate = 1 - math.exp(-frames / TUNING.growth_frames)
        self._growth = self._growth + rate * (growth - self._growth) if reliable else 0.0
        self._scale = math.exp(TUNING.growth_share * self._growth)
        self._model_box, self.verifier = box, None

    def set_template(self, frame: Frame, box: Box) -> None:
        """Takes the contents of `box` as what the coming light frames are checked against."""
        self.verifier = PatchVerifier(frame, box)

    def follow(self, tracker: MotionTracker, patches: PatchPair, model: DrlisTracker) -> tuple[Box, float] | None:
        """Runs a light tracker, and tells the model where its box is.

        Returns the box and the share of the confidence that it keeps, or None if there is no box that passes the check.
        """
        assert self.verifier
        box = tracker.predict(patches)
        if not (box and (confidence_share := self.verifier.verify(patches, box))):
            return None
        box = box.scaled(self._scale).confined(patches.frame.width, patches.frame.height)
        model.propagate(box, self._scale)
        return box, confidence_share
