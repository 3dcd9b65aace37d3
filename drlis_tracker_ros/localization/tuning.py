"""The tuned numbers of localization."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class LocalizationTuning:
    # Matching a depth image to a box.
    same_frame_gap: float = 0.015
    """Seconds between stamps, about half a frame. With a depth image this close, waiting cannot bring a better one."""
    max_stamp_gap: float = 0.1
    """Seconds between stamps. A depth image that is further from the box shows another moment, and is not used."""
    max_wait: float = 0.15
    """Seconds that a box waits for its depth image. This must stay under the follower's limit for stale input."""
    max_people_depth_age: float = 0.3
    """Seconds. An older depth image gives no ranges to the people in view."""
    depth_timeout: float = 1.0
    """Seconds without a depth image after which boxes no longer wait for one."""
    depth_images_kept: int = 8
    """Depth images. At 30 Hz they cover a box that is a quarter of a second late."""
    noisy_depth_frames: int = 15
    """Depth that has changed in this many frames in a row has noise, so any repeat of it is a fault."""
    still_box_iou: float = 0.75
    """A box that overlaps an earlier one by less than this shows a movement, which the depth must show too."""
    aspect_tolerance: float = 0.02
    """The fraction by which the aspect ratios of depth and colour may differ, from rounding, and count as equal."""

    # Checking a calibration.
    widths_in_focal_lengths: tuple[float, float] = (0.02, 8.0)
    """The least and the greatest width of an image. For a pinhole camera they are fields of view of 1° and 152°."""
    max_focal_ratio: float = 2.5
    """The two focal lengths differ by at most this factor, which allows for pixels that are not square."""
    min_centre_share: float = 0.1
    """The principal point is at least this share of the image's size away from its edges."""
    max_reprojection_error: float = 1.0
    """Pixels. A ray that is projected back further than this from its pixel is wrong."""

    # Sampling depth for obstacles.
    cloud_grid: tuple[int, int] = (80, 48)
    """Columns and rows. At a field of view of 70°, a table leg of 3 cm is sure to be seen from 1.7 m."""
    max_cloud_depth: float = 10.0
    """Metres. Further points are left out, as the robot can stop well within that."""
    speckle_fraction: float = 0.08
    """A sample is a speckle unless a neighbour's depth is within this fraction of its own."""

    # Finding the target's surface in a depth image.
    min_depth: float = 0.05
    """Metres. Anything nearer is a missing reading."""
    max_depth: float = 60.0
    """Metres. Anything further is a missing reading."""
    bin_width: float = 0.04
    """The width of a bin in the histogram of log depth. A surface spans three bins, or about 12% of its depth."""
    min_surface_fraction: float = 0.07
    """A surface that fills less than this fraction of the box is too small to be the target."""
    background_score: float = -0.1
    """A surface's fraction of the box minus its fraction of the surroundings. Below this, it is background that shows
    through holes in the target."""
    min_core_fraction: float = 0.3
    """A nearer surface is preferred if it fills this fraction of the box's core, where a person's torso is."""
    min_core_readings: float = 0.2
    """With readings in less than this fraction of the core, the others are probably of what lies behind the target."""

    # Filtering the depth over time.
    smoothing_time: float = 0.05
    """Seconds. The filter's time constant, which is short so that the follower reacts promptly."""
    filter_timeout: float = 0.5
    """Seconds between depths after which the filter starts afresh."""
    jump_margin: float = 0.2
    """Metres. A depth counts as a jump if it is further than this from the prediction, plus the next two terms."""
    jump_fraction: float = 0.1
    """A fraction of the depth, because noise grows with distance."""
    jump_speed: float = 2.0
    """Metres per second since the last depth, because the target may have moved."""
    jump_frames: int = 3
    """Frames for which a jump is rejected, as something may be passing in front. After them it is accepted."""

    # Range from the target's height.
    edge_margin: float = 0.025
    """A fraction of the image's height. A tracker's box stops a little short of an edge that cuts off its target."""
    crouch_aspect: float = 1.4
    """A box whose width-to-height ratio is this many times the upright one shows a crouch, and gives no range."""
    narrowing_rate: float = 0.15
    """How much of the way the upright ratio moves to a narrower box in one frame. The tracker draws tighter boxes than
    a person does, so it follows quickly."""
    widening_rate: float = 0.001
    """The same for a wider box. It is tiny, so that a slow crouch is not learned as upright."""
    min_aspect: float = 0.75
    """The upright ratio never falls below this fraction of the first box's."""


TUNING = LocalizationTuning()
