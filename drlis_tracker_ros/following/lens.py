"""From pixels to rays."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np

from ..errors import InputError

PINHOLE_MODELS = ("plumb_bob", "rational_polynomial")
FISHEYE_MODELS = ("equidistant", "fisheye")
CONVERGED = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 40, 0.01)
"""OpenCV's default of 5 steps leaves the corners of a wide lens degrees off."""
_undistort: Any = getattr(cv2, "undistortPointsIter", cv2.undistortPoints)  # OpenCV 5 merged the two

Point = tuple[float, float]


class Lens(NamedTuple):
    focal: Point
    centre: Point
    """In a box's coordinates, where the middle of the first pixel is 0.5."""
    distortion: tuple[float, ...] = ()
    fisheye: bool = False

    def ray(self, pixel: Point) -> Point:
        """x / z and y / z in the optical frame."""
        (fx, fy), (cx, cy) = self.focal, self.centre
        if not self.distortion:
            return (pixel[0] - cx) / fx, (pixel[1] - cy) / fy
        given = np.array([[pixel]], float), np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]]), np.array(self.distortion)
        if self.fisheye:
            x, y = cv2.fisheye.undistortPoints(*given).ravel().tolist()
        else:
            x, y = _undistort(*given, R=None, P=None, criteria=CONVERGED).ravel().tolist()
        return x, y


def lens_with_view(degrees: float, size: tuple[int, int]) -> Lens:
    """A pinhole with this horizontal field of view."""
    focal = size[0] / 2 / math.tan(math.radians(degrees) / 2)
    return Lens((focal, focal), (size[0] / 2, size[1] / 2))


def lens_of(info: Any, size: tuple[int, int], rectified: bool) -> Lens:
    """From a `CameraInfo`, for images of `size`. The error says why it is no calibration of them."""
    rectified = rectified and info.p[0] > 0
    fx, cx, fy, cy = map(float, [info.p[i] for i in (0, 2, 5, 6)] if rectified else [info.k[i] for i in (0, 2, 4, 5)])
    if not (fx > 0 and fy > 0 and math.isfinite(fx + fy + cx + cy + sum(info.d))):
        raise InputError("its K is zero or not a number, so the camera is uncalibrated")
    roi, across, down = info.roi, info.binning_x or 1, info.binning_y or 1
    described = (roi.width or info.width) // across, (roi.height or info.height) // down
    if described != size:
        raise InputError("it is for images of {}x{}, and these are {}x{}".format(*described, *size))
    lens = Lens((fx / across, fy / down), ((cx + 0.5 - roi.x_offset) / across, (cy + 0.5 - roi.y_offset) / down))
    return lens if rectified else _distorted(lens, info.distortion_model.strip().lower(), info.d)


def _distorted(lens: Lens, model: str, terms: Sequence[float]) -> Lens:
    if model in FISHEYE_MODELS:
        return lens._replace(distortion=(*terms, 0.0, 0.0, 0.0, 0.0)[:4], fisheye=True)
    if not any(terms):
        return lens
    if model not in PINHOLE_MODELS or len(terms) not in (4, 5, 8, 12, 14):
        known = ", ".join(PINHOLE_MODELS + FISHEYE_MODELS)
        raise InputError(f"its distortion model {model!r}, with {len(terms)} terms, is none of {known}")
    return lens._replace(distortion=tuple(terms))
