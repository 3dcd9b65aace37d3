"""Finding clips, which are footage with its ground truth, in the folder layouts of the public benchmarks."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from pathlib import Path

from ..core.errors import InputError
from ..core.geometry import Box
from ..core.tables import column_name, read_rows, read_text
from .annotations import Labels, read_labels
from .motchallenge import people_file
from .paths import BAG_SUFFIXES, VIDEO_SUFFIXES, files_ending_in, footage_files, list_folder

OTB_FIRST_IMAGE = {"david": 299}
"""The first labelled image, counted from 0. Other OTB sequences have any unlabelled images at the end."""
ABSENCE_FILES = ("absence.label", "full_occlusion.txt", "out_of_view.txt")
ATTRIBUTE_FILES = ("attributes.txt", "attrs.txt", "_att.txt")


@dataclass(frozen=True)
class Clip:
    """A piece of footage, with what is known about its targets. Creating one reads no frames."""

    name: str
    footage: Path
    tracks: tuple[Labels, ...] = ()
    """The ground truth of each annotated target."""
    attributes: tuple[str, ...] = ()
    """The benchmark's tags for what makes the clip hard, such as OCC for occlusion."""
    topic: str | None = None
    """The image topic, for a bag that has several."""
    start: float | None = None
    """Where the clip starts. Like `end`, it is in seconds from the first frame, or a stamp in seconds."""
    end: float | None = None
    box: Box | None = None
    """The target's box in the first frame from `start` on."""
    truth_topic: str | None = None
    """A topic of the bag that holds the ground truth as `Box` messages."""
    namespace: str | None = None
    """The namespace of the tracker node to read, for a bag that recorded several."""
    neighbours: tuple[Labels, ...] = ()
    """The ground truth of the other annotated targets in the scene."""
    people: Path | None = None
    """The `gt/gt.txt` of a MOTChallenge scene, which labels every person in view."""

    @property
    def is_crowd(self) -> bool:
        """Whether this is a MOTChallenge scene in which no single target has been chosen."""
        return bool(self.people and not (self.tracks or self.box))

    def per_target(self) -> list[Clip]:
        """Splits a clip with several targets into one clip for each, named `NAME.1`, `NAME.2` and so on."""
        if len(self.tracks) <= 1:
            return [self]
        return [
            replace(self, name=f"{self.name}.{n}", tracks=(track,), neighbours=self.tracks[: n - 1] + self.tracks[n:])
            for n, track in enumerate(self.tracks, 1)
        ]


def truth_beside(file: Path) -> Path:
    """Returns the default path of the ground truth file for a bag, a video or a folder."""
    return file / "groundtruth.csv" if file.is_dir() else file.with_name(f"{file.stem}.groundtruth.csv")


def find_clips(root: Path) -> list[Clip]:
    """Returns the clip at `root`, or all the clips under it in the order of their names."""
    if not root.exists():
        raise InputError(f"{root} does not exist")
    if not root.is_dir():
        own = [truth_beside(root), truth_beside(root).with_suffix(".txt")]
        if found := [path for path in own if path.is_file()]:
            return [Clip(root.stem, root, (read_labels(found[0]),))]
        alone = root.name == "metadata.yaml" or footage_files(root.parent) == [root]
        return [replace(_clip_in(root.parent), name=root.stem, footage=root) if alone else Clip(root.stem, root)]
    contents, files = list_folder(root), footage_files(root)
    # A link to this folder or to one above it is skipped, as following it would never end.
    folders = sorted(
        path for path in contents if path.is_dir() and path.resolve() not in (root / "_").resolve().parents
    )
    labelled = _truth_files(contents) or people_file(root)
    if labelled or (files and files[0].parent != root) or (root / "metadata.yaml").is_file():
        return [_clip_in(root)]
    nested_clips = [clip for folder in folders for clip in find_clips(folder)]
    recordings = files_ending_in(contents, BAG_SUFFIXES + VIDEO_SUFFIXES)
    if files and not (nested_clips and not recordings) and not (len(files) == 1 and truth_beside(files[0]).exists()):
        return [_clip_in(root), *nested_clips]
    return [clip for path in recordings for clip in find_clips(path)] + nested_clips


def _truth_files(contents: list[Path]) -> list[Path]:
    pattern = re.compile(r"(groundtruth.*|.*_gt)\.(txt|csv)")
    # OTB's Human4 has an empty file for a first target.
    return sorted(path for path in contents if pattern.fullmatch(path.name.lower()) and path.stat().st_size > 2)


def _clip_in(folder: Path) -> Clip:
    name, contents = folder.resolve().name, list_folder(folder)
    return Clip(
        name,
        folder,
        tuple(_read_track(path, contents) for path in _truth_files(contents)),
        _attributes(folder, contents),
        people=people_file(folder),
    )


def _read_track(path: Path, contents: list[Path]) -> Labels:
    """Reads one ground truth file by the conventions of the benchmark that its name and its folder suggest.

    OTB, Temple-Color and LaSOT count pixels from 1. GOT-10k and LaSOT list hidden frames in other files. OTB and
    Temple-Color may label only a range of their images.
    """
    name, absences = path.name.lower(), files_ending_in(contents, ABSENCE_FILES)
    otb, temple_color = name.startswith("groundtruth_rect"), name.endswith("_gt.txt")
    lasot = any(file.suffix == ".txt" for file in absences)
    labels = read_labels(path, origin=int(otb or temple_color or lasot))
    boxes = dict(labels.boxes)
    for file in absences:
        boxes |= {number: None for number, flag in enumerate(_numbers(file)) if flag and number in boxes}
    if not (otb or temple_color):
        return replace(labels, boxes=boxes)
    range_files = files_ending_in(contents, ("_frames.txt",))
    first = OTB_FIRST_IMAGE.get(path.resolve().parent.name.lower(), 0) if otb else 0
    images = footage_files(path.parent)
    if len(images) < first + len(boxes):  # This copy of the data set holds only the labelled images.
        first = 0
    if range_files:
        wanted = _numbers(range_files[0])[:1]
        first = next((n for n, image in enumerate(images) if image.stem.isdigit() and [int(image.stem)] == wanted), 0)
    return Labels({first + number: box for number, box in boxes.items()}, ends_clip=True)


def _numbers(path: Path) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", read_text(path))]


def _attributes(folder: Path, contents: list[Path]) -> tuple[str, ...]:
    """Collects a clip's attributes from its own file, from VOT's tags, and from a table in the parent folder.

    That table has the columns `name` and `attributes`.
    """
    words = [read_text(path) for path in files_ending_in(contents, ATTRIBUTE_FILES)]
    words += [tag.stem for tag in files_ending_in(contents, (".tag",)) if any(_numbers(tag))]
    name = folder.resolve().name
    for table in (folder.resolve().parent / file for file in ("SOURCES.tsv", "attributes.csv")):
        header, *rows = [row.cells for row in read_rows(table)] or [[]] if table.is_file() else [[]]
        for row in (dict(zip(map(column_name, header), row, strict=False)) for row in rows):
            if row.get("name") == name:
                words.append(row.get("attributes", ""))
    return split_words(" ".join(words))


def split_words(text: str) -> tuple[str, ...]:
    """Returns the distinct words of a list that is separated by spaces, commas or semicolons, sorted."""
    return tuple(sorted(set(re.findall(r"[^\s,;]+", text))))
