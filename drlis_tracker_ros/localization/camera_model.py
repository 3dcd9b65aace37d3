"""The camera's calibration, which turns a pixel into a direction."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np

from ..core.errors import InputError

PINHOLE_MODELS = ("plumb_bob", "rational_polynomial")
FISHEYE_MODELS = ("equidistant", "fisheye")
UNDISTORT_CRITERIA = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 40, 0.01)
"""When undistortion stops iterating. OpenCV's default of 5 steps is degrees off in the corners of a wide lens."""
_undistort: Any = getattr(cv2, "undistortPointsIter", cv2.undistortPoints)  # OpenCV 5 merged these two.

Point = tuple[float, float]


class CameraModel(NamedTuple):
    """A pinhole or fisheye camera. The focal lengths and the principal point are in pixels."""

    focal: Point
    centre: Point
    """The principal point, in a box's coordinates, where the middle of the first pixel is 0.5."""
    distortion: tuple[float, ...] = ()
    fisheye: bool = False

    def ray(self, pixel: Point) -> Point:
        """Returns the pixel's direction as x / z and y / z in the optical frame, with the distortion removed."""
        (fx, fy), (cx, cy) = self.focal, self.centre
        if not self.distortion:
            return (pixel[0] - cx) / fx, (pixel[1] - cy) / fy
        given = np.array([[pixel]], float), np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]]), np.array(self.distortion)
        if self.fisheye:
            x, y = cv2.fisheye.undistortPoints(*given).ravel().tolist()
        else:
            x, y = _undistort(*given, R=None, P=None, criteria=UNDISTORT_CRITERIA).ravel().tolist()
        return x, y


def camera_model_from_fov(degrees: float, size: tuple[int, int]) -> CameraModel:
    """Returns an undistorted pinhole camera with this horizontal field of view."""
    focal = size[0] / 2 / math.tan(math.radians(degrees) / 2)
    return CameraModel((focal, focal), (size[0] / 2, size[1] / 2))


def camera_model_from_info(info: Any, size: tuple[int, int], rectified: bool) -> CameraModel:
    """Reads a `CameraInfo` for images of `size`. If it does not calibrate them, `InputError` says why."""
    rectified = rectified and info.p[0] > 0
    fx, cx, fy, cy = map(float, [info.p[i] for i in (0, 2, 5, 6)] if rectified else [info.k[i] for i in (0, 2, 4, 5)])
    if not (fx > 0 and fy > 0 and math.isfinite(fx + fy + cx + cy + sum(info.d))):
        raise InputError("its K is zero or not a number, so the camera is uncalibrated")
    roi, across, down = info.roi, info.binning_x or 1, info.binning_y or 1
    described = (roi.width or info.width) // across, (roi.height or info.height) // down
    if described != size:
        raise InputError("it is for images of {}x{}, and these are {}x{}".format(*described, *size))
    camera = CameraModel(
        (fx / across, fy / down), ((cx + 0.5 - roi.x_offset) / across, (cy + 0.5 - roi.y_offset) / down)
    )
    return camera if rectified else _with_distortion(camera, info.distortion_model.strip().lower(), info.d)


def _with_distortion(camera: CameraModel, model: str, terms: Sequence[float]) -> CameraModel:
    """Adds the distortion terms of a `CameraInfo` to a pinhole camera."""
    if model in FISHEYE_MODELS:
        return camera._replace(distortion=(*terms, 0.0, 0.0, 0.0, 0.0)[:4], fisheye=True)
    if not any(terms):
        return camera
    if model not in PINHOLE_MODELS or len(terms) not in (4, 5, 8, 12, 14):
        known = ", ".join(PINHOLE_MODELS + FISHEYE_MODELS)
        raise InputError(f"its distortion model {model!r}, with {len(terms)} terms, is none of {known}")
    return camera._replace(distortion=tuple(terms))
