"""Computing the figures of `summary.json` from the results of the sequences. A figure that does not apply is `None`."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ..core.tracker import Action
from . import metrics
from .sequence import SequenceResult
from .trace import SequencePass, Trace
from .tuning import TUNING

Figures = dict[str, Any]

FORMAT = 1
"""The version of the layout of `summary.json`."""
ACCURACY = ("auc", "precision", "normalised_precision")
AVERAGED = (
    *ACCURACY,
    *("centre_error_mean", "centre_error_std", "lost_share", "dropped_share", "disputed_share"),
    *("backward_auc", "backward_precision", "both_ways_auc", "reset_accuracy", "claimed", "recovered"),
    *("longterm_precision", "longterm_recall", "neighbour_share"),
)
"""The figures that are averaged over the sequences."""
SUMMED = (
    *("frames", "labelled_frames", "reacquisitions", "reset_failures", "identity_switches"),
    *("false_reacquisitions", "seconds_absent", "cutaway_false_reacquisitions", "cutaway_seconds_absent"),
)
"""The figures that are added up over the sequences."""


def mean(values: Iterable[float | None]) -> float | None:
    """Returns the mean of the values that are neither `None` nor NaN, or `None` if there are no such values."""
    known = [value for value in values if value is not None and not math.isnan(value)]
    return float(np.mean(known)) if known else None


def accuracy(run: SequencePass, label: str) -> Figures:
    """Scores the labelled frames that show the target. A lost frame is scored with the last box the tracker trusted."""
    visible = run.timeline.visible
    if label not in run.traces or not visible.any():
        return {}
    boxes, truth = run.traces[label].boxes[visible], run.timeline.truth[visible]
    errors, success = metrics.centre_errors(boxes, truth), metrics.success_curve(boxes, truth)
    precision = metrics.share_up_to(errors, metrics.PIXEL_THRESHOLDS)
    return {
        "auc": float(success.mean()),
        "precision": float(precision[metrics.PRECISION_AT]),
        "normalised_precision": metrics.normalised_precision(boxes, truth),
        "centre_error_mean": float(errors.mean()),
        "centre_error_std": float(errors.std()),
        "success_curve": success,
        "precision_curve": precision,
    }


def _long_term(run: SequencePass, label: str) -> Figures:
    """Returns the long-term figures, which apply only if the target is hidden in some labelled frame."""
    trace, labelled, visible = run.traces[label], run.timeline.labelled, run.timeline.visible
    if not (labelled & ~visible).any():
        return {}
    iou, reported = metrics.overlaps(trace.boxes, run.timeline.truth), labelled & ~trace.lost
    precision, recall = metrics.long_term(iou, visible, reported)
    curve = [
        metrics.long_term(iou, visible, reported & (trace.confidence >= threshold))
        for threshold in metrics.CONFIDENCE_THRESHOLDS
    ]
    absent, stamps = labelled & ~visible, run.timeline.stamps
    return {
        "longterm_precision": precision,
        "longterm_recall": recall,
        "longterm_curve": np.array(curve),
        "false_reacquisitions": int((metrics.reacquired(trace.lost) & absent).sum()),
        "seconds_absent": float(np.diff(stamps, prepend=stamps[0])[absent].sum() / 1e9),
    }


def _identity(result: SequenceResult, label: str) -> Figures:
    """Measures how often the box moves to another annotated target, up to the last frame that shows its own."""
    timeline, trace = result.forward.timeline, result.forward.traces[label]
    if not result.neighbours or not timeline.visible.any():
        return {}
    boxes = np.where(trace.lost[:, None], np.nan, trace.boxes)
    followed_index = metrics.followed(boxes, np.array([one.truth for one in (timeline, *result.neighbours)]))
    followed_index = followed_index[: np.flatnonzero(timeline.visible)[-1] + 1]
    on_a_target = followed_index[followed_index >= 0]
    switches = (np.diff(on_a_target, prepend=0) != 0) & (on_a_target > 0)
    return {"identity_switches": int(switches.sum()), "neighbour_share": float((followed_index > 0).mean())}


def calibration(runs: Iterable[tuple[Trace, metrics.Floats, metrics.Flags]]) -> Figures:
    """Compares the confidence with the share of correct boxes. Each run is a trace, its truth and its labelled frames.

    It uses the labelled frames that were not dropped, apart from the first of each run, whose box was given.
    """
    confidences, correct_flags = [np.empty(0)], [np.empty(0, bool)]
    for trace, truth, labelled in runs:
        scored = (labelled & ~trace.dropped)[1:]
        confidences.append(trace.confidence[1:][scored])
        correct_flags.append(metrics.overlaps(trace.boxes, truth)[1:][scored] > TUNING.correct_iou)
    confidence, correct = np.concatenate(confidences), np.concatenate(correct_flags)
    bins = metrics.reliability(confidence, correct)
    return {
        "reliability": bins or None,
        "calibration_error": metrics.calibration_error(confidence, correct) if bins else None,
        "brier": float(np.square(confidence - correct).mean()) if bins else None,
    }


def disputes(run: SequencePass) -> list[Figures]:
    """Returns the longest runs of frames in which the trackers disagree, in the order of time."""
    numbers, stamps = run.timeline.numbers, run.timeline.stamps
    runs = sorted(metrics.spans(run.disputed), key=lambda span: span[0] - span[1])
    return [
        {"first_frame": numbers[start], "last_frame": numbers[stop - 1], "stamp": stamps[start] / 1e9}
        for start, stop in sorted(runs[: TUNING.disagreements_listed])
    ]


def sequence_figures(result: SequenceResult, label: str) -> Figures:
    """Returns all the figures of one tracker on one sequence."""
    run, trace = result.forward, result.forward.traces[label]
    figures = accuracy(run, label) | _long_term(run, label) | _identity(result, label)
    figures |= {
        "frames": len(trace.lost),
        "labelled_frames": int(run.timeline.labelled.sum()),
        "lost_share": float(trace.lost.mean()),
        "dropped_share": float(trace.dropped.mean()),
        "reacquisitions": int(metrics.reacquired(trace.lost).sum()),
    }
    if len(run.traces) > 1:
        figures |= {"disputed_share": float(run.disputed.mean()), "disputes": disputes(run)}
    if result.backward and (back := accuracy(result.backward, label)):
        figures |= {"backward_auc": back["auc"], "backward_precision": back["precision"]}
        figures["both_ways_auc"] = (back["auc"] + figures["auc"]) / 2
    if reset := result.resets.get(label):
        figures |= {"reset_accuracy": mean([reset.accuracy]), "reset_failures": reset.failures}
    if cutaway := result.cutaways.get(label):
        figures |= {"claimed": cutaway.claimed, "recovered": float(cutaway.recovered)}
        figures["cutaway_false_reacquisitions"] = cutaway.false_reacquisitions
        figures["cutaway_seconds_absent"] = cutaway.seconds_absent
    return figures


def costs(traces: Sequence[Trace]) -> Figures:
    """Returns a tracker's time for each frame, and the share of each action among its decisions."""
    cpu, wall = (np.concatenate([[], *(getattr(t, name) for t in traces)]) for name in ("cpu_ms", "wall_ms"))
    cpu, wall = cpu[np.isfinite(cpu)], wall[np.isfinite(wall)]
    decisions = np.reshape([trace.decisions for trace in traces], (-1, len(Action))).sum(0)
    shares = {action.name.lower(): float(decisions[action] / max(int(decisions.sum()), 1)) for action in Action}
    return {
        "cpu_ms": float(cpu.mean()) if len(cpu) else None,
        "p99_ms": float(np.percentile(wall, 99)) if len(wall) else None,
        "actions": shares if decisions.any() else None,
    }


def _tracker_figures(results: Sequence[SequenceResult], label: str) -> Figures:
    """Combines a tracker's figures over all sequences.

    Scores are means over sequences, so that a long one counts no more than a short one. Times are taken over frames.
    """
    by_sequence = {result.name: sequence_figures(result, label) for result in results}
    figures: Figures = {name: mean(one.get(name) for one in by_sequence.values()) for name in AVERAGED}
    for name in SUMMED:
        counts = [one[name] for one in by_sequence.values() if name in one]
        figures[name] = sum(counts) if counts else None
    for test in ("", "cutaway_"):
        count, seconds = figures[f"{test}false_reacquisitions"], figures[f"{test}seconds_absent"]
        figures[f"{test}false_per_minute"] = 60 * count / seconds if seconds else None
    for name in ("success_curve", "precision_curve", "longterm_curve"):
        curves = [one.pop(name) for one in by_sequence.values() if name in one]
        figures[name] = np.mean(curves, 0).tolist() if curves else None
    curve = figures.pop("longterm_curve")
    figures["longterm_f"] = curve and metrics.f_score(figures["longterm_precision"], figures["longterm_recall"])
    figures["longterm_best_f"] = curve and max(metrics.f_score(*point) for point in curve)
    attributes = {}
    for attribute in sorted({attribute for result in results for attribute in result.attributes}):
        members = [by_sequence[result.name] for result in results if attribute in result.attributes]
        attributes[attribute] = {name: mean(one.get(name) for one in members) for name in ACCURACY}
        attributes[attribute]["sequences"] = len(members)
    passes = [result.forward for result in results]
    figures |= calibration((run.traces[label], run.timeline.truth, run.timeline.labelled) for run in passes)
    figures |= costs([run.traces[label] for run in passes])
    return {"format": FORMAT, **figures, "attributes": attributes, "sequences": by_sequence}


def _versus(ours: Figures, theirs: Figures) -> Figures | None:
    """Returns the mean difference in AUC between two trackers, paired by sequence, with its confidence interval."""
    key = "auc" if None in (ours["both_ways_auc"], theirs["both_ways_auc"]) else "both_ways_auc"
    pairs = [(one.get(key), theirs["sequences"][name].get(key)) for name, one in ours["sequences"].items()]
    differences = np.array([a - b for a, b in pairs if a is not None and b is not None])
    if not len(differences):
        return None
    interval = metrics.bootstrap_interval(differences) if len(differences) > 1 else None
    return {"measure": key, "difference": float(differences.mean()), "interval": interval}


def summarise(results: Sequence[SequenceResult], labels: Sequence[str]) -> dict[str, Figures]:
    """Returns the contents of `summary.json`: the figures of each tracker, by its label."""
    summary = {label: _tracker_figures(results, label) for label in labels}
    for label, figures in summary.items():
        compared = {other: _versus(figures, summary[other]) for other in labels if other != label}
        figures["versus"] = {other: found for other, found in compared.items() if found}
    return summary
