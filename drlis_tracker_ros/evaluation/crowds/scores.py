"""Scoring a tracker's boxes on a run as held, wrong and clean."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..metrics import Flags, Floats, overlaps
from ..tuning import TUNING as EVALUATION
from .runs import Run
from .tuning import TUNING


class RunScore(NamedTuple):
    """The measures of one run. Those of a scene or a data set are their means over its runs."""

    held: float
    """The share of the visible frames with a reported box on the person. It is NaN if no frame is visible."""
    wrong: float
    """The share of the reported boxes that are wrong. It is 0 if none was reported."""
    clean: bool
    """Whether there were so few wrong boxes that a robot would not have followed them."""


def wrong_frames(run: Run, boxes: Floats, lost: Flags) -> Flags:
    """Marks the frames with a reported box that is off the person, or that comes when they are not there."""
    return ~lost & (overlaps(boxes, run.truth) < TUNING.wrong_iou)


def score_run(run: Run, boxes: Floats, lost: Flags) -> RunScore:
    """Scores a tracker's box and its `lost` flag on each frame of the run."""
    held = ~lost & (overlaps(boxes, run.truth) > EVALUATION.correct_iou)
    wrong = int(wrong_frames(run, boxes, lost).sum())
    return RunScore(
        float(held[run.visible].mean()) if run.visible.any() else np.nan,
        wrong / max(int((~lost).sum()), 1),
        wrong <= TUNING.clean_s * run.rate,
    )
