"""Ground truth from text and CSV files."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from pathlib import Path

from ..errors import InputError
from ..geometry import Box
from .tables import Row, column_name, plain_number, read_rows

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
_COLUMN = {spelling: name for name, spellings in _NAMES.items() for spelling in spellings}
_MISSING = ("", "nan", "na", "n/a", "#n/a", "null", "none", "-")
_FLAGS = dict.fromkeys(("1", "1.0", "true", "yes"), True) | dict.fromkeys(("0", "0.0", "false", "no", ""), False)


@dataclass(frozen=True)
class Labels:
    """One target's boxes. `None` says that it is hidden; a frame without an entry is not labelled."""

    boxes: dict[int, Box | None]
    by_stamp: bool = False
    """Whether the keys are stamps in nanoseconds, or else frame numbers from 0."""
    every_frame: bool = False
    """Whether the keys are only row numbers, so that a missing row would shift all that follow."""
    ends_clip: bool = False
    """Whether frames after the last label are no part of the clip, as in some benchmarks."""


def read_labels(path: Path, origin: int = 0) -> Labels:
    """Rows of x,y,width,height or of polygon corners; with a header, also `frame` or `stamp`, and `lost`."""
    rows = list(read_rows(path))
    start = next((index for index, row in enumerate(rows) if _is_data(row)), len(rows))
    headers = [found for row in rows[:start] if (found := _header(row))]
    columns = headers[-1] if headers else {}
    key = next((name for name in ("stamp", "frame") if name in columns), None)
    boxes: dict[int, Box | None] = {}
    for number, row in enumerate(row for row in rows[start:] if not row.cells[0].startswith("# ")):
        try:
            cells = {name: row.cells[index] if index < len(row.cells) else "" for name, index in columns.items()}
            place = _key(key, cells[key]) if key else number
            box = _named_box(cells) if columns else _plain_box(row.cells)
            box = box and box._replace(x=box.x - origin, y=box.y - origin)
            if boxes.setdefault(place, box) != box:
                raise ValueError(f"{key} {cells[str(key)]} already has another box; give each target its own file")
        except ValueError as error:
            raise InputError(f"{path}, line {row.line}: {error}") from None
    if not boxes:
        raise InputError(f"{path} has no boxes; a row is x,y,width,height")
    return Labels(boxes, by_stamp=key == "stamp", every_frame=key is None)


def nanoseconds(text: str) -> int:
    """From seconds, exactly. A number too large to be seconds (past the year 5000) is nanoseconds already."""
    try:
        value = Decimal(plain_number(text))
        return int(value if abs(value) > 10**11 else value * 10**9)
    except (InvalidOperation, ValueError, OverflowError):
        raise ValueError(f"{text!r} is not a time in seconds") from None


def _is_data(row: Row) -> bool:
    """Title lines and the header are not. A row of mostly numbers is, so that a typo in it is reported."""
    cells = [cell for cell in row.cells if cell]
    numbers = sum(_is_number(cell) for cell in cells)
    return not cells[0].startswith("# ") and (numbers >= 3 or (numbers == len(cells) and len(row.cells) > 1))


def _is_number(cell: str) -> bool:
    try:
        _number(cell)
    except ValueError:
        return False
    return True


def _header(row: Row) -> dict[str, int]:
    columns = {_COLUMN[name]: i for i, name in enumerate(map(column_name, row.cells)) if name in _COLUMN}
    sized = {"width", "height"} <= columns.keys() or {"right", "bottom"} <= columns.keys()
    return columns if sized and {"x", "y"} <= columns.keys() and "corner" not in columns else {}


def _number(cell: str) -> float:
    try:
        value = math.nan if cell.lower() in _MISSING else float(plain_number(cell))
    except ValueError:
        value = math.inf
    if math.isinf(value):
        raise ValueError(f"{cell!r} is not a number")
    return value


def _key(name: str, cell: str) -> int:
    if name == "stamp":
        return nanoseconds(cell)
    frame = _number(cell)
    if not frame.is_integer() or frame < 0:
        raise ValueError(f"{cell!r} is not a frame number")
    return int(frame)


def _named_box(cells: dict[str, str]) -> Box | None:
    lost = _FLAGS.get(cells.get("lost", "").lower())
    if lost is None:
        raise ValueError(f"lost is {cells['lost']!r}, not 0 or 1")
    x, y = _number(cells["x"]), _number(cells["y"])
    if "width" in cells and "height" in cells:
        values = x, y, _number(cells["width"]), _number(cells["height"])
    else:
        values = x, y, _number(cells["right"]) - x, _number(cells["bottom"]) - y
    return None if lost else _box(values)


def _plain_box(cells: Sequence[str]) -> Box | None:
    while not cells[-1]:
        cells = cells[:-1]
    values = [_number(cell) for cell in cells]
    if len(values) == 8:
        return None if any(map(math.isnan, values)) else _box(_upright(values[0::2], values[1::2]))
    if len(values) == 1 and not values[0] > 0:  # VOT's mark for an absent target
        return None
    if len(values) != 4:
        raise ValueError(
            f"it has {len(values)} values, not x,y,width,height or four corners; "
            "with other columns, name them in a header such as frame,x,y,width,height"
        )
    return _box(values)


def _box(values: Iterable[float]) -> Box | None:
    box = Box(*values)
    missing = sum(map(math.isnan, box))
    if missing == len(box) or not (box.width and box.height) or box == (-1, -1, -1, -1):
        return None
    if missing or box.width < 0 or box.height < 0:
        raise ValueError(f"box {box} has a missing value or a negative size")
    return box


def _upright(xs: Sequence[float], ys: Sequence[float]) -> Box:
    """The box with a polygon's centre and area, shaped like its bounds."""
    width, height = max(xs) - min(xs), max(ys) - min(ys)
    area = abs(sum(xs[i - 1] * ys[i] - xs[i] * ys[i - 1] for i in range(len(xs)))) / 2
    scale = math.sqrt(area / (width * height)) if area else 0.0
    return Box.around(sum(xs) / len(xs), sum(ys) / len(ys), width * scale, height * scale)
