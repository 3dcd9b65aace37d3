"""Reading ground truth boxes from text and CSV files."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from pathlib import Path

from ..core.errors import InputError
from ..core.geometry import Box
from ..core.tables import Row, column_name, plain_number, read_rows

_NAMES = {
    "frame": ("frame", "frameindex", "framenumber", "index"),
    "stamp": ("stamp", "timestamp", "time", "t"),
    "x": ("x", "left", "xmin", "x1"),
    "y": ("y", "top", "ymin", "y1"),
    "width": ("width", "w"),
    "height": ("height", "h"),
    "right": ("right", "xmax", "x2"),
    "bottom": ("bottom", "ymax", "y2"),
    "lost": ("lost", "absent", "hidden"),
    "corner": ("x3",),
}
"""The headings that are accepted for each column, as `column_name` normalises them."""
_COLUMN = {spelling: name for name, spellings in _NAMES.items() for spelling in spellings}
_MISSING = ("", "nan", "na", "n/a", "#n/a", "null", "none", "-")
_FLAGS = dict.fromkeys(("1", "1.0", "true", "yes"), True) | dict.fromkeys(("0", "0.0", "false", "no", ""), False)


@dataclass(frozen=True)
class Labels:
    """The ground truth of one target."""

    boxes: dict[int, Box | None]
    """The box in each labelled frame. `None` means that the target is hidden in that frame."""
    by_stamp: bool = False
    """Whether the keys are stamps in nanoseconds. Otherwise they are frame numbers, counted from 0."""
    every_frame: bool = False
    """Whether the keys are only row numbers. The file must then have exactly one row for each frame."""
    ends_clip: bool = False
    """Whether the clip ends at the last label, as in the benchmarks that have unlabelled images after it."""


def read_labels(path: Path, origin: int = 0) -> Labels:
    """Reads a ground truth file whose rows are x,y,width,height or the four corners of a polygon.

    A file with a header may also have a `frame` or `stamp` column and a `lost` column. `origin` is the coordinate that
    the file gives to the first pixel, which is 1 in some benchmarks.
    """
    rows = list(read_rows(path))
    start = next((index for index, row in enumerate(rows) if is_data(row)), len(rows))
    headers = [found for row in rows[:start] if (found := _header(row))]
    columns = headers[-1] if headers else {}
    key = next((name for name in ("stamp", "frame") if name in columns), None)
    boxes: dict[int, Box | None] = {}
    for number, row in enumerate(row for row in rows[start:] if not row.cells[0].startswith("# ")):
        try:
            cells = {name: row.cells[index] if index < len(row.cells) else "" for name, index in columns.items()}
            frame_key = _key(key, cells[key]) if key else number
            box = _named_box(cells) if columns else _plain_box(row.cells)
            box = box and box._replace(x=box.x - origin, y=box.y - origin)
            if boxes.setdefault(frame_key, box) != box:
                raise ValueError(f"{key} {cells[str(key)]} already has another box; give each target its own file")
        except ValueError as error:
            raise InputError(f"{path}, line {row.line}: {error}") from None
    if not boxes:
        raise InputError(f"{path} has no boxes; a row is x,y,width,height")
    return Labels(boxes, by_stamp=key == "stamp", every_frame=key is None)


def nanoseconds(text: str) -> int:
    """Converts a time in seconds to nanoseconds without rounding.

    A number that is too large to be seconds (past the year 5000) is taken to be in nanoseconds already.
    """
    try:
        value = Decimal(plain_number(text))
        return int(value if abs(value) > 10**11 else value * 10**9)
    except (InvalidOperation, ValueError, OverflowError):
        raise ValueError(f"{text!r} is not a time in seconds") from None


def is_data(row: Row) -> bool:
    """Tells a data row from a title or a header. A row of mostly numbers is data, so that a typo in it is reported."""
    cells = [cell for cell in row.cells if cell]
    numbers = sum(_is_number(cell) for cell in cells)
    return not cells[0].startswith("# ") and (numbers >= 3 or (numbers == len(cells) and len(row.cells) > 1))


def _is_number(cell: str) -> bool:
    try:
        read_number(cell)
    except ValueError:
        return False
    return True


def _header(row: Row) -> dict[str, int]:
    """Returns the index of each known column, or nothing if the row does not name the columns of a box."""
    columns = {_COLUMN[name]: i for i, name in enumerate(map(column_name, row.cells)) if name in _COLUMN}
    sized = {"width", "height"} <= columns.keys() or {"right", "bottom"} <= columns.keys()
    return columns if sized and {"x", "y"} <= columns.keys() and "corner" not in columns else {}


def read_number(cell: str) -> float:
    """Reads a cell as a number. A missing value becomes NaN."""
    try:
        value = math.nan if cell.lower() in _MISSING else float(plain_number(cell))
    except ValueError:
        value = math.inf
    if math.isinf(value):
        raise ValueError(f"{cell!r} is not a number")
    return value


def _key(name: str, cell: str) -> int:
    """Reads the `frame` or `stamp` cell of a row."""
    if name == "stamp":
        return nanoseconds(cell)
    frame = read_number(cell)
    if not frame.is_integer() or frame < 0:
        raise ValueError(f"{cell!r} is not a frame number")
    return int(frame)


def _named_box(cells: dict[str, str]) -> Box | None:
    """Reads the box from a row of a file with a header. Returns `None` if the target is hidden."""
    lost = _FLAGS.get(cells.get("lost", "").lower())
    if lost is None:
        raise ValueError(f"lost is {cells['lost']!r}, not 0 or 1")
    x, y = read_number(cells["x"]), read_number(cells["y"])
    if "width" in cells and "height" in cells:
        values = x, y, read_number(cells["width"]), read_number(cells["height"])
    else:
        values = x, y, read_number(cells["right"]) - x, read_number(cells["bottom"]) - y
    return None if lost else _box(values)


def _plain_box(cells: Sequence[str]) -> Box | None:
    """Reads the box from a row of a file without a header. Returns `None` if the target is hidden."""
    while not cells[-1]:
        cells = cells[:-1]
    values = [read_number(cell) for cell in cells]
    if len(values) == 8:
        return None if any(map(math.isnan, values)) else _box(_axis_aligned(values[0::2], values[1::2]))
    if len(values) == 1 and not values[0] > 0:  # This is how VOT marks a hidden target.
        return None
    if len(values) != 4:
        raise ValueError(
            f"it has {len(values)} values, not x,y,width,height or four corners; "
            "with other columns, name them in a header such as frame,x,y,width,height"
        )
    return _box(values)


def _box(values: Iterable[float]) -> Box | None:
    """Checks four values. All NaN, all -1 and a size of zero are the benchmarks' ways to mark a hidden target."""
    box = Box(*values)
    missing = sum(map(math.isnan, box))
    if missing == len(box) or not (box.width and box.height) or box == (-1, -1, -1, -1):
        return None
    if missing or box.width < 0 or box.height < 0:
        raise ValueError(f"box {box} has a missing value or a negative size")
    return box


def _axis_aligned(xs: Sequence[float], ys: Sequence[float]) -> Box:
    """Returns the axis-aligned box with a polygon's centre and area, and the aspect ratio of its bounding box."""
    width, height = max(xs) - min(xs), max(ys) - min(ys)
    area = abs(sum(xs[i - 1] * ys[i] - xs[i] * ys[i - 1] for i in range(len(xs)))) / 2
    scale = math.sqrt(area / (width * height)) if area else 0.0
    return Box.around(sum(xs) / len(xs), sum(ys) / len(ys), width * scale, height * scale)
