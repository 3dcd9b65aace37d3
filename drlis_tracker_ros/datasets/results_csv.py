"""The CSV format of a tracker's results, which has one row for each frame."""

from __future__ import annotations

from ..core.tracker import Estimate

COLUMNS = ("frame", "stamp", "x", "y", "width", "height", "lost", "action", "tracker", "confidence")


def seconds(stamp: int) -> str:
    """Formats nanoseconds as seconds with all nine decimals. A float would round the stamps of today's dates."""
    return f"{'-' * (stamp < 0)}{abs(stamp) // 10**9}.{abs(stamp) % 10**9:09d}"


def as_text(cell: str) -> str:
    """Escapes a name that a spreadsheet would otherwise run as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def row(number: int, stamp: int, estimate: Estimate) -> list[object]:
    """Returns one frame's cells, in the order of `COLUMNS`."""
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
