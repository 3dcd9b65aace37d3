"""How the camera sits on the robot. The robot's axes are forward, left and up."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

OPTICAL_TO_BODY = np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]])
"""Turns right, down and ahead into forward, left and up."""
UPRIGHT = 0.3
"""An axis counts as level if its upward component is under this."""


class Mounting(NamedTuple):
    """The place and the attitude of the camera."""

    rotation: Array
    """The matrix that turns the camera's optical axes into the robot's."""
    position: Array = np.zeros(3)
    is_measured: bool = False
    """Whether it comes from TF. Otherwise it is an assumption."""

    @classmethod
    def looking_ahead(cls, pitch: float = 0.0) -> Mounting:
        """A camera that faces forward, and is tilted `pitch` degrees down."""
        sin, cos = math.sin(math.radians(pitch)), math.cos(math.radians(pitch))
        return cls(np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]]) @ OPTICAL_TO_BODY)

    @classmethod
    def of_image_frame(cls, frame: str, rotation: Array, position: Array) -> Mounting:
        """The mounting from the transform of the TF frame that an image is stamped with.

        That should be the optical frame, but some simulators give the camera's body frame, whose x axis looks ahead.
        Such a frame is known by a level y axis and a z axis that points upward.
        """
        is_body_frame = "optical" not in frame.lower() and abs(rotation[2, 1]) < UPRIGHT < rotation[2, 2]
        return cls(rotation @ OPTICAL_TO_BODY if is_body_frame else rotation, position, True)

    @property
    def yaw(self) -> float:
        """Radians by which the camera looks to the left of the robot's heading."""
        return math.atan2(self.rotation[1, 2], self.rotation[0, 2])

    def on_ground(self, bearing: Sequence[float], metres: float | None) -> tuple[float, float | None]:
        """Projects a unit bearing and its range onto the ground, and returns the angle to the left and the distance."""
        forward, left, _ = (self.rotation @ bearing).tolist()
        return math.atan2(left, forward), metres and metres * math.hypot(forward, left)
