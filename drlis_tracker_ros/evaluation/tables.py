"""The result tables, which the terminal and the report share."""

from __future__ import annotations

from typing import NamedTuple

from .summary import Figures


class Measure(NamedTuple):
    """One row of the overview: a key of the summary, its title and its number format."""

    key: str
    title: str
    style: str = ".3f"
    better: int = 1
    """This is 1 if more is better, -1 if less is better, and 0 if neither."""


MEASURES = (
    Measure("auc", "Success AUC"),
    Measure("precision", "Precision at 20 px"),
    Measure("normalised_precision", "Normalised precision"),
    Measure("centre_error_mean", "Centre error, mean (px)", ".1f", -1),
    Measure("centre_error_std", "Centre error, deviation (px)", ".1f", -1),
    Measure("backward_auc", "Backward: AUC"),
    Measure("backward_precision", "Backward: precision"),
    Measure("both_ways_auc", "Both ways: AUC"),
    Measure("reset_accuracy", "Reset: accuracy"),
    Measure("reset_failures", "Reset: failures", "d", -1),
    Measure("longterm_precision", "Long-term: precision"),
    Measure("longterm_recall", "Long-term: recall"),
    Measure("longterm_f", "Long-term: F-score"),
    Measure("false_per_minute", "Long-term: false re-acquisitions a minute", ".1f", -1),
    Measure("claimed", "Cut-away: claimed", ".3f", -1),
    Measure("recovered", "Cut-away: recovered"),
    Measure("cutaway_false_per_minute", "Cut-away: false re-acquisitions a minute", ".1f", -1),
    Measure("identity_switches", "Identity switches", "d", -1),
    Measure("neighbour_share", "Frames on a neighbour", ".1%", -1),
    Measure("calibration_error", "Confidence: calibration error", ".3f", -1),
    Measure("brier", "Confidence: Brier score", ".3f", -1),
    Measure("lost_share", "Frames lost", ".1%", 0),
    Measure("reacquisitions", "Re-acquisitions", "d", 0),
    Measure("dropped_share", "Frames dropped", ".1%", 0),
    Measure("cpu_ms", "CPU a frame (ms)", ".2f", -1),
    Measure("p99_ms", "Latency, p99 (ms)", ".2f", -1),
    *(Measure(action, f"Decisions: {action}", ".1%", 0) for action in ("continue", "update", "ignore", "restart")),
)


class Cell(NamedTuple):
    """A formatted number, and whether it is the best among the trackers."""

    text: str
    best: bool


def cells(values: list[float | None], style: str = ".3f", better: int = 1) -> list[Cell]:
    """Formats one value for each tracker. The best is marked, unless all of them read the same."""
    known = {format(value, style): better * value for value in values if value is not None}
    best = max(known, key=known.__getitem__) if better and len(known) > 1 else None
    texts = ["-" if value is None else format(value, style) for value in values]
    return [Cell(text, text == best) for text in texts]


def by_tracker(groups: list[dict[str, Figures]], name: str, keys: tuple[str, ...]) -> list[tuple[Cell, ...]]:
    """Returns, for each tracker, the cells of `keys` for the attribute or sequence `name`."""
    columns = [cells([group[name].get(key) for group in groups], better=int(key != "lost_share")) for key in keys]
    return list(zip(*columns, strict=True))


def overview(summary: dict[str, Figures]) -> list[tuple[str, list[Cell]]]:
    """Returns a row for each measure that applies, with a cell for each tracker."""
    rows = []
    for key, title, style, better in MEASURES:
        values = [(figures | (figures["actions"] or {})).get(key) for figures in summary.values()]
        if any(value is not None for value in values) and (key != "dropped_share" or any(values)):
            rows.append((title, cells(values, style, better)))
    return rows


def comparisons(summary: dict[str, Figures]) -> list[str]:
    """Returns sentences that compare the first tracker with each of the others."""
    label, figures = next(iter(summary.items()))
    lines = []
    for other, found in figures["versus"].items():
        measure = "AUC both ways" if found["measure"] == "both_ways_auc" else "AUC"
        line = f"{label} against {other}: {measure} {found['difference']:+.3f}"
        if found["interval"]:
            low, high = found["interval"]
            line += f", 95% interval {low:+.3f} to {high:+.3f}{', which includes zero' * (low <= 0 <= high)}"
        lines.append(line)
    if figures["disputed_share"] is not None:
        lines.append(f"The trackers disagree on {figures['disputed_share']:.1%} of the frames")
    return lines


def as_text(summary: dict[str, Figures]) -> str:
    """Formats the overview and the comparisons for the terminal."""
    rows = [["", *summary], *([title, *(cell.text for cell in row)] for title, row in overview(summary))]
    return "\n".join([*aligned(rows), "", *comparisons(summary)]).rstrip()


def aligned(rows: list[list[str]]) -> list[str]:
    """Pads a table into lines of text, with the first column on the left and the others aligned to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [row[0].ljust(widths[0]) + "".join(map(str.rjust, row[1:], (w + 3 for w in widths[1:]))) for row in rows]
