"""Prepares the identity networks on a GPU before the first live frame, and checks them against the CPU."""

from __future__ import annotations

import numpy as np

from ..core.errors import DeviceError
from ..core.frame import Frame
from ..core.geometry import Box
from .networks import IdentityNetworks
from .regions import local_view, whole_views, wide_view

CAMERA_SIZES = ((640, 480), (1280, 720), (848, 480), (1280, 800))
"""The list of people reads the whole frame, so its graphs depend on the camera's shape. These are the usual ones."""
MIN_IOU, MIN_COSINE, MIN_SCORE = 0.9, 0.99, 0.3


def check_device(networks: IdentityNetworks, on_cpu: IdentityNetworks, frame: Frame, person: Box) -> None:
    """Runs both networks at each usual shape. It raises `DeviceError` unless they see `person` as the CPU does."""
    for width, height in CAMERA_SIZES:
        blank = Frame(np.zeros((height, width, 3), np.uint8))
        for view in whole_views(blank):
            networks.detect(blank, view, MIN_SCORE)
    cosine = networks.describe(frame, person).embedding @ on_cpu.describe(frame, person).embedding
    if not cosine > MIN_COSINE:
        raise DeviceError(f"its embedding differs from the CPU's (cosine {cosine:.2f})")
    for view in (local_view(frame, person), wide_view(frame, person)):
        found = networks.detect(frame, view, MIN_SCORE / 2)
        for wanted, _ in on_cpu.detect(frame, view, MIN_SCORE)[:1]:
            if not any(box.iou(wanted) > MIN_IOU for box, _ in found):
                raise DeviceError("its detections differ from the CPU's")
