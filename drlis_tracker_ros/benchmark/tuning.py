"""How long each measurement of the benchmark runs, and how its results are rated."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class BenchmarkTuning:
    """The tuned numbers of the `benchmark` package."""

    frames_per_turn: int = 50
    """The trackers take turns of this many frames, so that other load on the machine affects them all alike."""
    visible_frames: int = 40
    """The number of frames at the start of the generated scene that are used where the target must stay in view."""
    size_rounds: int = 7
    """Each image size is timed this many times, in turn with the others. The median hides short disturbances."""
    part_repeats: int = 25
    """Each processing step is timed this many times. The median hides the first call's warm-up."""
    gpu_auc_tolerance: float = 0.01
    """A model's AUC on the GPU may differ from the CPU's by this much, because the two round differently."""


@dataclass(frozen=True)
class FollowingTuning:
    """The robot of the closed-loop benchmark, and how its episodes are scored. Lengths are metres."""

    camera_heights: tuple[float, float] = (0.5, 1.3)
    robot_radius: float = 0.25
    person_radius: float = 0.25
    contact_speed: float = 0.05
    """A contact counts as the robot's doing above this speed, in metres per second."""
    wrong_iou: float = 0.1
    wrong_metres: float = 0.5
    """An episode went after the wrong person if the robot drove this far after boxes with less than that IoU."""
    arrival_metres: float = 0.5
    """The robot has arrived if it ends this near to the set distance."""
    moving_speed: float = 0.2
    plain_view: float = 0.95
    """A stop from above that speed is needless if this share of the target is in view, and the way is free."""


TUNING, FOLLOWING = BenchmarkTuning(), FollowingTuning()
