"""The numbers that define the measures in crowds."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class CrowdTuning:
    """The tuned numbers of the evaluation in crowds. Changing them makes old and new scores incomparable."""

    max_rows: int = 540
    """Taller frames are scaled down to this many rows, which is about what a robot's camera gives."""
    visible_share: float = 0.5
    """A person is visible if at least this share of them shows, and they are tall enough."""
    min_height_share: float = 1 / 9
    """A person whose box is under this share of the image's height is too far away to be followed."""
    start_share: float = 0.9
    """A run starts when this share of the person shows, because a user would not pick someone half hidden."""
    min_visible_s: float = 3.0
    """A run needs more than this many seconds of visible frames, or it would hardly test anything."""
    tail_s: float = 3.0
    """A run ends this many seconds after the person was last visible, to see whether the tracker lets go."""
    runs_per_scene: int = 16
    """A scene gives at most this many runs, so that a dense one does not outweigh the others."""

    wrong_iou: float = 0.1
    """A box is wrong if its IoU with the person's is under this, where it is on something else and not merely loose."""
    clean_s: float = 0.5
    """A run is clean with at most this many seconds of wrong boxes, in which a robot does not get far."""

    gap_period_s: int = 3
    """In the test with gaps, the last second of each period of this many seconds is black."""
    save_after_s: float = 1.5
    """In the test from a saved target, the tracker follows the person for this many seconds before it saves them."""
    restart_s: float = 1.0
    """The seconds between saving the target and the first frame after loading it, as if the node had restarted."""

    mistakes_shown: int = 2
    """The report has pictures of this many of the longest mistakes, for each run and test."""
    picture_margin: float = 1.3
    """A picture shows this many times the extent of its boxes, so that the people around them are seen too."""


TUNING = CrowdTuning()
