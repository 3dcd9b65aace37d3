"""The face tracker of section 4.2, which runs Viola and Jones's detector around the last box."""

from __future__ import annotations

import math
from pathlib import Path

import cv2

from ...core.errors import InputError
from ...core.frame import Frame
from ...core.geometry import Box, Shift
from .patches import PatchPair
from .tuning import TUNING

CASCADE = "haarcascade_frontalface_alt2.xml"
DEBIAN_CASCADES = "/usr/share/opencv4/haarcascades"


def cascade_file() -> Path | None:
    """Returns the detector's file, or None if the installed OpenCV lacks the detector or the file."""
    path = Path(cv2.data.haarcascades if hasattr(cv2, "data") else DEBIAN_CASCADES, CASCADE)
    return path if hasattr(cv2, "CascadeClassifier") and path.is_file() else None


class HaarTracker:
    """Moves the box to the nearest detected face. It suits only a target that the detector takes for a face."""

    def __init__(self) -> None:
        if not (path := cascade_file()):
            raise InputError(
                f"haar needs a face detector that OpenCV {cv2.__version__} as installed lacks. With pip, install "
                "opencv-contrib-python-headless in place of opencv-python-headless; with apt, install opencv-data"
            )
        self._cascade = cv2.CascadeClassifier(str(path))  # type: ignore[attr-defined]

    def start(self, frame: Frame, box: Box) -> bool:
        self._region_faces, square = TUNING.haar_region, Box.around(*box.centre, box.size, box.size)
        found = self._nearest_face(frame, square)
        face = found if found and found.iou(square) > TUNING.haar_min_first_iou else square
        # A user frames a face differently from the detector, so later detections are corrected by this difference.
        self._face_to_box: Shift = face.shift_to(box)
        self._box_to_face: Shift = box.shift_to(face)
        return face is found

    def predict(self, patches: PatchPair) -> Box | None:
        frame = patches.frame
        face = self._nearest_face(frame, patches.box.shifted(self._box_to_face))
        self._region_faces = TUNING.haar_region if face else TUNING.haar_region_after_miss
        return face and face.shifted(self._face_to_box).confined(frame.width, frame.height)

    def _nearest_face(self, frame: Frame, last: Box) -> Box | None:
        side, scale = self._region_faces * last.size, last.size / TUNING.haar_face_side
        region = Box.around(*last.centre, side, side)
        grey = cv2.cvtColor(frame.crop(region, self._region_faces * TUNING.haar_face_side), cv2.COLOR_BGR2GRAY)
        found = self._cascade.detectMultiScale(
            grey,
            TUNING.haar_scale_step,
            TUNING.haar_min_neighbours,
            minSize=(TUNING.haar_min_side, TUNING.haar_min_side),
            maxSize=(TUNING.haar_max_side, TUNING.haar_max_side),
        )
        faces = [Box(region.x + x * scale, region.y + y * scale, w * scale, h * scale) for x, y, w, h in found]
        return min(faces, key=lambda face: math.dist(face.centre, last.centre), default=None)
