"""The CSV of a run: one row a frame."""

from __future__ import annotations

from .tracker import Estimate

COLUMNS = ("frame", "stamp", "x", "y", "width", "height", "lost", "action", "tracker", "confidence")


def seconds(stamp: int) -> str:
    """Exact, which a float is not at today's dates."""
    return f"{'-' * (stamp < 0)}{abs(stamp) // 10**9}.{abs(stamp) % 10**9:09d}"


def as_text(cell: str) -> str:
    """Keeps a spreadsheet from running a name as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def row(number: int, stamp: int, estimate: Estimate) -> list[object]:
    box = (f"{value:.2f}" for value in estimate.box)
    action = estimate.action.name.lower()
    return [
        number,
        seconds(stamp),
        *box,
        int(estimate.lost),
        action,
        as_text(estimate.tracker),
        f"{estimate.confidence:.3f}",
    ]
