"""The tuned numbers of the follower. The limits that a user sets are in `FollowerSettings`."""

from __future__ import annotations

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class FollowTuning:
    command_rate: int = 30
    """Commands per second, which matches a usual camera."""
    stale_after: float = 0.24
    """Seconds without a new image before the robot stops. With one more tick, the stop comes within 0.3 s."""
    stop_commands: int = 5
    """The number of zero commands in a stop. Several are sent in case the base misses one."""

    tracker_timeout: float = 2.0
    """Seconds without a report after which the tracker counts as absent. Without a target, it reports once a second."""
    max_camera_yaw: float = math.radians(120)
    """A robot whose camera looks further back than this would lose its target by turning towards it."""
    pose_memory: float = 5.0
    """Seconds without a pose after which the target may be anywhere, as it may for a follower that is armed again."""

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
    standing_speed: float = 0.1
    """Metres per second. A robot that is this slow, and that near to the set distance, reports that it is there."""


@dataclass(frozen=True)
class FloorTuning:
    """How the floor is found in depth. Lengths are metres, and angles radians."""

    min_points: int = 30
    sampled_points: int = 500
    guesses: int = 60
    """The planes that RANSAC tries in a frame in which the known floor no longer fits."""
    tolerance: float = 0.015
    tolerance_fraction: float = 0.008
    """A point lies on a plane within this distance, plus this fraction of its depth, since noise grows with that."""
    min_share: float = 0.06
    min_extent: float = 0.04
    """The floor holds this share of the points, and they have this deviation both ways, unlike a row on a wall."""
    max_share_below: float = 0.1
    """Reflections put some points below a glossy floor. With more than this share, the plane is a table's top."""
    camera_heights: tuple[float, float] = (0.06, 3.0)
    max_rise: float = 0.05
    """A plane that is higher than the known floor by more than this is an obstacle's top."""
    usual_share: float = 0.1
    """A height at which the floor was found in this share of the frames stays known."""
    max_tilt: float = math.radians(78)
    max_measured_tilt: float = math.radians(20)
    """How far the floor may be from the pitch that is assumed, and from a roll or a pitch that TF gives."""
    doubtful_tilt: float = math.radians(40)
    """A plane that is further from the assumed pitch may be a wall before a camera that looks up."""


@dataclass(frozen=True)
class ObstacleTuning:
    """What counts as an obstacle. Lengths are metres."""

    unguarded_speed: float = 0.3
    """The top speed in metres per second without a source of obstacles. A person can easily step aside from it."""
    min_speed: float = 0.03
    """A lower limit than this is a stop, so that noise does not make the robot creep."""
    min_height: float = 0.05
    min_height_fraction: float = 0.015
    """An obstacle rises this far above the floor, plus this fraction of its depth."""
    headroom: float = 0.1
    """The robot is taken to reach at least this far above its camera."""
    side_margin: float = 0.05
    """This is added to each side of the robot. It is small, so that doorways stay passable."""
    noise_margin: float = 0.05
    """This is added to the user's margin, so that noise in the depth does not eat into that."""
    view_margin: float = 0.15
    """The robot stops this far before a low or a hanging obstacle would pass out of the image."""
    object_depth: float = 0.4
    step: float = 0.1
    """Points within this depth belong to one obstacle. They are sorted into steps of this length to find out."""
    max_distance: float = 30.0
    good_coverage: float = 0.4
    min_coverage: float = 0.2
    """Depth guards the path once the first share of the path's image has readings, and is blind under the second."""
    dense_points: int = 900
    """An image with this many points comes from a working sensor, so a hole over the path may be a near obstacle."""
    scan_sector: float = math.radians(10)
    """A scanner must have a beam within this angle of straight ahead."""
    max_scan_delay: float = 0.5
    """Seconds. A scan that arrives later than this after its stamp is of no use."""
    memory_radius: float = 1.2
    memory_cell: float = 0.03
    """What has left the image sideways is remembered within this radius, with one point in each cell of this size."""


TUNING, FLOOR, OBSTACLES = FollowTuning(), FloorTuning(), ObstacleTuning()
