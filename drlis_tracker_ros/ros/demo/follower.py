"""The follower node on the clock of the demo's scene."""

from __future__ import annotations

from ... import msg
from ...core.decoding import stamp_of
from ..common.messages import report_of
from ..follower.node import FollowerNode


class SceneTimeFollower(FollowerNode):
    """A follower whose time is the stamp of the newest frame, and which sends one command for each frame.

    On the real clock, a stall of the machine would stop the robot for stale input, although the scene had stalled too.
    """

    newest_stamp = 0
    """In nanoseconds."""

    def _now(self) -> float:
        return self.newest_stamp / 1e9

    def _on_target(self, target: msg.Target) -> None:
        self.newest_stamp = stamp_of(target)
        self._take(report_of(target)._replace(age=0.0, delay=0.0, depth_age=0.0), target)
        self.tick()
