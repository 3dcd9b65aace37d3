"""The tuned numbers of the follower. The limits that a user sets are in `FollowerSettings`."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class FollowTuning:
    command_rate: int = 30
    """Commands per second, which matches a usual camera."""
    stale_after: float = 0.24
    """Seconds without a new image before the robot stops. With one more tick, the stop comes within 0.3 s."""
    stop_commands: int = 5
    """The number of zero commands in a stop. Several are sent in case the base misses one."""

    # When the tracker is trusted.
    start_confidence: float = 0.6
    """The confidence, from 0 to 1, that the robot needs to start moving."""
    stop_confidence: float = 0.25
    """A moving robot stops below this confidence. It is lower, so that a brief dip does not cause a stop."""
    start_frames: int = 5
    """Confident frames in a row that the robot needs to start moving, so that one wrong box cannot move it."""

    # How far the target can have moved between two observations.
    target_speed: float = 2.0
    """Metres per second, a fast walk."""
    position_margin: float = 0.4
    """Metres that are allowed on top of that, for the jitter of the box."""
    position_margin_fraction: float = 0.1
    """A fraction of the distance that is also allowed, because range errors grow with distance."""
    target_turn_rate: float = 1.0
    """Radians per second. Without a range, only the change of angle can be checked."""
    angle_margin: float = 0.25
    """Radians that are allowed on top of that, for the jitter of the box."""

    # The control law.
    distance_gain: float = 1.5
    """Metres per second of speed for each metre of distance error."""
    turn_gain: float = 2.5
    """Radians per second of turning for each radian of angle to the target."""
    speed_feedforward: float = 0.8
    """The fraction of the target's speed that is added to the command. All of it would wind up if the wheels stuck."""
    speed_smoothing_time: float = 0.25
    """Seconds. The time constant of the estimate of the target's speed, which is a noisy difference of ranges."""
    too_near: float = 0.1
    """Metres inside the set distance at which the robot stands still, even if the target is moving away."""


TUNING = FollowTuning()
