"""The messages of the simulated camera, and the ways in which they can fail."""

from __future__ import annotations

from collections import deque
from types import SimpleNamespace
from typing import Any

import numpy as np

from ...core.frame import Pixels
from ...sim.world import FOCAL, HEIGHT, RATE, WIDTH, RenderedView

FAULTS = ("frozen camera", "late images", "no images", "frozen depth", "no depth", "range jump")
FAULT_SECONDS = 2.0
"""How long a fault lasts. Late images are late by as much."""
FIRST_STAMP = 100.0
"""The camera's clock at the time 0. It is far from the nodes' clock, as on another machine."""

CAMERA_INFO = SimpleNamespace(
    k=(FOCAL, 0, WIDTH / 2 - 0.5, 0, FOCAL, HEIGHT / 2 - 0.5, 0, 0, 1),
    p=[0] * 12,
    d=[],
    distortion_model="",
    width=WIDTH,
    height=HEIGHT,
    binning_x=0,
    binning_y=0,
    roi=SimpleNamespace(x_offset=0, y_offset=0, width=0, height=0),
)


class SimulatedCamera:
    """Turns rendered views into image messages. From `fault_at` on, it has one of the `FAULTS` for a while."""

    def __init__(self, fault: str = "", fault_at: float = 0.0) -> None:
        self._fault, self._fault_at = fault, fault_at
        self._recent: deque[tuple[RenderedView, float]] = deque(maxlen=round(FAULT_SECONDS * RATE) if fault else 1)

    def fault(self, time: float) -> str:
        return self._fault if 0 <= time - self._fault_at < FAULT_SECONDS else ""

    def messages(self, view: RenderedView, time: float) -> tuple[Any | None, Any | None]:
        """Returns the colour and the depth message that arrive at `time`. Each is None if there is none."""
        fault, (image, depth) = self.fault(time), view[:2]
        if not fault.startswith("frozen"):
            self._recent.append((view, time))
        if fault == "late images":
            (image, depth, *_), time = self._recent[0]
        elif fault == "frozen camera":
            image = self._recent[-1][0].image
        elif fault == "frozen depth":
            depth = self._recent[-1][0].depth
        elif fault == "range jump":
            depth = np.minimum(depth, 15_000) * np.uint16(4)
        return (
            None if fault == "no images" else _message(image, "bgr8", time),
            None if fault == "no depth" else _message(depth, "16UC1", time),
        )


def _message(pixels: Pixels, encoding: str, time: float) -> SimpleNamespace:
    seconds, nanoseconds = divmod(round(1e9 * (FIRST_STAMP + time)), 10**9)
    header = SimpleNamespace(stamp=SimpleNamespace(sec=seconds, nanosec=nanoseconds), frame_id="camera")
    shape = {"height": HEIGHT, "width": WIDTH, "step": pixels.nbytes // HEIGHT, "is_bigendian": False}
    return SimpleNamespace(header=header, encoding=encoding, data=pixels.data.cast("B"), **shape)
