"""`report.html`: one file, with no scripts and nothing to fetch."""

from __future__ import annotations

import base64
from collections.abc import Sequence
from pathlib import Path

import cv2
import jinja2

from ..frame import Pixels
from . import charts, metrics, tables
from .charts import Chart, Series
from .sequence import Outcome, Plan
from .summary import Figures


def _curves(summary: dict[str, Figures], curve: str, xs: metrics.Floats, score: str) -> list[Series]:
    return [
        Series(index, f"{label} {figures[score]:.3f}", list(zip(xs.tolist(), figures[curve], strict=True)))
        for index, (label, figures) in enumerate(summary.items())
        if figures[curve]
    ]


def _charts(summary: dict[str, Figures]) -> list[Chart]:
    success = _curves(summary, "success_curve", metrics.OVERLAPS, "auc")
    precision = _curves(summary, "precision_curve", metrics.PIXELS, "precision")
    costs = [
        Series(index, f"{label} {figures['cpu_ms']:.2f} ms", [(figures["cpu_ms"], figures["auc"])])
        for index, (label, figures) in enumerate(summary.items())
        if figures["cpu_ms"] and figures["auc"] is not None
    ]
    calibration = [
        Series(index, f"{label} off by {figures['calibration_error']:.3f}", [row[:2] for row in figures["reliability"]])
        for index, (label, figures) in enumerate(summary.items())
        if figures["reliability"]
    ]
    slowest = max((series.points[0][0] for series in costs), default=1)
    found = [
        Chart("Success", "IoU threshold", "Share of frames", 1, success),
        Chart("Precision", "Centre error threshold (px)", "Share of frames", 50, precision),
        Chart("Accuracy against CPU time", "CPU a frame (ms)", "Success AUC", charts.round_up(1.1 * slowest), costs),
        Chart("Calibration", "Confidence", "Share of boxes with IoU > 0.5", 1, calibration),
    ]
    return [chart for chart in found if chart.series]


def _data_url(picture: Pixels) -> str:
    jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 70])[1]
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.tobytes()).decode()}"


def render(summary: dict[str, Figures], outcomes: Sequence[Outcome], plan: Plan, problems: Sequence[str]) -> str:
    first = next(iter(summary.values()))

    def worst_first(outcome: Outcome) -> tuple[float, float]:
        figures = first["sequences"][outcome.name]
        return figures.get("auc", 2), -figures["lost_share"]

    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.get_template("report.html.jinja").render(
        summary=summary,
        first=first,
        outcomes=sorted(outcomes, key=worst_first),
        plan=plan,
        problems=problems,
        plots=_charts(summary),
        charts=charts,
        tables=tables,
        data_url=_data_url,
    )
