"""From runs to the figures of `summary.json`. A figure that does not apply is `None`."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ..tracker import Action
from . import metrics
from .failures import DISPUTED
from .sequence import Outcome
from .trace import Pass

Figures = dict[str, Any]

FORMAT = 1
ACCURACY = ("auc", "precision", "normalised_precision")
AVERAGED = (
    *ACCURACY,
    *("centre_error_mean", "centre_error_std", "lost_share", "dropped_share", "disputed_share"),
    *("backward_auc", "backward_precision", "both_ways_auc", "reset_accuracy", "claimed", "recovered"),
    *("longterm_precision", "longterm_recall", "neighbour_share"),
)
SUMMED = (
    *("frames", "labelled_frames", "reacquisitions", "reset_failures", "identity_switches"),
    *("false_reacquisitions", "seconds_absent", "cutaway_false_reacquisitions", "cutaway_seconds_absent"),
)
LONGEST_DISPUTES = 10


def mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None and not math.isnan(value)]
    return float(np.mean(known)) if known else None


def accuracy(run: Pass, label: str) -> Figures:
    """On the labelled frames that show the target. A lost frame is scored with the last believed box."""
    visible = run.timeline.visible
    if label not in run.traces or not visible.any():
        return {}
    boxes, truth = run.traces[label].boxes[visible], run.timeline.truth[visible]
    errors, success = metrics.centre_errors(boxes, truth), metrics.success_curve(boxes, truth)
    precision = metrics.share_up_to(errors, metrics.PIXELS)
    return {
        "auc": float(success.mean()),
        "precision": float(precision[metrics.PRECISION_AT]),
        "normalised_precision": metrics.normalised_precision(boxes, truth),
        "centre_error_mean": float(errors.mean()),
        "centre_error_std": float(errors.std()),
        "success_curve": success,
        "precision_curve": precision,
    }


def _long_term(run: Pass, label: str) -> Figures:
    trace, labelled, visible = run.traces[label], run.timeline.labelled, run.timeline.visible
    if not (labelled & ~visible).any():
        return {}
    iou, reported = metrics.overlaps(trace.boxes, run.timeline.truth), labelled & ~trace.lost
    precision, recall = metrics.long_term(iou, visible, reported)
    curve = [metrics.long_term(iou, visible, reported & (trace.confidence >= least)) for least in metrics.CONFIDENCES]
    absent, stamps = labelled & ~visible, run.timeline.stamps
    return {
        "longterm_precision": precision,
        "longterm_recall": recall,
        "longterm_curve": np.array(curve),
        "false_reacquisitions": int((metrics.reacquired(trace.lost) & absent).sum()),
        "seconds_absent": float(np.diff(stamps, prepend=stamps[0])[absent].sum() / 1e9),
    }


def _identity(outcome: Outcome, label: str) -> Figures:
    """From the first box to the last frame that shows the target."""
    timeline, trace = outcome.forward.timeline, outcome.forward.traces[label]
    if not outcome.neighbours or not timeline.visible.any():
        return {}
    boxes = np.where(trace.lost[:, None], np.nan, trace.boxes)
    on = metrics.followed(boxes, np.array([one.truth for one in (timeline, *outcome.neighbours)]))
    on = on[: np.flatnonzero(timeline.visible)[-1] + 1]
    someone = on[on >= 0]
    switches = (np.diff(someone, prepend=0) != 0) & (someone > 0)
    return {"identity_switches": int(switches.sum()), "neighbour_share": float((on > 0).mean())}


def _calibration(outcomes: Sequence[Outcome], label: str) -> Figures:
    """Over the labelled frames that the tracker answered, apart from each sequence's first."""
    confidences, rights = [], []
    for run in (outcome.forward for outcome in outcomes):
        trace = run.traces[label]
        scored = (run.timeline.labelled & ~trace.dropped)[1:]
        confidences.append(trace.confidence[1:][scored])
        rights.append(metrics.overlaps(trace.boxes, run.timeline.truth)[1:][scored] > metrics.RIGHT)
    confidence, right = np.concatenate(confidences), np.concatenate(rights)
    tenths = metrics.reliability(confidence, right)
    misses = [abs(said - share) * frames / len(right) for said, share, frames in tenths]
    return {
        "reliability": tenths or None,
        "calibration_error": sum(misses) if tenths else None,
        "brier": float(np.square(confidence - right).mean()) if tenths else None,
    }


def disputes(run: Pass) -> list[Figures]:
    """The longest spells in which trackers disagree."""
    numbers, stamps = run.timeline.numbers, run.timeline.stamps
    spells = sorted(metrics.spans(run.dispute > 1 - DISPUTED), key=lambda span: span[0] - span[1])
    return [
        {"first_frame": numbers[start], "last_frame": numbers[stop - 1], "stamp": stamps[start] / 1e9}
        for start, stop in sorted(spells[:LONGEST_DISPUTES])
    ]


def sequence_figures(outcome: Outcome, label: str) -> Figures:
    run, trace = outcome.forward, outcome.forward.traces[label]
    figures = accuracy(run, label) | _long_term(run, label) | _identity(outcome, label)
    figures |= {
        "frames": len(trace.lost),
        "labelled_frames": int(run.timeline.labelled.sum()),
        "lost_share": float(trace.lost.mean()),
        "dropped_share": float(trace.dropped.mean()),
        "reacquisitions": int(metrics.reacquired(trace.lost).sum()),
    }
    if len(run.traces) > 1:
        figures |= {"disputed_share": float((run.dispute > 1 - DISPUTED).mean()), "disputes": disputes(run)}
    if outcome.backward and (back := accuracy(outcome.backward, label)):
        figures |= {"backward_auc": back["auc"], "backward_precision": back["precision"]}
        figures["both_ways_auc"] = (back["auc"] + figures["auc"]) / 2
    if reset := outcome.resets.get(label):
        figures |= {"reset_accuracy": mean([reset.accuracy]), "reset_failures": reset.failures}
    if cutaway := outcome.cutaways.get(label):
        figures |= {"claimed": cutaway.claimed, "recovered": float(cutaway.recovered)}
        figures["cutaway_false_reacquisitions"] = cutaway.false_reacquisitions
        figures["cutaway_seconds_absent"] = cutaway.seconds_absent
    return figures


def _costs(outcomes: Sequence[Outcome], label: str) -> Figures:
    traces = [outcome.forward.traces[label] for outcome in outcomes]
    cpu, wall = (np.concatenate([getattr(trace, name) for trace in traces]) for name in ("cpu_ms", "wall_ms"))
    cpu, wall, decisions = cpu[np.isfinite(cpu)], wall[np.isfinite(wall)], np.sum([t.decisions for t in traces], 0)
    shares = {action.name.lower(): float(decisions[action] / max(decisions.sum(), 1)) for action in Action}
    return {
        "cpu_ms": float(cpu.mean()) if len(cpu) else None,
        "p99_ms": float(np.percentile(wall, 99)) if len(wall) else None,
        "actions": shares if decisions.any() else None,
    }


def _tracker_figures(outcomes: Sequence[Outcome], label: str) -> Figures:
    """Means over sequences, so that a long one counts no more than a short one; times are over frames."""
    each = {outcome.name: sequence_figures(outcome, label) for outcome in outcomes}
    figures: Figures = {name: mean(one.get(name) for one in each.values()) for name in AVERAGED}
    for name in SUMMED:
        counts = [one[name] for one in each.values() if name in one]
        figures[name] = sum(counts) if counts else None
    for test in ("", "cutaway_"):
        count, seconds = figures[f"{test}false_reacquisitions"], figures[f"{test}seconds_absent"]
        figures[f"{test}false_per_minute"] = 60 * count / seconds if seconds else None
    for name in ("success_curve", "precision_curve", "longterm_curve"):
        curves = [one.pop(name) for one in each.values() if name in one]
        figures[name] = np.mean(curves, 0).tolist() if curves else None
    curve = figures.pop("longterm_curve")
    figures["longterm_f"] = curve and metrics.f_score(figures["longterm_precision"], figures["longterm_recall"])
    figures["longterm_best_f"] = curve and max(metrics.f_score(*point) for point in curve)
    attributes = {}
    for attribute in sorted({attribute for outcome in outcomes for attribute in outcome.attributes}):
        members = [each[outcome.name] for outcome in outcomes if attribute in outcome.attributes]
        attributes[attribute] = {name: mean(one.get(name) for one in members) for name in ACCURACY}
        attributes[attribute]["sequences"] = len(members)
    figures |= _calibration(outcomes, label) | _costs(outcomes, label)
    return {"format": FORMAT, **figures, "attributes": attributes, "sequences": each}


def _versus(ours: Figures, theirs: Figures) -> Figures | None:
    key = "auc" if None in (ours["both_ways_auc"], theirs["both_ways_auc"]) else "both_ways_auc"
    pairs = [(one.get(key), theirs["sequences"][name].get(key)) for name, one in ours["sequences"].items()]
    differences = np.array([a - b for a, b in pairs if a is not None and b is not None])
    if not len(differences):
        return None
    interval = metrics.bootstrap_interval(differences) if len(differences) > 1 else None
    return {"measure": key, "difference": float(differences.mean()), "interval": interval}


def summarise(outcomes: Sequence[Outcome], labels: Sequence[str]) -> dict[str, Figures]:
    summary = {label: _tracker_figures(outcomes, label) for label in labels}
    for label, figures in summary.items():
        compared = {other: _versus(figures, summary[other]) for other in labels if other != label}
        figures["versus"] = {other: found for other, found in compared.items() if found}
    return summary
