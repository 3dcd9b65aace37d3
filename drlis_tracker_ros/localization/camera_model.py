"""The camera's calibration, which turns a pixel into a direction."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from ..core.errors import InputError
from .tuning import TUNING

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
        """Returns one pixel's direction, as `rays` does, or raises `InputError` if it has none."""
        x, y = self.rays(np.array([pixel], float))[0].tolist()
        if math.isnan(x):
            raise InputError("the calibration cannot be inverted this far from the image's centre: calibrate again")
        return x, y

    def rays(self, pixels: NDArray[np.float64]) -> NDArray[np.float64]:
        """Returns the directions of pixels (N, 2) as x / z and y / z in the optical frame, without the distortion.

        Each is checked by projecting it back. It is NaN where that fails, or where the distortion has folded over.
        """
        if not self.distortion:
            return np.asarray((pixels - self.centre) / self.focal)
        (fx, fy), (cx, cy) = self.focal, self.centre
        lens = np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]]), np.array(self.distortion)
        if self.fisheye:
            slopes = cv2.fisheye.undistortPoints(pixels[:, None], *lens).reshape(-1, 2)
        else:
            slopes = _undistort(pixels[:, None], *lens, R=None, P=None, criteria=UNDISTORT_CRITERIA).reshape(-1, 2)
        project: Any = cv2.fisheye.projectPoints if self.fisheye else cv2.projectPoints
        points = np.column_stack([np.vstack([slopes, 1.01 * slopes]), np.ones(2 * len(slopes))])
        back, further_out = project(points[:, None], np.zeros(3), np.zeros(3), *lens)[0].reshape(2, -1, 2)
        is_right = np.hypot(*(back - pixels).T) < TUNING.max_reprojection_error
        is_right &= ((further_out - back) * slopes).sum(1) >= 0
        is_right &= ((pixels - self.centre) * slopes).sum(1) > -TUNING.max_reprojection_error
        return np.where(is_right[:, None], slopes, np.nan)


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
    _check_plausible((fx, fy), (cx, cy), (info.width, info.height))
    camera = CameraModel(
        (fx / across, fy / down), ((cx + 0.5 - roi.x_offset) / across, (cy + 0.5 - roi.y_offset) / down)
    )
    return camera if rectified else _with_distortion(camera, info.distortion_model.strip().lower(), info.d)


def _check_plausible(focal: Point, centre: Point, size: tuple[int, int]) -> None:
    """Raises `InputError` for numbers that no camera has, such as the identity matrix that some drivers send."""
    narrowest, widest = TUNING.widths_in_focal_lengths
    if not (narrowest * focal[0] < size[0] < widest * focal[0] and max(focal) < TUNING.max_focal_ratio * min(focal)):
        raise InputError("its focal lengths of {:g} and {:g} pixels fit no lens for this image".format(*focal))
    if any(
        abs(middle - side / 2) > (0.5 - TUNING.min_centre_share) * side
        for middle, side in zip(centre, size, strict=True)
    ):
        raise InputError("its principal point at {:g}, {:g} is far from the image's centre".format(*centre))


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
