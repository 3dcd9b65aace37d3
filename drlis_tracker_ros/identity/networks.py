"""The detector and the embedding as the rest of the package sees them: frames and boxes in, people and vectors out."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from ..core.errors import DeviceError
from ..core.frame import Frame, Pixels
from ..core.geometry import MIN_SIDE, Box
from ..trackers.drlis.cpu_fallback import give_up_cuda
from ..trackers.drlis.engine import Backend
from .regions import LOCAL_SIZE, WIDE_SIZE, DetectorView
from .shapes import CROP_SIZE

Vectors = NDArray[np.float32]

PIXELS_PER_TRACKED_FRAME = {"detector": 28_000, "embedding": 16_000}
"""Each network reads this many pixels in the CPU time that `drlis` needs for a frame."""
NEAREST_EXAMPLES = 8
NMS_IOU = 0.55
"""Of two detections that overlap by more than this, only the stronger is kept."""
BLANK_DEVIATION = 1.0
"""An image whose grey levels vary by less than this shows nothing, as when the lens is covered."""


class Detection(NamedTuple):
    """A person's box, and the detector's estimate of its IoU with the true box."""

    box: Box
    score: float


class EmbeddedCrop(NamedTuple):
    """How the content of one box looks: its pixels at `CROP_SIZE`, and their embedding."""

    crop: Pixels
    embedding: Vectors


class IdentityNetworks:
    """Runs both networks on `backend`. If that is a GPU and it fails, they go on with the one from `open_fallback`."""

    def __init__(self, backend: Backend, background: Vectors, open_fallback: Callable[[], Backend]) -> None:
        self.backend, self._open_fallback = backend, open_fallback
        self._people_and_objects, self.background = background, np.concatenate(background)
        """Embeddings from the training data, which are never the target."""
        self.work = 0.0
        """The work done so far, in ordinary frames of `drlis`. It stands in for the clock when costs are fixed."""
        for network, (width, height) in ("embedding", CROP_SIZE), ("detector", LOCAL_SIZE), ("detector", WIDE_SIZE):
            self._run(network, np.zeros((height, width, 3), np.uint8))  # A first run is slow enough to drop a frame.

    def looks_like_a_person(self, appearance: EmbeddedCrop) -> bool:
        """Whether the nearest people of the training data are nearer than its nearest other objects."""
        people, objects = np.sort(self._people_and_objects @ appearance.embedding)[:, -NEAREST_EXAMPLES:].mean(1)
        return bool(people > objects)

    def detect(self, frame: Frame, view: DetectorView, min_score: float) -> list[Detection]:
        """Returns the people in one view of the frame, the surest first."""
        region, size = view
        rows = self._run("detector", frame.crop(region, size))
        rows = rows[rows[:, 0] > math.log(min_score / (1 - min_score))]
        scores = (1 / (1 + np.exp(-rows[:, 0]))).tolist()
        in_view = np.column_stack([rows[:, 1:3] - rows[:, 3:] / 2, rows[:, 3:]])
        boxes = (in_view * region.width / size[0] + [region.x, region.y, 0, 0]).tolist()
        whole = Box(0, 0, frame.width, frame.height)
        kept = np.ravel(cv2.dnn.NMSBoxes(boxes, scores, 0.0, NMS_IOU))
        found = (Detection(Box(*boxes[index]).intersection(whole), scores[index]) for index in kept)
        return [one for one in found if min(one.box[2:]) >= MIN_SIDE]

    def describe(self, frame: Frame, box: Box) -> EmbeddedCrop:
        return self.describe_crop(frame.crop(box, CROP_SIZE))

    def describe_crop(self, crop: Pixels) -> EmbeddedCrop:
        return EmbeddedCrop(crop, self._run("embedding", crop))

    def _run(self, network: str, image: Pixels) -> Vectors:
        self.work += image.shape[0] * image.shape[1] / PIXELS_PER_TRACKED_FRAME[network]
        try:
            (output,) = self.backend.run(network, image[None])
            return np.asarray(self.backend.to_numpy(output)[0])
        except DeviceError as error:
            give_up_cuda("the identity check", error)
        self.backend = self._open_fallback()
        return self._run(network, image)


def is_blank(frame: Frame) -> bool:
    """Whether the frame shows nothing at all."""
    return bool(cv2.meanStdDev(frame.crop(Box(0, 0, frame.width, frame.height), 12))[1].max() < BLANK_DEVIATION)
