"""The tracker that `identity=False` gives."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from ..core.errors import InputError
from ..core.frame import Frame, Pixels
from ..core.tracker import BoxTracker, Estimate

NEEDS_IDENTITY = "saved targets need the identity check, which is off for this tracker"


class UncheckedTracker:
    """A `Tracker` that passes on whatever `box_tracker` reports. It has no use for stamps."""

    def __init__(self, box_tracker: BoxTracker) -> None:
        self.box_tracker, self.name = box_tracker, box_tracker.name

    @property
    def device(self) -> str:
        return self.box_tracker.device

    def init(self, image: Pixels | Frame, box: Iterable[float], stamp: float | None = None) -> Estimate:
        return self.box_tracker.init(image, box)

    def update(self, image: Pixels | Frame, stamp: float | None = None) -> Estimate:
        return self.box_tracker.update(image)

    def save_target(self, path: str | Path) -> None:
        raise InputError(NEEDS_IDENTITY)

    def load_target(self, path: str | Path) -> None:
        raise InputError(NEEDS_IDENTITY)
