"""Rendering `report.html`, a single file with no scripts and no external resources."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import jinja2

from . import charts, metrics, tables
from .charts import Chart, Series
from .crowds.results import TESTS, SceneResult
from .crowds.tables import crowd_table
from .sequence import EvaluationOptions, SequenceResult
from .summary import Figures
from .thumbnails import data_url


def _curves(summary: dict[str, Figures], curve: str, xs: metrics.Floats, score: str) -> list[Series]:
    """Returns each tracker's `curve` as a series, labelled with its `score`."""
    return [
        Series(index, f"{label} {figures[score]:.3f}", list(zip(xs.tolist(), figures[curve], strict=True)))
        for index, (label, figures) in enumerate(summary.items())
        if figures[curve]
    ]


def _calibration(summary: dict[str, Figures], title: str) -> Chart:
    series = [
        Series(index, f"{label} off by {figures['calibration_error']:.3f}", [row[:2] for row in figures["reliability"]])
        for index, (label, figures) in enumerate(summary.items())
        if figures["reliability"]
    ]
    return Chart(title, "Confidence", "Share of boxes with IoU > 0.5", 1, series)


def _charts(summary: dict[str, Figures]) -> list[Chart]:
    """Returns the charts for which the summary has data."""
    success = _curves(summary, "success_curve", metrics.IOU_THRESHOLDS, "auc")
    precision = _curves(summary, "precision_curve", metrics.PIXEL_THRESHOLDS, "precision")
    costs = [
        Series(index, f"{label} {figures['cpu_ms']:.2f} ms", [(figures["cpu_ms"], figures["auc"])])
        for index, (label, figures) in enumerate(summary.items())
        if figures["cpu_ms"] and figures["auc"] is not None
    ]
    slowest = max((series.points[0][0] for series in costs), default=1)
    found = [
        Chart("Success", "IoU threshold", "Share of frames", 1, success),
        Chart("Precision", "Centre error threshold (px)", "Share of frames", 50, precision),
        Chart("Accuracy against CPU time", "CPU a frame (ms)", "Success AUC", charts.round_up(1.1 * slowest), costs),
        _calibration(summary, "Calibration"),
    ]
    return [chart for chart in found if chart.series]


def render(
    summary: dict[str, Figures],
    results: Sequence[SequenceResult],
    scenes: Sequence[SceneResult],
    options: EvaluationOptions,
    problems: Sequence[str],
) -> str:
    """Returns the report's HTML. `problems` are the error messages of the sequences that were left out."""
    first = next(iter(summary.values()))
    crowds = {label: figures["crowds"] for label, figures in summary.items()}

    def worst_first(result: SequenceResult) -> tuple[float, float]:
        figures = first["sequences"][result.name]
        return figures.get("auc", 2), -figures["lost_share"]

    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.get_template("report.html.jinja").render(
        summary=summary,
        first=first,
        results=sorted(results, key=worst_first),
        options=options,
        problems=problems,
        plots=_charts(summary),
        scenes=scenes,
        tests=TESTS,
        crowd_table=crowd_table,
        crowd_plots=[_calibration(crowds, "Calibration in crowds")] if scenes else [],
        charts=charts,
        tables=tables,
        data_url=data_url,
    )
