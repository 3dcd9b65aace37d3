"""Reading text, CSV and YAML files in the many forms in which people and spreadsheets save them."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .errors import InputError
from .limits import MAX_TEXT_BYTES


class Row(NamedTuple):
    """One row of a table, with its line number (counted from 1) for error messages."""

    line: int
    cells: list[str]


def read_text(path: Path) -> str:
    """Reads a UTF-8 file, with or without a byte order mark. A file that is too large is refused."""
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_TEXT_BYTES // 2**20} MB")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from None


def read_rows(path: Path) -> Iterator[Row]:
    """Yields the rows that are not empty, split at semicolons, tabs, bars, commas or spaces."""
    lines = [line.strip(" ") for line in read_text(path).split("\n")]
    unquoted_lines = [re.sub(r'"[^"]*"', "_", line).rstrip(";\t|") for line in lines]
    # The separator is chosen line by line, because some benchmarks' files change it halfway. The commonest one wins.
    separators = sorted(";\t|,", key=lambda mark: -sum(mark in line for line in unquoted_lines))
    for number, (line, unquoted) in enumerate(zip(lines, unquoted_lines, strict=True), 1):
        separator = next((mark for mark in separators if mark in unquoted), " ")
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
    """Normalises a column heading, so that `Width (px)` and `#width` both become `width`."""
    return re.sub(r"\(.*\)|\[.*\]|[^a-z0-9]", "", cell.lower())


def plain_number(cell: str) -> str:
    """Rewrites a spreadsheet's number so that `float` reads it. A comma inside a cell is a decimal mark."""
    return cell.rstrip(";|").replace(",", ".").replace("\N{MINUS SIGN}", "-")
