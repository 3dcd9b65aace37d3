"""The geometry of the report's SVG charts. The template adds all text, and escapes it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..core.tracker import Action
from .metrics import Flags, Floats, overlaps, spans
from .trace import Timeline, Trace

WIDTH, HEIGHT = 300, 220
"""The size of a chart's plot area, in SVG units."""
COLUMNS = 400
"""The width of a timeline. In a longer sequence, each column shows the worst of its frames."""


class Series(NamedTuple):
    """One tracker's line or point in a chart. `colour` is an index into the template's palette."""

    colour: int
    label: str
    points: list[tuple[float, float]]


@dataclass
class Chart:
    """A line or scatter chart whose y axis runs from 0 to 1."""

    title: str
    x_title: str
    y_title: str
    x_max: float
    series: list[Series]

    def place(self, x: float, y: float) -> tuple[float, float]:
        """Converts data coordinates to SVG coordinates."""
        return round(x / self.x_max * WIDTH, 1), round((1 - y) * HEIGHT, 1)

    def line(self, series: Series) -> str:
        """Returns the `points` attribute of a series' polyline."""
        return " ".join("{},{}".format(*self.place(*point)) for point in series.points)


def round_up(value: float) -> float:
    """Rounds an axis limit up to a number that divides into five readable steps."""
    unit = 10.0 ** math.floor(math.log10(value))
    return next(step * unit for step in (1, 1.5, 2, 2.5, 3, 4, 5, 7.5, 10) if step * unit >= value)


class TimelineStrip(NamedTuple):
    """The SVG paths of one tracker's timeline, which is `columns` wide and 1 high."""

    columns: int
    iou: str
    confidence: str
    bands: dict[str, str]


def strip(timeline: Timeline, trace: Trace) -> TimelineStrip:
    """Draws a tracker's IoU, confidence and actions over one sequence."""
    count = len(trace.lost)
    starts = np.unique(np.arange(COLUMNS) * count // COLUMNS)
    iou = np.where(timeline.visible, overlaps(trace.boxes, timeline.truth), np.nan)

    def anywhere(flags: Flags) -> Flags:
        return np.asarray(np.logical_or.reduceat(flags, starts))

    def mostly(flags: Flags) -> Flags:
        return np.asarray(2 * np.add.reduceat(flags.astype(int), starts) >= np.diff(starts, append=count))

    # Later bands are painted over earlier ones.
    bands = {
        "continue": anywhere(trace.action == Action.CONTINUE),
        "ignore": anywhere(trace.action == Action.IGNORE),
        "update": mostly(trace.action == Action.UPDATE),
        "dropped": mostly(trace.dropped),
        "restart": anywhere(trace.action == Action.RESTART),
        "lost": anywhere(trace.lost),
        "hidden": anywhere(timeline.labelled & ~timeline.visible),
    }
    lines = (_steps(np.fmin.reduceat(values, starts)) for values in (iou, trace.confidence))
    return TimelineStrip(
        len(starts), next(lines), next(lines), {name: _rectangles(spans(flags)) for name, flags in bands.items()}
    )


def _steps(values: Floats) -> str:
    """Returns the SVG path of a step line, with gaps where a value is NaN."""
    pieces = []
    for start, stop in spans(np.isfinite(values)):
        heights = (1 - values[start:stop]).tolist()
        pieces.append(f"M{start} {heights[0]:.2f}" + "".join(f"V{height:.2f}h1" for height in heights))
    return "".join(pieces)


def _rectangles(runs: Sequence[tuple[int, int]]) -> str:
    """Returns an SVG path that fills each range of columns."""
    return "".join(f"M{start} 0H{stop}V1H{start}z" for start, stop in runs)
