"""The tuned numbers of the tracker node. What a user may set is in `settings.py`."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class TrackerNodeTuning:
    """Periods that are checked on a tick lie a little under a whole number of ticks, so that jitter skips none."""

    tick_seconds: float = 0.1
    """The period of the node's housekeeping, and of its load reports to the selector."""
    idle_status_seconds: float = 0.95
    """The period of the IDLE status, which shows that the node is alive while it has no target."""
    over_budget_ratio: float = 1.5
    """Diagnostics warn when the trackers use this many times their CPU budget. Smaller excesses pass by themselves."""
    setup_warning_seconds: float = 30.0
    """The time between warnings about a fault in the set-up, which will last until someone changes it."""
    refused_box_warning_seconds: float = 1.0
    """The time between warnings about refused boxes. It is short, since a person waits for each answer."""

    camera_pause_seconds: float = 0.2
    """After this long without an image, the publishers are looked up again: the camera may have been replaced."""
    camera_review_seconds: float = 2.0
    """The period over which images that were lost in transport are counted."""
    camera_silence_seconds: float = 3.0
    """A camera that sends nothing for this long gets a warning. Discovery alone can take a second or two."""
    tolerated_loss_share: float = 0.1
    """The share of a review period's images that may be lost in transport without a warning."""
    tolerated_loss_count: int = 2
    """This many lost images never cause a warning, so that a slow camera's single losses do not."""

    max_model_gap_seconds: float = 0.3
    """DRL-IS runs at least this often whatever the CPU budget, since only it can tell that the target is lost."""
    next_image_intervals: float = 1.5
    """The next image is expected within this many of the last interval, which allows for one that comes late."""
    selector_timeout_seconds: float = 1.0
    """A selection holds for this long. After that the selector node is taken to have ended."""
    idle_load_seconds: float = 0.45
    """The period of load reports while there is no target. It must stay under half of the selector's timeout."""

    people_seconds: float = 0.19
    """The time between searches for everyone in view."""
    people_share: float = 0.04
    slowest_people_seconds: float = 0.5
    """On a slow processor the searches are spaced to take this share of a core, but no further than this apart."""
    preview_seconds: float = 0.09
    preview_pixels: int = 640
    """The time between the images for the web page, and the length of their longer side at most."""
    follower_timeout_seconds: float = 1.0
    """The debug image leaves out the follower's state once it has been silent for this long."""

    click_expiry_seconds: float = 5.0
    """How long a first click waits for the opposite corner, so that a stray click does not spoil the next box."""
    click_lag_seconds: float = 5.0
    """A click whose stamp is up to this much older than the newest image names the image that the viewer showed."""
    debug_jpeg_quality: int = 60
    """From 0 to 100. It is low, because the compressed debug image is meant for a slow wireless link."""
    marker_seconds: float = 0.19
    """The period of the rviz markers, and so the time between two points of the trail."""
    trail_points: int = 100
    """The length of the trail, which makes 20 seconds."""


TUNING = TrackerNodeTuning()
