"""The follower's rules: when the robot may move, and how fast. Times are seconds on the steady clock."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..core.errors import InputError
from ..settings import FollowerSettings
from .tuning import TUNING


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

    def is_reachable_from(self, last: TargetObservation) -> bool:
        """Whether a target that was at `last` could have moved here in the time between."""
        elapsed, turn = abs(self.time - last.time), abs(math.remainder(self.angle - last.angle, math.tau))
        if self.distance is None or last.distance is None:
            return turn < TUNING.angle_margin + TUNING.target_turn_rate * elapsed
        moved = math.hypot(self.distance * math.cos(turn) - last.distance, self.distance * math.sin(turn))
        margin = TUNING.position_margin + TUNING.position_margin_fraction * last.distance
        return moved < margin + TUNING.target_speed * elapsed


class VelocityCommand(NamedTuple):
    """A forward speed in metres per second, and a turn to the left in radians per second."""

    speed: float = 0.0
    turn: float = 0.0


def project_to_ground(forward_left_up: Sequence[float], metres: float | None) -> tuple[float, float | None]:
    """Projects a unit bearing and its range onto the ground, and returns the angle and the distance."""
    forward, left, _ = forward_left_up
    return math.atan2(left, forward), metres and metres * math.hypot(forward, left)


def optical_to_base(bearing: Sequence[float], pitch: float) -> tuple[float, float, float]:
    """Converts an optical bearing to forward, left and up, for a camera that is tilted `pitch` degrees down."""
    (right, down, ahead), sin, cos = bearing, math.sin(math.radians(pitch)), math.cos(math.radians(pitch))
    return ahead * cos - down * sin, -right, -ahead * sin - down * cos


class FollowController:
    """Turns observations of the target into velocity commands.

    It moves only while it is armed and the observations are fresh, confident and plausible. `state` says in words what
    it is doing and why.
    """

    def __init__(self, settings: FollowerSettings) -> None:
        self.settings = settings
        self.armed, self.state = False, "disarmed"
        self.heartbeat = -math.inf
        """When the operator's last heartbeat arrived."""
        self._moving = False
        self._zeros_left = 0
        self._command, self._commanded_at = VelocityCommand(), 0.0
        self._target_number, self._last_stamp = 0, -1
        self._seen: TargetObservation | None = None
        """The newest confident observation."""
        self._followed: TargetObservation | None = None
        """The newest observation that the robot has acted on."""
        self._followed_at = 0.0
        self._plausible = True
        """Whether the present run of observations began where the followed target could have got to."""
        self._confirmed_frames = 0
        self._target_speed = 0.0
        """How fast the target is moving away, in metres per second over the ground."""

    def arm(self, now: float) -> None:
        """Allows the robot to move. It raises `InputError` if a required heartbeat is missing."""
        if self._lacks_heartbeat(now):
            raise InputError(f"there has been no heartbeat in the last {self.settings.heartbeat_timeout:g} s")
        if not self.armed:
            self.armed, self._followed_at, self._followed, self._seen = True, now, None, None
            self.stop("no target yet")

    def disarm(self, reason: str) -> None:
        """Stops the robot until it is armed again."""
        if self.armed:
            self.stop(reason)
            self.armed, self.state = False, f"disarmed: {reason}"

    def stop(self, reason: str) -> None:
        """Stops at once, whatever the acceleration limit. The robot stays armed, and may start again by itself."""
        self._zeros_left = TUNING.stop_commands if self._moving else self._zeros_left
        self._moving, self._command, self._confirmed_frames, self._target_speed = False, VelocityCommand(), 0, 0.0
        self.state = f"waiting: {reason}" if self.armed else self.state

    def set_target_number(self, number: int) -> None:
        """Notes which target the tracker has. A change disarms the robot, which follows only its first target."""
        if number != self._target_number:
            self._target_number, self._seen = number, None
            if self._followed:
                self.disarm("the target was changed" if number else "the target was cleared")

    def observe(self, observation: TargetObservation) -> None:
        """Takes in one frame, and starts or stops the robot if that frame calls for it."""
        if observation.stamp == self._last_stamp or not self.armed:
            return
        last, went_back, self._last_stamp = self._seen, observation.stamp < self._last_stamp, observation.stamp
        if observation.confidence < (TUNING.stop_confidence if self._moving else TUNING.start_confidence):
            self.stop("the tracker is unsure")
            return
        if not (last and observation.time - last.time < TUNING.stale_after and observation.is_reachable_from(last)):
            # This is decided only where the target reappears. Otherwise a distractor would become plausible by waiting.
            self._plausible = self._followed is None or observation.is_reachable_from(self._followed)
            self.stop("confirming the target" if self._plausible else "the target cannot have got there")
        elif went_back:
            self.stop("time went back")
        elif self._moving:
            self._estimate_target_speed(observation, last)
        self._seen, self._confirmed_frames = observation, self._confirmed_frames + self._plausible
        if self._confirmed_frames >= TUNING.start_frames:
            self._moving, self._followed, self._followed_at = True, observation, observation.time
            self.state = "following" if observation.distance else "turning only: no range"

    def command(self, now: float) -> VelocityCommand | None:
        """Returns the command to publish now, or None. Call it `TUNING.command_rate` times a second.

        After a stop, it returns a few zeros and then None, so that teleoperation can use the same topic.
        """
        if self._lacks_heartbeat(now):
            self.disarm("the heartbeat stopped")
        elif now - self._followed_at > self.settings.lost_timeout:
            self.disarm(f"no target for {self.settings.lost_timeout:g} s")
        elif self._moving and now - self._followed_at > TUNING.stale_after:
            self.stop("the input is stale")
        seconds, self._commanded_at = min(now - self._commanded_at, 1 / TUNING.command_rate), now
        if self._moving and self._followed:
            self._command = self._steer(self._followed, seconds)
            return self._command
        if not self._zeros_left:
            return None
        self._zeros_left -= 1
        return VelocityCommand()

    @property
    def stopping(self) -> bool:
        """Whether some of a stop's zero commands have yet to be sent."""
        return self._zeros_left > 0 and not self._moving

    def _lacks_heartbeat(self, now: float) -> bool:
        return 0 < self.settings.heartbeat_timeout < now - self.heartbeat

    def _estimate_target_speed(self, observation: TargetObservation, last: TargetObservation) -> None:
        if observation.distance and last.distance:
            seconds = (observation.stamp - last.stamp) / 1e9
            away = (observation.distance - last.distance) / seconds + self._command.speed * math.cos(observation.angle)
            self._target_speed += (1 - math.exp(-seconds / TUNING.speed_smoothing_time)) * (away - self._target_speed)
        else:
            self._target_speed = 0.0

    def _steer(self, observation: TargetObservation, seconds: float) -> VelocityCommand:
        """Applies the proportional control law, within the limits on speed and acceleration."""
        limits, last = self.settings, self._command
        turn = _towards(0.0, TUNING.turn_gain * observation.angle, limits.max_turn_rate)
        turn = _towards(last.turn, turn, limits.max_turn_acceleration * seconds)
        if observation.distance is None:
            return VelocityCommand(0.0, turn)
        gap = observation.distance - limits.distance
        # The square root keeps the approach slow enough to brake within the acceleration limit.
        closing = min(TUNING.distance_gain * gap, math.sqrt(limits.max_acceleration * abs(gap)))
        wanted = min(max(TUNING.speed_feedforward * self._target_speed + closing, 0.0), limits.max_speed) * (
            gap > -TUNING.too_near
        )
        speed = _towards(last.speed, wanted * max(math.cos(observation.angle), 0.0), limits.max_acceleration * seconds)
        return VelocityCommand(speed, turn)


def _towards(value: float, wanted: float, step: float) -> float:
    """Moves `value` towards `wanted` by at most `step`."""
    return value + min(max(wanted - value, -step), step)
