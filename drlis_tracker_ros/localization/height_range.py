"""Estimates the target's depth from its known height, for a camera without depth images.

An overestimate would drive the robot into the target. In doubt, the estimate is therefore smaller, or there is none.
"""

from __future__ import annotations

from ..core.errors import InputError
from ..core.geometry import Box
from .camera_model import CameraModel
from .tuning import TUNING


def touches_edge(box: Box, size: tuple[int, int]) -> bool:
    """Whether the top or the bottom edge of the image may be cutting off the target."""
    return box.y < TUNING.edge_margin * size[1] or box.y + box.height > (1 - TUNING.edge_margin) * size[1]


def aspect_ratio(box: Box, size: tuple[int, int]) -> float:
    """Returns the box's width over its height, each as a fraction of the image, so that resizing leaves it alone."""
    return box.width / size[0] / (box.height / size[1])


class HeightRange:
    """The depth of one target that is `metres` tall. Its first box is taken to show it upright."""

    def __init__(self, metres: float, first: Box, size: tuple[int, int]) -> None:
        self._height, self._first_box_whole = metres, not touches_edge(first, size)
        self._first_aspect = self._upright_aspect = aspect_ratio(first, size)

    def depth(self, box: Box, size: tuple[int, int], camera: CameraModel) -> float | None:
        """Returns the depth in metres, or None if the target is cut off or crouching.

        A box that is somewhat wider than upright is sized by its width, which crouching does not change.
        """
        if not self._first_box_whole:
            raise InputError(
                "the first box touched the top or bottom edge, so target_height gives no range: pick again"
            )
        widening = aspect_ratio(box, size) / self._upright_aspect
        if touches_edge(box, size) or widening > TUNING.crouch_aspect:
            return None
        self._upright_aspect *= widening ** (TUNING.narrowing_rate if widening < 1 else TUNING.widening_rate)
        self._upright_aspect = max(self._upright_aspect, TUNING.min_aspect * self._first_aspect)
        top, bottom = (camera.ray((box.centre[0], y))[1] for y in (box.y, box.y + box.height))
        return self._height / (bottom - top) / max(widening, 1.0) if bottom > top else None
