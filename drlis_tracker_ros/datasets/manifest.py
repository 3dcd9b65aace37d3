"""Reading a manifest: a CSV or YAML file that lists clips with their topics, intervals and first boxes."""

from __future__ import annotations

import difflib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..core.errors import InputError
from ..core.geometry import Box, parse_box
from ..core.tables import column_name, plain_number, read_rows, read_yaml
from .annotations import read_labels
from .clips import Clip, find_clips, split_words

SUFFIXES = (".csv", ".tsv", ".txt", ".yaml", ".yml")
KEYS = (
    "name",
    "source",
    "topic",
    "start",
    "end",
    "box",
    *Box._fields,
    "truth",
    "truthtopic",
    "namespace",
    "attributes",
)
"""The columns of a manifest, as `column_name` normalises them."""
ALIASES = {
    "firstbox": "box",
    "initbox": "box",
    "from": "start",
    "to": "end",
    "stop": "end",
    "bag": "source",
    "video": "source",
    "path": "source",
    "groundtruth": "truth",
    "w": "width",
    "h": "height",
}


def is_manifest(path: Path) -> bool:
    return path.is_file() and path.suffix.lower() in SUFFIXES and path.name != "metadata.yaml"


def read_manifest(path: Path) -> list[Clip]:
    """Returns the clips that a manifest lists. Relative paths in it start from the manifest's folder."""
    clips = []
    for location, fields in _yaml_entries(path) if path.suffix.lower() in (".yaml", ".yml") else _table_entries(path):
        try:
            clips += _clips(fields, path.parent)
        except (ValueError, OSError) as error:
            raise InputError(f"{path}, {location}: {error}") from None
    return clips


def _key(name: object) -> str:
    return ALIASES.get(column_name(str(name)), column_name(str(name)))


def _table_entries(path: Path) -> Iterator[tuple[str, dict[str, str]]]:
    """Yields each row's location, for error messages, and its values by column."""
    rows = read_rows(path)
    header = next((keys for row in rows if "source" in (keys := [_key(cell) for cell in row.cells])), None)
    if header is None:
        raise InputError(f"{path} is not a manifest: it has no header with a `source` or `bag` column")
    for row in rows:
        if any(row.cells[len(header) :]):
            raise InputError(f"{path}, line {row.line}: more values than columns; put a box in quotes")
        if not row.cells[0].startswith("#"):
            yield f"line {row.line}", dict(zip(header, row.cells, strict=False))


def _yaml_entries(path: Path) -> Iterator[tuple[str, dict[str, str]]]:
    """Yields each item's location, for error messages, and its values as a table would hold them."""
    content = read_yaml(path)
    entries = content.get("clips") if isinstance(content, dict) else content
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise InputError(f"{path} is not a manifest: it should be a list of clips, each with a `source`")
    for number, entry in enumerate(entries, 1):
        values = {_key(key): value if isinstance(value, list) else [value] for key, value in entry.items()}
        yield f"clip {number}", {key: " ".join(str(v) for v in value if v is not None) for key, value in values.items()}


def _clips(fields: dict[str, str], folder: Path) -> list[Clip]:
    """Returns the clips of one entry. There are several if its source is a folder of clips."""
    for key in fields.keys() - set(KEYS):  # Extra columns are allowed, but a misspelt one is an error.
        if meant := difflib.get_close_matches(key, KEYS, 1):
            raise ValueError(f"unknown column {key}; is it {meant[0]}?")
    given = {key: value for key, value in fields.items() if value}
    if "source" not in given:
        raise ValueError("it names no source")
    box = given.get("box") or " ".join(plain_number(given[key]) for key in Box._fields if key in given)
    start, end = (_seconds(given[key]) if key in given else None for key in ("start", "end"))
    return [
        replace(
            clip,
            name=given.get("name", clip.name),
            tracks=(read_labels(folder / Path(given["truth"]).expanduser()),) if "truth" in given else clip.tracks,
            attributes=split_words(given.get("attributes", "")) or clip.attributes,
            topic=given.get("topic"),
            start=start,
            end=end,
            box=parse_box(box) if box else None,
            truth_topic=given.get("truthtopic"),
            namespace=given.get("namespace"),
        )
        for clip in find_clips(folder / Path(given["source"]).expanduser())
    ]


def _seconds(text: str) -> float:
    try:
        return float(plain_number(text))
    except ValueError:
        raise ValueError(f"{text!r} is not a number of seconds") from None
