"""Clips: footage, with where its target is. Finds them in the folder layouts of the public benchmarks."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from pathlib import Path

from ..errors import InputError
from ..geometry import Box
from .annotations import Labels, read_labels
from .footage import footage_files
from .paths import BAG_SUFFIXES, VIDEO_SUFFIXES, having, listing
from .tables import column_name, read_rows, read_text

OTB_FIRST_IMAGE = {"david": 299}
"""Counted from 0. Other OTB sequences with spare images have them at the end."""
ABSENCE_FILES = ("absence.label", "full_occlusion.txt", "out_of_view.txt")
ATTRIBUTE_FILES = ("attributes.txt", "attrs.txt", "_att.txt")


@dataclass(frozen=True)
class Clip:
    name: str
    footage: Path
    tracks: tuple[Labels, ...] = ()
    attributes: tuple[str, ...] = ()
    topic: str | None = None
    start: float | None = None
    """Seconds from the first frame, like `end`."""
    end: float | None = None
    box: Box | None = None
    """The target in the first frame from `start` on."""
    truth_topic: str | None = None
    namespace: str | None = None
    """Of the recorded tracker node, where a bag has several."""
    neighbours: tuple[Labels, ...] = ()
    """The other annotated targets of the scene."""

    def per_target(self) -> list[Clip]:
        if len(self.tracks) <= 1:
            return [self]
        return [
            replace(self, name=f"{self.name}.{n}", tracks=(track,), neighbours=self.tracks[: n - 1] + self.tracks[n:])
            for n, track in enumerate(self.tracks, 1)
        ]


def truth_beside(file: Path) -> Path:
    """Where the labels of a bag or a video are looked for."""
    return file / "groundtruth.csv" if file.is_dir() else file.with_name(f"{file.stem}.groundtruth.csv")


def find_clips(root: Path) -> list[Clip]:
    """The clip at `root`, or all those under it, in the order of their names."""
    if not root.exists():
        raise InputError(f"{root} does not exist")
    if not root.is_dir():
        own = [truth_beside(root), truth_beside(root).with_suffix(".txt")]
        if found := [path for path in own if path.is_file()]:
            return [Clip(root.stem, root, (read_labels(found[0]),))]
        alone = root.name == "metadata.yaml" or footage_files(root.parent) == [root]
        return [replace(_clip_in(root.parent), name=root.stem, footage=root) if alone else Clip(root.stem, root)]
    inside, files = listing(root), footage_files(root)
    folders = sorted(path for path in inside if path.is_dir() and path.resolve() not in (root / "_").resolve().parents)
    if _truth_files(inside) or (files and files[0].parent != root) or (root / "metadata.yaml").is_file():
        return [_clip_in(root)]
    below = [clip for folder in folders for clip in find_clips(folder)]
    loose = having(inside, BAG_SUFFIXES + VIDEO_SUFFIXES)
    if files and not (below and not loose) and not (len(files) == 1 and truth_beside(files[0]).exists()):
        return [_clip_in(root), *below]
    return [clip for path in loose for clip in find_clips(path)] + below


def _truth_files(inside: list[Path]) -> list[Path]:
    pattern = re.compile(r"(groundtruth.*|.*_gt)\.(txt|csv)")
    # OTB's Human4 has an empty file for a first target.
    return sorted(path for path in inside if pattern.fullmatch(path.name.lower()) and path.stat().st_size > 2)


def _clip_in(folder: Path) -> Clip:
    name, inside = folder.resolve().name, listing(folder)
    return Clip(name, folder, tuple(_track(path, inside) for path in _truth_files(inside)), _attributes(folder, inside))


def _track(path: Path, inside: list[Path]) -> Labels:
    name, absences = path.name.lower(), having(inside, ABSENCE_FILES)
    otb, temple_color = name.startswith("groundtruth_rect"), name.endswith("_gt.txt")
    lasot = any(file.suffix == ".txt" for file in absences)
    labels = read_labels(path, origin=int(otb or temple_color or lasot))
    boxes = dict(labels.boxes)
    for file in absences:
        boxes |= {number: None for number, flag in enumerate(_numbers(file)) if flag and number in boxes}
    if not (otb or temple_color):
        return replace(labels, boxes=boxes)
    spans = having(inside, ("_frames.txt",))
    first = OTB_FIRST_IMAGE.get(path.resolve().parent.name.lower(), 0) if otb else 0
    images = footage_files(path.parent)
    if len(images) < first + len(boxes):  # a copy that holds only the labelled images
        first = 0
    if spans:
        wanted = _numbers(spans[0])[:1]
        first = next((n for n, image in enumerate(images) if image.stem.isdigit() and [int(image.stem)] == wanted), 0)
    return Labels({first + number: box for number, box in boxes.items()}, ends_clip=True)


def _numbers(path: Path) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", read_text(path))]


def _attributes(folder: Path, inside: list[Path]) -> tuple[str, ...]:
    """From the clip's own file, VOT's tags, or a table beside the clips that has `name` and `attributes` columns."""
    words = [read_text(path) for path in having(inside, ATTRIBUTE_FILES)]
    words += [tag.stem for tag in having(inside, (".tag",)) if any(_numbers(tag))]
    name = folder.resolve().name
    for table in (folder.resolve().parent / file for file in ("SOURCES.tsv", "attributes.csv")):
        header, *rows = [row.cells for row in read_rows(table)] or [[]] if table.is_file() else [[]]
        for row in (dict(zip(map(column_name, header), row, strict=False)) for row in rows):
            if row.get("name") == name:
                words.append(row.get("attributes", ""))
    return split_words(" ".join(words))


def split_words(text: str) -> tuple[str, ...]:
    return tuple(sorted(set(re.findall(r"[^\s,;]+", text))))
