"""The table of results in crowds, which the terminal and the report share."""

from __future__ import annotations

from typing import NamedTuple

from ..summary import Figures
from ..tables import aligned, cells
from .results import TESTS
from .scores import RunScore


class CrowdTable(NamedTuple):
    """One tracker's table, with a row for each scene and a last one for all of them."""

    groups: list[tuple[str, int]]
    """The titles above the headings, each with the number of columns that it spans."""
    headings: list[str]
    rows: list[list[str]]
    """Each row has its name and then a cell for each heading."""


def crowd_table(crowds: Figures) -> CrowdTable:
    """Formats a tracker's `crowds` figures. A test that was not run has no columns."""
    tests = {test: title for test, title in TESTS.items() if crowds[f"{test}wrong"] is not None}
    columns = [
        ("runs", "Runs", "d"),
        *((test + name, name.capitalize(), ".3f") for test in tests for name in RunScore._fields),
        ("calibration_error", "error", ".3f"),
        ("cpu_ms", "(ms)", ".2f"),
    ]
    rows = [
        [name, *(cells([figures[key]], style)[0].text for key, _, style in columns)]
        for name, figures in (*crowds["scenes"].items(), ("All runs", crowds))
    ]
    groups = [("", 1), *((title, len(RunScore._fields)) for title in tests.values()), ("Calibration", 1), ("CPU", 1)]
    return CrowdTable(groups, [heading for _, heading, _ in columns], rows)


def as_text(label: str, crowds: Figures) -> str:
    """Formats a tracker's table for the terminal."""
    groups, headings, rows = crowd_table(crowds)
    # A title over one column may widen it. One over several is narrower than they are, and is written in afterwards.
    top = ["", *(title if span == 1 else "" for title, span in groups for _ in range(span))]
    table = [top, [f"{label} in crowds", *headings], *rows]
    titles, *lines = aligned(table)
    column = 1
    for title, span in groups:
        column += span
        end = len(aligned([row[:column] for row in table])[0])
        titles = titles[: end - len(title)] + title + titles[end:]
    return "\n".join([titles, *lines])
