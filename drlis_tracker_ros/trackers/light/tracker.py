"""The light trackers by name, and the `Tracker` that runs one of them without DRL-IS."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from copy import copy

from ...core.errors import NO_TARGET, InputError
from ...core.frame import Frame, Pixels, as_frame
from ...core.geometry import Box, checked_box
from ...core.tracker import Estimate
from .flow import LucasKanadeTracker, MeanFlowTracker
from .haar import HaarTracker, cascade_file
from .ivt import IvtTracker
from .patches import MotionTracker, PatchVerifier

MOTION_TRACKERS: dict[str, Callable[[], MotionTracker]] = {
    "lk": LucasKanadeTracker,
    "flow": MeanFlowTracker,
    "ivt": IvtTracker,
    "haar": HaarTracker,
}


def available_names() -> list[str]:
    """Returns the names of the light trackers that the installed OpenCV can run."""
    return [name for name in MOTION_TRACKERS if name != "haar" or cascade_file()]


class LightTracker:
    """Runs one light tracker alone. It cannot search: while its check fails, the target is lost and the box stays."""

    device = "cpu"

    def __init__(self, name: str) -> None:
        self.name = name
        self._motion_tracker = MOTION_TRACKERS[name]()
        self._verifier: PatchVerifier | None = None
        self._confirmed: tuple[Box, tuple[int, int], PatchVerifier | None]

    def init(self, image: Pixels | Frame, box: Iterable[float]) -> Estimate:
        frame = as_frame(image)
        self._box, self._image_size = checked_box(box, frame.width, frame.height), (frame.width, frame.height)
        self._motion_tracker.start(frame, self._box)
        self._verifier = PatchVerifier(frame, self._box)
        self._confirmed, self._lost = (self._box, frame.size, copy(self._verifier)), False
        return Estimate(self._box, False, 1.0, self.name)

    def update(self, image: Pixels | Frame) -> Estimate:
        frame = as_frame(image)
        if self._verifier is None:
            raise InputError(NO_TARGET)
        if (size := (frame.width, frame.height)) != self._image_size:
            self._box, self._image_size = self._box.rescaled(self._image_size, size), size
            self._verifier = PatchVerifier(frame, self._box)
        patches = self._verifier.patches(frame, self._box)
        box = self._motion_tracker.predict(patches)
        confidence = self._verifier.verify(patches, box) if box else 0.0
        if box and confidence:
            self._box = box
            self._verifier.update_template()
        self._lost = not confidence
        return Estimate(self._box, self._lost, confidence, self.name)

    def confirm(self, frame: Frame, box: Box) -> None:
        if self._lost or box != self._box:
            self._box, self._image_size, self._lost = box, frame.size, False
            self._verifier = PatchVerifier(frame, box)
        self._confirmed = box, frame.size, copy(self._verifier)

    def reject(self) -> None:
        """Returns to the last confirmed box and its template, and waits there for the target."""
        self._box, self._image_size, verifier = self._confirmed
        self._verifier, self._lost = copy(verifier), True
