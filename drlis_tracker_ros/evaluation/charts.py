"""The report's charts as SVG geometry. The template adds all text, and escapes it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..tracker import Action
from .metrics import Flags, Floats, overlaps, spans
from .trace import Timeline, Trace

WIDTH, HEIGHT = 300, 220
COLUMNS = 400
"""Of a timeline. A longer sequence shows the worst frame of each column."""


class Series(NamedTuple):
    colour: int
    label: str
    points: list[tuple[float, float]]


@dataclass
class Chart:
    title: str
    x_title: str
    y_title: str
    x_max: float
    series: list[Series]

    def place(self, x: float, y: float) -> tuple[float, float]:
        return round(x / self.x_max * WIDTH, 1), round((1 - y) * HEIGHT, 1)

    def line(self, series: Series) -> str:
        return " ".join("{},{}".format(*self.place(*point)) for point in series.points)


def round_up(value: float) -> float:
    """To a number whose fifths read well on an axis."""
    unit = 10.0 ** math.floor(math.log10(value))
    return next(step * unit for step in (1, 1.5, 2, 2.5, 3, 4, 5, 7.5, 10) if step * unit >= value)


class Strip(NamedTuple):
    """One tracker's timeline, `columns` wide and 1 high."""

    columns: int
    iou: str
    confidence: str
    bands: dict[str, str]


def strip(timeline: Timeline, trace: Trace) -> Strip:
    count = len(trace.lost)
    starts = np.unique(np.arange(COLUMNS) * count // COLUMNS)
    iou = np.where(timeline.visible, overlaps(trace.boxes, timeline.truth), np.nan)

    def anywhere(flags: Flags) -> Flags:
        return np.asarray(np.logical_or.reduceat(flags, starts))

    def mostly(flags: Flags) -> Flags:
        return np.asarray(2 * np.add.reduceat(flags.astype(int), starts) >= np.diff(starts, append=count))

    # In the order of painting.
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
    return Strip(len(starts), next(lines), next(lines), {name: _boxes(spans(flags)) for name, flags in bands.items()})


def _steps(values: Floats) -> str:
    """A path that breaks where there is no value."""
    pieces = []
    for start, stop in spans(np.isfinite(values)):
        heights = (1 - values[start:stop]).tolist()
        pieces.append(f"M{start} {heights[0]:.2f}" + "".join(f"V{height:.2f}h1" for height in heights))
    return "".join(pieces)


def _boxes(runs: Sequence[tuple[int, int]]) -> str:
    return "".join(f"M{start} 0H{stop}V1H{start}z" for start, stop in runs)
