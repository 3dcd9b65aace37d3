"""OpenCV's trackers behind this package's `Tracker` interface, as baselines. The user downloads their weights."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import cv2

from ..core.errors import NO_TARGET, InputError
from ..core.frame import Frame, Pixels, as_frame
from ..core.geometry import Box, checked_box
from ..core.tracker import Estimate

OPENCV_CLASSES = {"nano": "TrackerNano", "vit": "TrackerVit", "csrt": "TrackerCSRT"}
WEIGHT_FILES = {
    "nano": {"backbone": "nanotrack_backbone_sim.onnx", "neckhead": "nanotrack_head_sim.onnx"},
    "vit": {"net": "object_tracking_vittrack_2023sep.onnx"},
    "csrt": {},
}
"""The files that each tracker needs, by the name of the OpenCV parameter that takes the file's path."""
MIN_CONFIRMED_IOU = 0.5


class OpenCvTracker:
    """One of OpenCV's trackers. Its files are in the folder `weights`, or else in the one that DRLIS_PEERS names."""

    device = "cpu"

    def __init__(self, name: str, threads: int, weights: str | Path | None) -> None:
        self.name = name
        self._create = _factory(name, Path(weights or os.environ.get("DRLIS_PEERS", ".")).expanduser())
        self._box: Box | None = None
        self._tracker = self._create()
        cv2.setNumThreads(threads)

    def init(self, image: Pixels | Frame, box: Iterable[float]) -> Estimate:
        frame = as_frame(image)
        self._box = checked_box(box, frame.width, frame.height)
        self._tracker = self._create()
        self._tracker.init(frame.bgr(), [round(value) for value in self._box])
        return Estimate(self._box, False, 1.0, self.name)

    def update(self, image: Pixels | Frame) -> Estimate:
        if self._box is None:
            raise InputError(NO_TARGET)
        try:
            found, box = self._tracker.update(as_frame(image).bgr())
        except cv2.error:  # OpenCV's trackers raise this when the box has left the image
            return Estimate(self._box, True, 0.0, self.name)
        if found := found and min(box[2:]) > 0:
            self._box = Box(*map(float, box))
        score = self._tracker.getTrackingScore() if WEIGHT_FILES[self.name] else float(found)
        return Estimate(self._box, not found, min(max(score, 0.0), 1.0), self.name)

    def confirm(self, frame: Frame, box: Box) -> None:
        """Starts again on `box` if the tracker is elsewhere, since OpenCV has no other way to move it."""
        if not self._box or self._box.iou(box) < MIN_CONFIRMED_IOU:
            self.init(frame, box)

    def reject(self) -> None:
        """Does nothing, since OpenCV's trackers cannot search."""


def _factory(name: str, folder: Path) -> Callable[[], Any]:
    """Returns a function that creates the OpenCV tracker, or raises an `InputError` that says what is missing."""
    class_name = OPENCV_CLASSES[name]
    if not hasattr(cv2, f"{class_name}_create"):
        needs = "opencv-contrib-python-headless" if name == "csrt" else "OpenCV 4.9 or later"
        raise InputError(f"{name} needs {needs}: OpenCV {cv2.__version__} as installed has no {class_name}")
    parameters = getattr(cv2, f"{class_name}_Params")()
    for field, file in WEIGHT_FILES[name].items():
        if not (folder / file).is_file():
            raise InputError(f"{name} needs {file}, which is not in {folder}; name its folder in DRLIS_PEERS")
        setattr(parameters, field, str(folder / file))
    return partial(getattr(cv2, f"{class_name}_create"), parameters)
