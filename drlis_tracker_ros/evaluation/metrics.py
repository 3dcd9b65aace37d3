"""Scores of boxes against the truth. Boxes are arrays (N, 4); a row of NaN in the truth is a hidden target."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

OVERLAPS = np.linspace(0, 1, 21)
PIXELS = np.arange(51.0)
PRECISION_AT = 20
NORMALISED = np.linspace(0, 0.5, 51)
CONFIDENCES = np.linspace(0, 1, 101)
RESAMPLES = 10_000
RIGHT = 0.5
"""The IoU above which a box is right."""
STAYS_ON = 0.3


def overlaps(a: Floats, b: Floats) -> Floats:
    """`Box.iou` for each row; 0 where either is NaN."""
    sides = np.minimum(a[:, :2] + a[:, 2:], b[:, :2] + b[:, 2:]) - np.maximum(a[:, :2], b[:, :2])
    common = sides.clip(0).prod(1)
    return np.asarray(np.nan_to_num(common / (a[:, 2:].prod(1) + b[:, 2:].prod(1) - common)).clip(0, 1))


def offsets(boxes: Floats, truth: Floats) -> Floats:
    return boxes[:, :2] + boxes[:, 2:] / 2 - truth[:, :2] - truth[:, 2:] / 2


def share_up_to(values: Floats, thresholds: Floats) -> Floats:
    return np.asarray(np.searchsorted(np.sort(values), thresholds, side="right") / len(values), np.float64)


def success_curve(boxes: Floats, truth: Floats) -> Floats:
    """The share of frames with an IoU above each of `OVERLAPS`. Its mean is the AUC."""
    return 1 - share_up_to(overlaps(boxes, truth), OVERLAPS)


def centre_errors(boxes: Floats, truth: Floats) -> Floats:
    return np.asarray(np.linalg.norm(offsets(boxes, truth), axis=1))


def normalised_precision(boxes: Floats, truth: Floats) -> float:
    """As in TrackingNet: the area under the precision curve of centre errors in target sizes, up to 0.5."""
    return float(share_up_to(np.linalg.norm(offsets(boxes, truth) / truth[:, 2:], axis=1), NORMALISED).mean())


def long_term(iou: Floats, visible: Flags, reported: Flags) -> tuple[float, float]:
    """VOT-LT's precision (mean IoU where a box is reported) and recall (where the target is visible)."""
    earned = float(iou[reported].sum())
    return earned / reported.sum() if reported.any() else 1.0, earned / max(int(visible.sum()), 1)


def f_score(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def reacquired(lost: Flags) -> Flags:
    """The frames that report a box after one that did not."""
    return np.concatenate([[False], lost[:-1] & ~lost[1:]])


def followed(boxes: Floats, targets: Floats) -> NDArray[np.int64]:
    """Which of the `targets` (K, N, 4) each box is on, or -1. It stays on one while their IoU is above 0.3."""
    iou = np.array([overlaps(boxes, target) for target in targets]).T
    on, current = np.full(len(boxes), -1), 0
    for index, row in enumerate(iou):
        if row[current] > STAYS_ON or row.max() > RIGHT:
            on[index] = current = current if row[current] > STAYS_ON else int(row.argmax())
    return on


def reliability(confidence: Floats, right: Flags) -> list[tuple[float, float, int]]:
    """For each tenth of the confidence that has frames: its mean, the share of right boxes, and the frames."""
    tenths = np.minimum(confidence * 10, 9).astype(int)
    groups = (tenths == tenth for tenth in np.unique(tenths))
    return [(float(confidence[group].mean()), float(right[group].mean()), int(group.sum())) for group in groups]


def bootstrap_interval(differences: Floats) -> tuple[float, float]:
    """95%, of the mean, from resampling the sequences."""
    picks = np.random.default_rng(0).integers(len(differences), size=(RESAMPLES, len(differences)))
    low, high = np.percentile(differences[picks].mean(1), [2.5, 97.5])
    return float(low), float(high)


def spans(flags: Flags) -> list[tuple[int, int]]:
    """Each run of true values, as its first index and the one after its last."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))
