"""Tracking metrics. Boxes are arrays of shape (N, 4), and a row of NaN in the ground truth is a hidden target."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from .tuning import TUNING

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

IOU_THRESHOLDS = np.linspace(0, 1, 21)
"""The thresholds of OTB's success curve."""
PIXEL_THRESHOLDS = np.arange(51.0)
"""The thresholds of OTB's precision curve, in pixels."""
PRECISION_AT = 20
"""The centre error in pixels at which OTB reports precision."""
NORMALISED_THRESHOLDS = np.linspace(0, 0.5, 51)
"""The thresholds of TrackingNet's normalised precision curve, in target sizes."""
CONFIDENCE_THRESHOLDS = np.linspace(0, 1, 101)
"""The confidence thresholds over which the best long-term F-score is searched."""


def intersections(a: Floats, b: Floats) -> Floats:
    """Returns the area that each pair of boxes shares. The two arrays are broadcast against each other."""
    sides = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])
    return np.asarray(sides.clip(0).prod(-1))


def overlaps(a: Floats, b: Floats) -> Floats:
    """Returns the IoU of each pair of rows, or 0 where either is NaN."""
    common = intersections(a, b)
    return np.asarray(np.nan_to_num(common / (a[:, 2:].prod(1) + b[:, 2:].prod(1) - common)).clip(0, 1))


def offsets(boxes: Floats, truth: Floats) -> Floats:
    """Returns the vector from each true centre to the tracker's, in pixels."""
    return boxes[:, :2] + boxes[:, 2:] / 2 - truth[:, :2] - truth[:, 2:] / 2


def share_up_to(values: Floats, thresholds: Floats) -> Floats:
    """Returns, for each threshold, the share of the values that do not exceed it."""
    return np.asarray(np.searchsorted(np.sort(values), thresholds, side="right") / len(values), np.float64)


def success_curve(boxes: Floats, truth: Floats) -> Floats:
    """Returns the share of frames with an IoU above each of `IOU_THRESHOLDS`. The curve's mean is the AUC."""
    return 1 - share_up_to(overlaps(boxes, truth), IOU_THRESHOLDS)


def centre_errors(boxes: Floats, truth: Floats) -> Floats:
    return np.asarray(np.linalg.norm(offsets(boxes, truth), axis=1))


def normalised_precision(boxes: Floats, truth: Floats) -> float:
    """Returns TrackingNet's score: the area under the precision curve of centre errors in target sizes."""
    return float(
        share_up_to(np.linalg.norm(offsets(boxes, truth) / truth[:, 2:], axis=1), NORMALISED_THRESHOLDS).mean()
    )


def long_term(iou: Floats, visible: Flags, reported: Flags) -> tuple[float, float]:
    """Returns VOT-LT's precision and recall.

    Precision is the mean IoU over the frames with a reported box, and recall the mean over those with a visible target.
    """
    total_iou = float(iou[reported].sum())
    return total_iou / reported.sum() if reported.any() else 1.0, total_iou / max(int(visible.sum()), 1)


def f_score(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def reacquired(lost: Flags) -> Flags:
    """Marks the frames in which the tracker reports a box after having been lost."""
    return np.concatenate([[False], lost[:-1] & ~lost[1:]])


def followed(boxes: Floats, targets: Floats) -> NDArray[np.int64]:
    """Returns the index of the target that each box is on, or -1.

    `targets` has the shape (K, N, 4). A box stays with its current target while they overlap a little, and moves to
    another only if it fits that one well.
    """
    iou = np.array([overlaps(boxes, target) for target in targets]).T
    followed_index, current = np.full(len(boxes), -1), 0
    for index, row in enumerate(iou):
        if row[current] > TUNING.same_target_iou:
            followed_index[index] = current
        elif row.max() > TUNING.correct_iou:
            followed_index[index] = current = int(row.argmax())
    return followed_index


def reliability(confidence: Floats, correct: Flags) -> list[tuple[float, float, int]]:
    """Returns a reliability diagram with ten bins of confidence.

    Each bin that has frames gives its mean confidence, its share of correct boxes and its number of frames.
    """
    bins = np.minimum(confidence * 10, 9).astype(int)
    groups = (bins == index for index in np.unique(bins))
    return [(float(confidence[group].mean()), float(correct[group].mean()), int(group.sum())) for group in groups]


def calibration_error(confidence: Floats, correct: Flags) -> float:
    """Returns the mean gap between the confidence and the share of correct boxes, over the bins of `reliability`."""
    gaps = (abs(mean - share) * frames for mean, share, frames in reliability(confidence, correct))
    return sum(gaps) / len(correct)


def bootstrap_interval(differences: Floats) -> tuple[float, float]:
    """Returns the 95% confidence interval of the mean difference, by resampling the sequences."""
    picks = np.random.default_rng(0).integers(len(differences), size=(TUNING.bootstrap_resamples, len(differences)))
    low, high = np.percentile(differences[picks].mean(1), [2.5, 97.5])
    return float(low), float(high)


def spans(flags: Flags) -> list[tuple[int, int]]:
    """Returns each run of true values, as its first index and the index after its last."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))
