"""Between two looks of DRL-IS: the light trackers' boxes, their checks, and how far they may have drifted."""

from __future__ import annotations

import math

from ..drlis.loop import DrlisTracker
from ..frame import Frame
from ..geometry import Box
from ..light.glance import Follower, Glance, Lookout
from ..light.tracker import trust

SLIP_WEIGHT = 0.4
"""In the drift: how much each light frame adds of the 1 - IoU by which the last looks moved the box."""
GROWTH_FRAMES, GROWTH_SHARE = 10, 0.7
"""Light trackers hardly see size, so their boxes go on with most of the growth that the last looks found."""


class Relay:
    def __init__(self, box: Box) -> None:
        self.lookout: Lookout | None = None
        self._looked, self._slip, self._growth = box, 0.0, 0.0

    def drift(self, run: int) -> float:
        """After `run` light frames."""
        assert self.lookout
        return self.lookout.change + SLIP_WEIGHT * self._slip * (run + 1)

    def looked(self, before: Box, box: Box, frames: int, sure: bool) -> None:
        """DRL-IS has moved the box from `before`, this many frames after its last look."""
        self._slip += 0.5 * (1 - before.iou(box) - self._slip)
        growth, rate = math.log(box.size / self._looked.size) / frames, 1 - math.exp(-frames / GROWTH_FRAMES)
        self._growth = self._growth + rate * (growth - self._growth) if sure else 0.0
        self._looked, self.lookout = box, None

    def anchor(self, frame: Frame, box: Box) -> None:
        self.lookout = Lookout(frame, box)

    def follow(self, follower: Follower, glance: Glance, model: DrlisTracker) -> tuple[Box, float] | None:
        """A box that passed its check, and what that leaves of the confidence."""
        assert self.lookout
        box = follower.follow(glance)
        if not (box and (left := trust(self.lookout.check(glance, box)))):
            return None
        scale = math.exp(GROWTH_SHARE * self._growth)
        box = box.scaled(scale).confined(glance.frame.width, glance.frame.height)
        model.carry(box, scale)
        return box, left
