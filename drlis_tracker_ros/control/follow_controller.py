"""The follower's rules: when the robot may move, and how fast. Times are seconds on the steady clock."""

from __future__ import annotations

import math
from typing import NamedTuple

from ..core.errors import InputError
from ..localization.report import TargetReport
from ..settings import FollowerSettings
from .goal import Goal
from .mounting import Mounting
from .obstacles import ObstacleMonitor
from .status import Reason, State, Status
from .target_gate import TargetGate, TargetObservation
from .tuning import OBSTACLES, TUNING

BLOCKED = "an obstacle is in the way"


class VelocityCommand(NamedTuple):
    """A forward speed in metres per second, and a turn to the left in radians per second."""

    speed: float = 0.0
    turn: float = 0.0


class FollowController:
    """Turns the tracker's reports into velocity commands.

    It moves only while it is armed, its `gate` is open and its `obstacles` are known. `status` says what it is doing
    and why.
    """

    def __init__(self, settings: FollowerSettings) -> None:
        self.parameters = self.settings = settings
        """The node's parameters, and those in force, which a goal may change."""
        self.goal: Goal | None = None
        self.gate, self.obstacles = TargetGate(), ObstacleMonitor()
        self.status = Status(State.DISARMED, Reason.NOT_ARMED)
        self.disarmed_for = Reason.NOT_ARMED, ""
        """Why it was last disarmed. This stays when it is armed again."""
        self.heartbeat = -math.inf
        """When the operator's last heartbeat arrived."""
        self.recorded = False
        """Whether the target is in a recording."""
        self.is_dry_run = False
        """Whether the last command must not reach a real base. A stop goes where the movement before it went."""
        self._zeros_left = 0
        self._command, self._commanded_at = VelocityCommand(), 0.0
        self._session, self._target_number = 0, 0
        self._armed_at = self._reported_at = -math.inf
        self._followed: TargetObservation | None = None
        """The newest observation that the robot has acted on since it last stopped. It is None while it stands."""
        self._target_speed = 0.0
        """How fast the target is moving away, in metres per second over the ground."""

    @property
    def armed(self) -> bool:
        return self.status.state is not State.DISARMED

    @property
    def state(self) -> str:
        """The status in words."""
        return str(self.status)

    def configure(self, parameters: FollowerSettings) -> None:
        self.parameters, self.settings = parameters, self.goal.applied_to(parameters) if self.goal else parameters

    def arm(self, now: float, goal: Goal | None = None) -> None:
        """Allows the robot to follow the present target, or else the next one, and no other.

        A `goal` replaces any earlier one, and holds until the robot is disarmed.
        It raises `InputError` if a required heartbeat is missing.
        """
        if self._lacks_heartbeat(now):
            raise InputError(f"there has been no heartbeat in the last {self.settings.heartbeat_timeout:g} s")
        self.goal = goal or self.goal
        self.configure(self.parameters)
        if not self.armed:
            self._armed_at = now
            self.gate.confirm_again(now)
            self._stop(self.gate.code, self.gate.reason)

    def disarm(self, reason: Reason, cause: str) -> None:
        """Stops the robot until it is armed again."""
        if self.armed:
            self._stop(reason, cause)
            self.obstacles.forget_passed()  # Someone else may move the robot now.
            self.status, self.goal, self.settings = Status(State.DISARMED, reason, cause), None, self.parameters
            self.disarmed_for = reason, cause

    def forecast(self, now: float) -> str:
        """Says in words whether the robot would move if it were armed now, and if not, why."""
        limits, seen = self.settings, self.gate.trusted
        if now - self._reported_at > TUNING.tracker_timeout:
            return "the robot will not move: nothing comes from the tracker"
        if reason := self.gate.reason_at(now) or self.obstacles.problem(now):
            return f"the robot will not move yet: {reason}"
        if not (seen and seen.distance and limits.max_speed):
            return f"the robot will only turn: {'there is no range' if limits.max_speed else 'max_speed is 0'}"
        if seen.distance <= limits.distance:
            return "the robot will not drive until the target is further away than the set distance"
        if not (limit := self.obstacles.speed_limit(limits, 0.0, now)):
            return f"the robot will not drive yet: {BLOCKED}"
        if limits.max_speed > limit == OBSTACLES.unguarded_speed:
            return f"the robot will follow at {OBSTACLES.unguarded_speed:g} m/s at most, as it cannot see obstacles"
        return "the robot will follow"

    def take(self, report: TargetReport, mounting: Mounting, now: float) -> None:
        """Takes in the tracker's report on one frame."""
        self._note_target(report, now)
        self.obstacles.add_depth(report, mounting, self.settings, now)
        if abs(mounting.yaw) > TUNING.max_camera_yaw:
            self.gate.close(Reason.NO_BEARING, "the camera looks backward, and the robot drives only forward")
        else:
            self.gate.take(report, mounting, now)

    def refuse(self, report: TargetReport, reason: str, now: float) -> None:
        """Takes the place of `take` for a report whose bearing cannot be used."""
        self._note_target(report, now)
        self.gate.close(Reason.NO_BEARING, reason)

    def _note_target(self, report: TargetReport, now: float) -> None:
        """Notes which target the tracker has. A change disarms the robot, even if it never got to see that target."""
        self._reported_at, session, number, recorded = now, report.session, report.number, report.recorded
        if (session, number, recorded) == (self._session, self._target_number, self.recorded):
            return
        if self._target_number:
            self.disarm(Reason.TARGET_CHANGED, "the target was changed" if number else "the target was cleared")
        if session != self._session:
            self.obstacles.forget_depth()
        self.gate, self._session, self._target_number, self.recorded = TargetGate(), session, number, recorded

    def command(self, now: float) -> VelocityCommand | None:
        """Returns the command to publish now, or None. Call it `TUNING.command_rate` times a second.

        After a stop, it returns a few zeros and then None, so that teleoperation can use the same topic. A stop
        overrides the acceleration limit.
        """
        seconds, self._commanded_at = min(now - self._commanded_at, 1 / TUNING.command_rate), now
        reason, seen = self.gate.reason_at(now) or self.obstacles.problem(now), self.gate.trusted
        if not self.armed:
            if self.gate.reason:  # Only an armed robot insists on the place where it last saw the target.
                self.gate.forget()
        elif self._lacks_heartbeat(now):
            self.disarm(Reason.NO_HEARTBEAT, "the heartbeat stopped")
        elif self.goal and self.goal.has_expired(now):
            self.disarm(Reason.NO_HEARTBEAT, "the link to the operator went silent")
        elif now - (seen.time if seen else self._armed_at) > self.settings.lost_timeout:
            self.disarm(Reason.LOST_TIMEOUT, f"no target for {self.settings.lost_timeout:g} s")
        elif reason or not seen:
            self._stop(self.gate.code if self.gate.reason else Reason.OBSTACLES_UNKNOWN, reason)
        else:
            self.obstacles.move(self._command.speed * seconds, self._command.turn * seconds)
            self._estimate_target_speed(seen)
            self._command, self.is_dry_run = self._steer(seen, seconds, now), self.recorded
            return self._command
        if not self._zeros_left:
            return None
        self._zeros_left -= 1
        return VelocityCommand()

    @property
    def stopping(self) -> bool:
        """Whether some of a stop's zero commands have yet to be sent."""
        return self._zeros_left > 0 and not self._followed

    def _stop(self, reason: Reason, cause: str) -> None:
        self._zeros_left = TUNING.stop_commands if self._followed else self._zeros_left
        self._command, self._followed, self._target_speed = VelocityCommand(), None, 0.0
        self.status = Status(State.WAITING, reason, cause)

    def _lacks_heartbeat(self, now: float) -> bool:
        return 0 < self.settings.heartbeat_timeout < now - self.heartbeat

    def _estimate_target_speed(self, observation: TargetObservation) -> None:
        last, self._followed = self._followed, observation
        if not (last and last.distance and observation.distance):
            self._target_speed = 0.0
        elif (seconds := (observation.stamp - last.stamp) / 1e9) > 0:
            away = (observation.distance - last.distance) / seconds + self._command.speed * math.cos(observation.angle)
            self._target_speed += (1 - math.exp(-seconds / TUNING.speed_smoothing_time)) * (away - self._target_speed)

    def _steer(self, observation: TargetObservation, seconds: float, now: float) -> VelocityCommand:
        """Applies the proportional control law, within the limits on speed and acceleration, and sets `status`."""
        limits, last = self.settings, self._command
        turn = _towards(0.0, TUNING.turn_gain * observation.angle, limits.max_turn_rate)
        turn = _towards(last.turn, turn, limits.max_turn_acceleration * seconds)
        if observation.distance is None:
            self.status = Status(State.TURNING, Reason.NO_RANGE, "no range")
            return VelocityCommand(0.0, turn)
        gap = observation.distance - limits.distance
        # The square root keeps the approach slow enough to brake within the acceleration limit.
        closing = min(TUNING.distance_gain * gap, math.sqrt(limits.max_acceleration * abs(gap)))
        wanted = min(max(TUNING.speed_feedforward * self._target_speed + closing, 0.0), limits.max_speed) * (
            gap > -TUNING.too_near
        )
        speed = _towards(last.speed, wanted * max(math.cos(observation.angle), 0.0), limits.max_acceleration * seconds)
        safe_speed = self.obstacles.speed_limit(limits, turn, now)
        if wanted and not safe_speed:
            self.status = Status(State.WAITING, Reason.OBSTACLE, BLOCKED)
        else:
            has_arrived = gap < TUNING.too_near and wanted < TUNING.standing_speed
            self.status = Status(State.FOLLOWING, Reason.AT_DISTANCE if has_arrived else Reason.NONE)
        return VelocityCommand(min(speed, safe_speed), turn)


def _towards(value: float, wanted: float, step: float) -> float:
    """Moves `value` towards `wanted` by at most `step`."""
    return value + min(max(wanted - value, -step), step)
