"""Decides whether the target's position is sure enough to drive on. Times are seconds on the steady clock."""

from __future__ import annotations

import math
from typing import NamedTuple

from ..localization.report import TargetReport
from .mounting import Mounting
from .status import Reason
from .tuning import TUNING

CONFIRMING = "confirming the target"


class TargetObservation(NamedTuple):
    """Where the target is on one frame, seen from above."""

    stamp: int
    """The image's stamp, in nanoseconds."""
    time: float
    """When its image arrived."""
    confidence: float
    angle: float
    """Radians to the left."""
    distance: float | None
    """Metres along the ground, or None if there is no range."""

    def is_reachable_from(self, last: TargetObservation | None) -> bool:
        """Whether a target that was at `last` could have moved here in the time between."""
        if last is None:
            return True
        elapsed, turn = abs(self.time - last.time), abs(math.remainder(self.angle - last.angle, math.tau))
        if self.distance is None or last.distance is None:
            return turn < TUNING.angle_margin + TUNING.target_turn_rate * elapsed
        moved = math.hypot(self.distance * math.cos(turn) - last.distance, self.distance * math.sin(turn))
        margin = TUNING.position_margin + TUNING.position_margin_fraction * last.distance
        return moved < margin + TUNING.target_speed * elapsed


class TargetGate:
    """Opens after several confident frames in a row, which show the target at a place that it could have reached.

    The follower drives, and the tracker node publishes a pose, only while their gate is open.
    """

    def __init__(self) -> None:
        self.reason = "nothing has come from the tracker"
        """Why the gate is closed. It is empty while the gate is open."""
        self.code = Reason.BAD_IMAGES
        """The same as a constant. It means nothing while the gate is open."""
        self.trusted: TargetObservation | None = None
        """The newest observation that has passed."""
        self._last_stamp, self._confirmed_frames = -1, 0
        self._seen: TargetObservation | None = None
        """The newest confident observation."""
        self._seen_range: TargetObservation | None = None
        self._trusted_range: TargetObservation | None = None
        """The newest confident and the newest trusted one with a range. Frames without one must not hide a jump."""
        self._plausible = True
        """Whether the present run of observations began where the trusted target could have got to."""

    def close(self, code: Reason, reason: str) -> None:
        self.code, self.reason, self._confirmed_frames = code, reason, 0

    def confirm_again(self, now: float) -> None:
        """Makes the target pass several more frames, wherever it is now."""
        self.forget()
        self.close(*((self.code, self.reason) if self.reason_at(now) else (Reason.TARGET_UNSURE, CONFIRMING)))

    def forget(self) -> None:
        """Forgets where the target was, so that any place is plausible."""
        self.trusted = self._trusted_range = None
        self._plausible = True

    def take(self, report: TargetReport, mounting: Mounting, now: float) -> None:
        """Takes in the tracker's report on one frame."""
        amounts = report.range, report.age, report.delay, report.depth_age
        valid = all(0 <= amount < math.inf for amount in amounts) and 0 <= report.confidence <= 1
        if not report.number:
            self.close(Reason.NO_TARGET, "there is no target")
        elif report.problem:
            self.close(Reason.BAD_IMAGES, report.problem)
        elif report.lost:
            self.close(Reason.TARGET_LOST, "the target is lost")
        elif not (valid and 0.99 < math.hypot(*report.bearing) < 1.01):
            self.close(Reason.NO_BEARING, "there is no bearing; the tracker's log says why")
        else:
            position = mounting.on_ground(report.bearing, report.range or None)
            self.observe(TargetObservation(report.stamp, now - report.age, report.confidence, *position))

    def observe(self, observation: TargetObservation) -> None:
        """Takes in one position, and opens or closes the gate if that calls for it."""
        if observation.stamp == self._last_stamp:
            return
        went_back, self._last_stamp = observation.stamp < self._last_stamp, observation.stamp
        if observation.confidence < (TUNING.start_confidence if self.reason else TUNING.stop_confidence):
            self.close(Reason.TARGET_UNSURE, "the tracker is unsure")
            return
        if not self._continues_the_run(observation):
            # This is decided only where the target reappears. Otherwise a distractor would become plausible by waiting.
            self._plausible = _is_reachable(observation, self.trusted, self._trusted_range)
            self.close(Reason.TARGET_UNSURE, CONFIRMING)
        elif went_back:
            self.close(Reason.BAD_IMAGES, "time went back")
        elif self.reason:
            self.code, self.reason = Reason.TARGET_UNSURE, CONFIRMING
        self._seen, self._confirmed_frames = observation, self._confirmed_frames + self._plausible
        self._seen_range = observation if observation.distance else self._seen_range
        if not self._plausible:
            self.code, self.reason = Reason.TARGET_UNSURE, "the target cannot have got there"
        elif self._confirmed_frames >= TUNING.start_frames:
            self.reason, self.trusted = "", observation
            self._trusted_range = observation if observation.distance else self._trusted_range

    def reason_at(self, now: float) -> str:
        """Returns `reason`, after closing the gate if no new frame has passed for too long."""
        if not self.reason and self.trusted and now - self.trusted.time > TUNING.stale_after:
            self.close(Reason.BAD_IMAGES, "the input is stale")
        return self.reason

    def _continues_the_run(self, observation: TargetObservation) -> bool:
        last = self._seen
        is_recent = last is not None and observation.time - last.time < TUNING.stale_after
        return is_recent and _is_reachable(observation, last, self._seen_range)


def _is_reachable(
    observation: TargetObservation, last: TargetObservation | None, last_with_range: TargetObservation | None
) -> bool:
    return observation.is_reachable_from(last) and not (
        observation.distance and not observation.is_reachable_from(last_with_range)
    )
