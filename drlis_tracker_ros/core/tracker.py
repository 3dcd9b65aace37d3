"""The interface that every tracker implements, and the estimate that it returns for each frame."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from .geometry import Box

if TYPE_CHECKING:  # The command line imports this module, and must configure OpenCV before that is loaded.
    from .frame import Frame, Pixels

DEFAULT_FRAME_RATE = 30
"""The frame rate in Hz that is assumed when the real one is not known."""


class Action(IntEnum):
    """The actions that the DRL-IS actor chooses from (Eq. 3), numbered as in the `TrackingStatus` message."""

    CONTINUE = 0
    UPDATE = 1
    IGNORE = 2
    RESTART = 3


@dataclass(frozen=True)
class Estimate:
    """A tracker's result for one frame."""

    box: Box
    """Where the target is. While it is lost, this is the last box that the tracker trusted."""
    lost: bool
    confidence: float
    """How sure the tracker is of the box, from 0 to 1."""
    tracker: str
    """The name of the tracker that handled this frame."""
    actions: tuple[Action, ...] = ()
    """The actor's decisions on this frame, in order. It is empty if no actor ran."""
    identity_confidence: float | None = None
    """How sure the identity check is that the box holds the target and no other, from 0 to 1. None if it is off."""

    @property
    def action(self) -> Action:
        """One action that sums up the frame.

        It is `RESTART` if the frame had a restart, and otherwise the last decision. If no actor ran, it is `CONTINUE`.
        """
        if Action.RESTART in self.actions:
            return Action.RESTART
        return self.actions[-1] if self.actions else Action.CONTINUE


class BoxTracker(Protocol):
    """A method that follows a patch of the image from frame to frame, without knowing who is in it."""

    name: str

    @property
    def device(self) -> str: ...

    def init(self, image: Pixels | Frame, box: Iterable[float]) -> Estimate: ...

    def update(self, image: Pixels | Frame) -> Estimate: ...

    def confirm(self, frame: Frame, box: Box) -> None:
        """Goes on from `box`, in which the identity check has found the target. `frame` is the newest one."""

    def reject(self) -> None:
        """Takes the target as lost, because the identity check has not found it in the last box or near it."""


class Tracker(Protocol):
    """A single-target tracker: call `init` with the first box, and then `update` with each later frame.

    A `stamp` is the time at which the image was taken, in seconds. Without it, frames count as 30 a second.
    """

    name: str

    @property
    def device(self) -> str:
        """The device that the tracker runs on now: `cpu` or `cuda`."""

    def init(self, image: Pixels | Frame, box: Iterable[float], stamp: float | None = None) -> Estimate:
        """Starts tracking a new target, and returns its box clipped to the image.

        If the box is refused with an `InputError`, the tracker keeps its previous target.
        """

    def update(self, image: Pixels | Frame, stamp: float | None = None) -> Estimate:
        """Locates the target in the next frame."""

    def save_target(self, path: str | Path) -> None:
        """Writes what the target looks like to one file, which only its owner can read."""

    def load_target(self, path: str | Path) -> None:
        """Takes the target from such a file, in place of `init`. Estimates are lost until it is recognised."""
