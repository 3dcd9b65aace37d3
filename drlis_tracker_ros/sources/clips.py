"""Annotated clips in a folder tree."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from .annotations import Labels, read_labels
from .footage import files_in, listing


@dataclass(frozen=True)
class Clip:
    name: str
    footage: Path
    tracks: tuple[Labels, ...]


def find_clips(root: Path) -> list[Clip]:
    """Each folder at or under `root` that has a `groundtruth*.txt` or `.csv`."""
    truths = [path for path in files_in(root, (".txt", ".csv")) if path.name.lower().startswith("groundtruth")]
    if truths:
        return [Clip(root.resolve().name, root, tuple(read_labels(path) for path in sorted(truths)))]
    return [clip for folder in sorted(listing(root)) if folder.is_dir() for clip in find_clips(folder)]
