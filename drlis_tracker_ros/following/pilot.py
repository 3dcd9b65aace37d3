"""The follower's rules: when the robot may move, and how fast. Times are seconds on the steady clock."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..errors import InputError
from ..settings import FollowerSettings

RATE = 30
STALE = 0.24
"""With one tick more, the stop comes within 0.3 s of the last image."""
ZEROS = 5
SURE, UNSURE = 0.6, 0.25
"""The confidence to set off at, and to stop under."""
SURE_FRAMES = 5
TARGET_SPEED, TARGET_TURN = 2.0, 1.0
"""Metres and radians a second: how fast a target can plausibly move away from where it was seen."""
GAIN, TURN_GAIN = 1.5, 2.5
PACE = 0.8
"""The share of the target's speed that is matched outright. All of it would wind up while the wheels are blocked."""
PACE_SECONDS = 0.25
TOO_NEAR = 0.1
"""Metres inside the set distance at which the robot stands, whatever the target does."""


class Sight(NamedTuple):
    """The target in one frame, over the ground."""

    stamp: int
    time: float
    """When its image arrived."""
    confidence: float
    angle: float
    """Radians to the left."""
    distance: float | None

    def could_follow(self, last: Sight) -> bool:
        elapsed, turn = abs(self.time - last.time), abs(math.remainder(self.angle - last.angle, math.tau))
        if self.distance is None or last.distance is None:
            return turn < 0.25 + TARGET_TURN * elapsed
        moved = math.hypot(self.distance * math.cos(turn) - last.distance, self.distance * math.sin(turn))
        return moved < 0.4 + 0.1 * last.distance + TARGET_SPEED * elapsed


class Command(NamedTuple):
    speed: float = 0.0
    turn: float = 0.0


def over_ground(forward_left_up: Sequence[float], metres: float | None) -> tuple[float, float | None]:
    """The angle and the distance of a unit vector with this range."""
    forward, left, _ = forward_left_up
    return math.atan2(left, forward), metres and metres * math.hypot(forward, left)


def from_optical(bearing: Sequence[float], pitch: float) -> tuple[float, float, float]:
    """Forward, left and up, for a camera that looks ahead and `pitch` degrees down."""
    (right, down, ahead), sin, cos = bearing, math.sin(math.radians(pitch)), math.cos(math.radians(pitch))
    return ahead * cos - down * sin, -right, -ahead * sin - down * cos


class Pilot:
    def __init__(self, settings: FollowerSettings) -> None:
        self.settings = settings
        self.armed, self.state = False, "disarmed"
        self.heartbeat = -math.inf
        """When the operator's last one came."""
        self._moving, self._zeros, self._command, self._commanded = False, 0, Command(), 0.0
        self._stamp, self._streak, self._pace, self._held = -1, 0, 0.0, 0.0
        self._seen: Sight | None = None
        self._followed: Sight | None = None
        self._plausible, self._number = True, 0

    def arm(self, now: float) -> None:
        if self._lacks_heartbeat(now):
            raise InputError(f"there has been no heartbeat in the last {self.settings.heartbeat_timeout:g} s")
        if not self.armed:
            self.armed, self._held, self._followed, self._seen = True, now, None, None
            self.stop("no target yet")

    def disarm(self, reason: str) -> None:
        if self.armed:
            self.stop(reason)
            self.armed, self.state = False, f"disarmed: {reason}"

    def stop(self, reason: str) -> None:
        """At once, whatever the acceleration limit."""
        self._zeros = ZEROS if self._moving else self._zeros
        self._moving, self._command, self._streak, self._pace = False, Command(), 0, 0.0
        self.state = f"waiting: {reason}" if self.armed else self.state

    def identify(self, number: int) -> None:
        """Which target the tracker has. The robot was armed for one, and follows no other."""
        if number != self._number:
            self._number, self._seen = number, None
            if self._followed:
                self.disarm("the target was changed" if number else "the target was cleared")

    def see(self, sight: Sight) -> None:
        if sight.stamp == self._stamp or not self.armed:
            return
        last, went_back, self._stamp = self._seen, sight.stamp < self._stamp, sight.stamp
        if sight.confidence < (UNSURE if self._moving else SURE):
            self.stop("the tracker is unsure")
            return
        if not (last and sight.time - last.time < STALE and sight.could_follow(last)):
            # Judged where it turns up, or a look-alike would become plausible by standing there.
            self._plausible = self._followed is None or sight.could_follow(self._followed)
            self.stop("confirming the target" if self._plausible else "the target cannot have got there")
        elif went_back:
            self.stop("time went back")
        elif self._moving:
            self._measure_pace(sight, last)
        self._seen, self._streak = sight, self._streak + self._plausible
        if self._streak >= SURE_FRAMES:
            self._moving, self._followed, self._held = True, sight, sight.time
            self.state = "following" if sight.distance else "turning only: no range"

    def command(self, now: float) -> Command | None:
        """Call it RATE times a second. After a stop come a few zeros and then nothing, so that teleop works."""
        if self._lacks_heartbeat(now):
            self.disarm("the heartbeat stopped")
        elif now - self._held > self.settings.lost_timeout:
            self.disarm(f"no target for {self.settings.lost_timeout:g} s")
        elif self._moving and now - self._held > STALE:
            self.stop("the input is stale")
        seconds, self._commanded = min(now - self._commanded, 1 / RATE), now
        if self._moving and self._followed:
            self._command = self._steer(self._followed, seconds)
            return self._command
        if not self._zeros:
            return None
        self._zeros -= 1
        return Command()

    @property
    def stopping(self) -> bool:
        return self._zeros > 0 and not self._moving

    def _lacks_heartbeat(self, now: float) -> bool:
        return 0 < self.settings.heartbeat_timeout < now - self.heartbeat

    def _measure_pace(self, sight: Sight, last: Sight) -> None:
        if sight.distance and last.distance:
            seconds = (sight.stamp - last.stamp) / 1e9
            away = (sight.distance - last.distance) / seconds + self._command.speed * math.cos(sight.angle)
            self._pace += (1 - math.exp(-seconds / PACE_SECONDS)) * (away - self._pace)
        else:
            self._pace = 0.0

    def _steer(self, sight: Sight, seconds: float) -> Command:
        limits, last = self.settings, self._command
        turn = _towards(0.0, TURN_GAIN * sight.angle, limits.max_turn_rate)
        turn = _towards(last.turn, turn, limits.max_turn_acceleration * seconds)
        if sight.distance is None:
            return Command(0.0, turn)
        gap = sight.distance - limits.distance
        closing = min(GAIN * gap, math.sqrt(limits.max_acceleration * abs(gap)))
        wanted = min(max(PACE * self._pace + closing, 0.0), limits.max_speed) * (gap > -TOO_NEAR)
        speed = _towards(last.speed, wanted * max(math.cos(sight.angle), 0.0), limits.max_acceleration * seconds)
        return Command(speed, turn)


def _towards(value: float, wanted: float, step: float) -> float:
    return value + min(max(wanted - value, -step), step)
