"""What every tracker offers."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import Protocol

from .frame import Frame, Pixels
from .geometry import Box


class Action(IntEnum):
    """The actor's choices (Eq. 3), numbered as in `TrackingStatus`."""

    CONTINUE = 0
    UPDATE = 1
    IGNORE = 2
    RESTART = 3


@dataclass(frozen=True)
class Estimate:
    """Where the target is in one frame. While `lost`, `box` is the last one believed."""

    box: Box
    lost: bool
    confidence: float
    tracker: str
    actions: tuple[Action, ...] = ()

    @property
    def action(self) -> Action:
        """`RESTART` if the frame had one, else the last decision; `CONTINUE` where no actor ran."""
        if Action.RESTART in self.actions:
            return Action.RESTART
        return self.actions[-1] if self.actions else Action.CONTINUE


class Tracker(Protocol):
    name: str

    @property
    def device(self) -> str:
        """`cpu` or `cuda`."""

    def init(self, image: Pixels | Frame, box: Iterable[float]) -> Estimate:
        """Takes a new target, and returns the box as clipped to the image. A refused box leaves the old target."""

    def update(self, image: Pixels | Frame) -> Estimate:
        """Follows the target into the next frame."""
