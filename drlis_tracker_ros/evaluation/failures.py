"""Collecting thumbnails of a tracker's longest failures while a sequence plays."""

from __future__ import annotations

from dataclasses import dataclass

from ..core.frame import Pixels
from ..core.tracker import Estimate
from ..datasets.playback import LabelledFrame
from .thumbnails import thumbnail
from .tuning import TUNING


@dataclass
class Failure:
    """Consecutive frames with the same kind of failure, with the number, stamp and thumbnail of the first."""

    kind: str
    number: int
    stamp: int
    thumbnail: Pixels
    frames: int = 0


def failure_kind(sample: LabelledFrame, estimate: Estimate, others: list[Estimate]) -> str | None:
    """Names what is wrong with an estimate, or returns `None`.

    On a frame without ground truth, only a loss or a disagreement with the other trackers can be seen.
    """
    if not sample.labelled:
        if estimate.lost:
            return "lost"
        overlaps = (estimate.box.iou(other.box) for other in others if not other.lost)
        return "disputed" if any(iou < TUNING.disagreement_iou for iou in overlaps) else None
    if sample.truth is None:
        return None if estimate.lost else "claimed while hidden"
    if estimate.lost:
        return "lost while visible"
    return "off target" if estimate.box.iou(sample.truth) < TUNING.off_target_iou else None


class FailureLog:
    """Keeps the longest few failures of one tracker on one sequence."""

    def __init__(self) -> None:
        self._longest: list[Failure] = []
        self._current: Failure | None = None

    def add(self, sample: LabelledFrame, estimate: Estimate, others: list[Estimate]) -> None:
        """Records one frame. `others` are the estimates of all trackers for it."""
        kind = failure_kind(sample, estimate, others)
        if self._current and self._current.kind != kind:
            self.close()
        if kind and not self._current:
            number, stamp, frame, _ = sample.decoded
            picture = thumbnail(frame.bgr(), sample.truth, None if estimate.lost else estimate.box)
            self._current = Failure(kind, number, stamp, picture)
        if self._current:
            self._current.frames += 1

    def close(self) -> list[Failure]:
        """Ends the current failure, and returns the longest ones so far in the order of their frames."""
        if self._current:
            by_length = sorted([*self._longest, self._current], key=lambda failure: -failure.frames)
            self._longest = by_length[: TUNING.failures_shown]
            self._current = None
        return sorted(self._longest, key=lambda failure: failure.number)
