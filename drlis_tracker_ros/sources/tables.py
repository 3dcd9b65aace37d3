"""Text tables as people and spreadsheets save them."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError

MAX_BYTES = 256 * 2**20


class Row(NamedTuple):
    line: int
    cells: list[str]


def read_text(path: Path) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES // 2**20} MB")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from None


def read_rows(path: Path) -> Iterator[Row]:
    """The rows that hold anything, split at semicolons, tabs, bars, commas or spaces."""
    lines = [line.strip(" ") for line in read_text(path).split("\n")]
    bare = [re.sub(r'"[^"]*"', "", line).rstrip(";\t|") for line in lines]
    # The mark that most lines have comes first. Some benchmarks' files change theirs halfway.
    marks = sorted(";\t|,", key=lambda mark: -sum(mark in line for line in bare))
    for number, (line, unquoted) in enumerate(zip(lines, bare, strict=True), 1):
        separator = next((mark for mark in marks if mark in unquoted), " ")
        try:
            cells = [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]
        except csv.Error as error:
            raise InputError(f"{path}, line {number}: {error}") from None
        if any(cell.strip(";|") for cell in cells):
            yield Row(number, cells)


def read_yaml(path: Path) -> object:
    import yaml

    try:
        return yaml.safe_load(read_text(path))
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None


def column_name(cell: str) -> str:
    """`Width (px)` and `#width` are both `width`."""
    return re.sub(r"\(.*\)|\[.*\]|[^a-z0-9]", "", cell.lower())


def plain_number(cell: str) -> str:
    """A comma that is left inside a cell is a decimal mark."""
    return cell.rstrip(";|").replace(",", ".").replace("\N{MINUS SIGN}", "-")
