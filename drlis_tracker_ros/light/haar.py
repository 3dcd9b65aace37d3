"""Section 4.2: Viola and Jones's face detector, run around the last box."""

from __future__ import annotations

import math
from pathlib import Path

import cv2

from ..errors import InputError
from ..frame import Frame
from ..geometry import Box, Shift
from .glance import Glance

CASCADE = "haarcascade_frontalface_alt2.xml"
DEBIAN_CASCADES = "/usr/share/opencv4/haarcascades"
FACE = 30
"""The last face's side, in the pixels that the detector reads."""
REACH, WIDE_REACH = 2, 4
"""The side of the region that is searched, in faces; and after a miss."""


def cascade_file() -> Path | None:
    """If this OpenCV has the detector."""
    path = Path(cv2.data.haarcascades if hasattr(cv2, "data") else DEBIAN_CASCADES, CASCADE)
    return path if hasattr(cv2, "CascadeClassifier") and path.is_file() else None


class Haar:
    def __init__(self) -> None:
        if not (path := cascade_file()):
            raise InputError(
                f"haar needs a face detector that OpenCV {cv2.__version__} as installed lacks. With pip, install "
                "opencv-contrib-python-headless in place of opencv-python-headless; with apt, install opencv-data"
            )
        self._cascade = cv2.CascadeClassifier(str(path))  # type: ignore[attr-defined]

    def start(self, frame: Frame, box: Box) -> bool:
        """People draw a face otherwise than the detector does, so the difference is kept."""
        self._reach, square = REACH, Box.around(*box.centre, box.size, box.size)
        found = self._detect(frame, square)
        face = found if found and found.iou(square) > 0.3 else square
        self._to_box: Shift = face.shift_to(box)
        self._to_face: Shift = box.shift_to(face)
        return face is found

    def follow(self, glance: Glance) -> Box | None:
        face = self._detect(glance.frame, glance.box.shifted(self._to_face))
        self._reach = REACH if face else WIDE_REACH
        return face and face.shifted(self._to_box).confined(glance.frame.width, glance.frame.height)

    def _detect(self, frame: Frame, last: Box) -> Box | None:
        region, scale = Box.around(*last.centre, *[self._reach * last.size] * 2), last.size / FACE
        grey = cv2.cvtColor(frame.crop(region, self._reach * FACE), cv2.COLOR_BGR2GRAY)
        found = self._cascade.detectMultiScale(grey, 1.12, 2, minSize=(20, 20), maxSize=(45, 45))
        faces = [Box(region.x + x * scale, region.y + y * scale, w * scale, h * scale) for x, y, w, h in found]
        return min(faces, key=lambda face: math.dist(face.centre, last.centre), default=None)
