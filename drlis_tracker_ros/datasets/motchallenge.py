"""Reading the files of a MOTChallenge scene: the labels in `gt/gt.txt`, and the description in `seqinfo.ini`."""

from __future__ import annotations

import itertools
import math
import re
from array import array
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.errors import InputError
from ..core.tables import plain_number, read_rows, read_text
from .annotations import is_data, read_number

COLUMNS = "frame,id,x,y,width,height"
"""The columns that every edition of the benchmark starts with."""
PEDESTRIAN = 1
"""The class of the people who are scored. The others are vehicles, reflections, posters and the like."""
NOT_GIVEN = -1
"""The benchmark's value for a cell that does not apply."""
MAX_INDEX = 2**31
"""Frame numbers and ids are below this."""


class People(NamedTuple):
    """The labels of a scene. Each array has one row for each person in each frame, ordered by frame."""

    frames: NDArray[np.int64]
    """The frame numbers, counted from 0."""
    ids: NDArray[np.int64]
    boxes: NDArray[np.float64]
    """The boxes, of shape (N, 4), in pixels counted from 0. They may reach past the image."""
    shares: NDArray[np.float64]
    """The share of each person that shows, or NaN where the file does not give it."""

    def select(self, rows: NDArray[np.bool_] | slice) -> People:
        return People(self.frames[rows], self.ids[rows], self.boxes[rows], self.shares[rows])

    def rows_of(self, frame: int) -> slice:
        """Returns the rows of the frame with this number."""
        return slice(*np.searchsorted(self.frames, [frame, frame + 1]))


def people_file(folder: Path) -> Path | None:
    """Returns the file of labels if `folder` is a MOTChallenge scene."""
    path = folder / "gt" / "gt.txt"
    return path if path.is_file() else None


def read_people(path: Path) -> People:
    """Reads a `gt.txt`, in which frames and pixels count from 1.

    Rows of nine columns (MOT16 and later) end in a flag, a class and the visible share. Those of ten (MOT15) end in a
    flag and a position in the world, which is not used.
    """
    values, columns = array("d"), 0
    for row in itertools.dropwhile(lambda row: not is_data(row), read_rows(path)):
        if row.cells[0].startswith("#"):
            continue
        cells = row.cells
        while not cells[-1]:
            cells = cells[:-1]
        columns = columns or len(cells)
        try:
            if len(cells) != columns:
                raise ValueError(f"it has {len(cells)} values, and the first row has {columns}")
            values.extend(_person(cells))
        except ValueError as error:
            raise InputError(f"{path}, line {row.line}: {error}") from None
    if not values:
        raise InputError(f"{path} labels no person; a row starts with {COLUMNS}, and its flag and its class are 1")
    table = np.unique(np.frombuffer(values).reshape(-1, 7), axis=0)
    frames, ids = table[:, :2].astype(np.int64).T
    if len(twice := np.flatnonzero((np.diff(frames) == 0) & (np.diff(ids) == 0))):
        raise InputError(f"{path} gives person {ids[twice[0]]} two boxes in frame {frames[twice[0]]}")
    shares = np.where(table[:, 6] == NOT_GIVEN, np.nan, table[:, 6])
    return People(frames - 1, ids, table[:, 2:6] - [1, 1, 0, 0], shares)


def _person(cells: list[str]) -> tuple[float, ...]:
    """Returns a row's frame, id, box and visible share, or nothing if the row is not a person."""
    if not 6 <= len(cells) <= 10:
        raise ValueError(f"it has {len(cells)} values; a row is {COLUMNS} and up to four more")
    numbers = [read_number(cell) for cell in (cells[:7] if len(cells) == 10 else cells)]
    if missing := [column for column, number in enumerate(numbers, 1) if math.isnan(number)]:
        raise ValueError(f"the value in column {missing[0]} is missing")
    frame, person, x, y, width, height, flag, kind, share = numbers + [NOT_GIVEN] * (9 - len(numbers))
    if not (frame.is_integer() and 1 <= frame < MAX_INDEX):
        raise ValueError(f"{cells[0]!r} is not a frame number; MOTChallenge counts frames from 1")
    if not (person.is_integer() and 0 <= person < MAX_INDEX):
        raise ValueError(f"{cells[1]!r} is not a person's id")
    if flag == 0 or kind not in (PEDESTRIAN, NOT_GIVEN):
        return ()
    if width < 0 or height < 0:
        raise ValueError("the box has a negative size")
    if not (0 <= share <= 1 or share == NOT_GIVEN):
        raise ValueError(f"the visible share is {cells[8]!r}, and not between 0 and 1")
    return (frame, person, x, y, width, height, share) if width and height else ()


def read_frame_rate(folder: Path) -> float | None:
    return read_sequence_info(folder, "frameRate")


def read_sequence_info(folder: Path, key: str) -> float | None:
    """Returns a number from the `seqinfo.ini` in `folder`, or `None` if there is no such file or entry."""
    path = folder / "seqinfo.ini"
    text = read_text(path) if path.is_file() else ""
    if not (entry := re.search(rf"^\s*{key}\s*[=:]([^;#\n]*)", text, re.IGNORECASE | re.MULTILINE)):
        return None
    value = entry[1].strip().strip("\"'")
    try:
        number = float(plain_number(value))
    except ValueError:
        number = math.nan
    if not 0 < number < math.inf:
        raise InputError(f"{path}: {key} is {value!r}, and not a positive number")
    return number
