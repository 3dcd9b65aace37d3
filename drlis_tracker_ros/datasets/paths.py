"""Recognising images, videos and bags by their file names."""

from __future__ import annotations

import re
from pathlib import Path

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff", ".ppm", ".pgm")
VIDEO_SUFFIXES = (".mp4", ".avi", ".mkv", ".mov", ".webm", ".m4v", ".mpg", ".mpeg")
BAG_SUFFIXES = (".db3", ".mcap", ".bag", ".db3.zstd", ".mcap.zstd", ".bag.active")


def natural_order(path: Path) -> list[tuple[str, int]]:
    """A sort key that compares digits as numbers and ignores case, so that `2.png` comes before `10.PNG`."""
    return [(text, int(digits or -1)) for text, digits in re.findall(r"(\D*)(\d*)", path.name.lower())]


def list_folder(folder: Path) -> list[Path]:
    """Returns the contents of a folder in natural order, without hidden files."""
    paths = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    return sorted(paths, key=natural_order)


def files_ending_in(paths: list[Path], suffixes: tuple[str, ...]) -> list[Path]:
    """Returns the files among `paths` whose names end in one of `suffixes`, in any case."""
    return [path for path in paths if path.name.lower().endswith(suffixes) and not path.is_dir()]


def bag_files(path: Path) -> list[Path]:
    """Returns the storage files of the bag at `path` in order, or an empty list if it is not a bag."""
    files = files_ending_in(list_folder(path) if path.is_dir() else [path], BAG_SUFFIXES)
    # A recorder that died while compressing leaves both files, and the uncompressed one is complete.
    return [file for file in files if not (file.suffix == ".zstd" and file.with_suffix("") in files)]


def is_one_bag(files: list[Path]) -> bool:
    """Whether storage files are the numbered parts of one recording."""
    return len({re.sub(r"(_\d{1,5})?\.(db3|mcap|bag)(\.\w+)?$", "", file.name.lower()) for file in files}) == 1


def footage_files(folder: Path) -> list[Path]:
    """Returns the files of a folder's footage: its one bag, its one video, or its images.

    The images may also be in `img/`, `img1/` or `color/`. The list is empty if the folder has no footage, or several
    bags or videos.
    """
    inside = list_folder(folder)
    bags, videos, images = (
        bag_files(folder),
        files_ending_in(inside, VIDEO_SUFFIXES),
        files_ending_in(inside, IMAGE_SUFFIXES),
    )
    if bags:
        return bags if is_one_bag(bags) or (folder / "metadata.yaml").is_file() else []
    for inner in inside:
        if inner.name.lower() in ("img", "img1", "color") and inner.is_dir():
            return files_ending_in(list_folder(inner), IMAGE_SUFFIXES)
    named = [video for video in videos if video.stem.lower() == "video"] or videos
    if len(images) > 1 or not videos:
        return images
    return named if len(named) == 1 else []
