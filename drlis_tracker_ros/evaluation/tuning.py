"""The numbers that this project chose for its evaluation. Those that a public benchmark fixes are in `metrics`."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class EvaluationTuning:
    """The tuned numbers of the `evaluation` package. Changing most of them makes old and new scores incomparable."""

    correct_iou: float = 0.5
    """A box is correct if its IoU with the truth is above this, the usual threshold in detection and tracking."""
    same_target_iou: float = 0.3
    """A box stays with a target while their IoU is above this. It is below `correct_iou` so that jitter is ignored."""
    off_target_iou: float = 0.2
    """The report shows a box as a failure below this IoU, where it has left the target and is not merely loose."""
    disagreement_iou: float = 0.3
    """Two trackers disagree if the IoU of their boxes is below this, so that at most one of them can be accurate."""
    bootstrap_resamples: int = 10_000
    """The number of resamples behind a confidence interval. This many make its ends stable."""

    cutaway_frames_before: int = 40
    """The frames in which the tracker learns the target before the cut-away test cuts to another clip."""
    cutaway_frames_absent: int = 30
    """The default number of frames from the other clip: one second at 30 Hz."""
    cutaway_frames_after: int = 15
    """The frames that the tracker has to find the target again after the cut back: half a second at 30 Hz."""
    cutaway_grace_frames: int = 3
    """The first frames of the other clip are not scored, because a tracker needs a few to declare a loss."""
    cutaway_clip_offset: int = 7
    """The other clip is this many places on in the list, because clips with adjacent names often share a scene."""

    failures_shown: int = 4
    """The report has thumbnails of this many failures for each tracker and sequence, which fill one row."""
    thumbnail_side: int = 256
    """The longer side of a thumbnail in pixels. Thumbnails are embedded in the report, so they set its size."""
    disagreements_listed: int = 10
    """The summary lists this many of a sequence's longest disagreements, so that a long bag keeps it short."""

    uncertainty_weight: float = 0.1
    """How much low confidence adds to disagreement when frames are ranked for labelling. It mostly breaks ties."""
    label_spacing: int = 4
    """Frames to label are at least 1/this of an even spacing apart, because adjacent frames add little."""


TUNING = EvaluationTuning()
