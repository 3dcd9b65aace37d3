"""The light trackers by name, and one of them on its own."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from ..errors import NO_TARGET, InputError
from ..frame import Frame, Pixels, as_frame
from ..geometry import checked_box
from ..tracker import Estimate
from .flow import LucasKanade, Predictive
from .glance import FAILED, Follower, Lookout
from .haar import Haar
from .ivt import Ivt

FOLLOWERS: dict[str, Callable[[], Follower]] = {"lk": LucasKanade, "flow": Predictive, "ivt": Ivt, "haar": Haar}
ADAPTATION = 0.15


def trust(likeness: float) -> float:
    """What is left of a confidence after a check."""
    return min(0.45 + 0.6 * likeness, 1.0) if likeness >= FAILED else 0.0


class LightTracker:
    """It cannot search: while its check fails the target is lost, and the box waits where it was."""

    device = "cpu"

    def __init__(self, name: str) -> None:
        self.name = name
        self._follower = FOLLOWERS[name]()
        self._lookout: Lookout | None = None

    def init(self, image: Pixels | Frame, box: Iterable[float]) -> Estimate:
        frame = as_frame(image)
        self._box, self._size = checked_box(box, frame.width, frame.height), (frame.width, frame.height)
        self._follower.start(frame, self._box)
        self._lookout = Lookout(frame, self._box)
        return Estimate(self._box, False, 1.0, self.name)

    def update(self, image: Pixels | Frame) -> Estimate:
        frame = as_frame(image)
        if self._lookout is None:
            raise InputError(NO_TARGET)
        if (size := (frame.width, frame.height)) != self._size:
            self._box, self._size = self._box.rescaled(self._size, size), size
            self._lookout = Lookout(frame, self._box)
        glance = self._lookout.glance(frame, self._box)
        box = self._follower.follow(glance)
        confidence = trust(self._lookout.check(glance, box)) if box else 0.0
        if box and confidence:
            self._box = box
            self._lookout.adapt(ADAPTATION)
        return Estimate(self._box, not confidence, confidence, self.name)
