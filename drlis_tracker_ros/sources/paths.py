"""Which files in a folder are what."""

from __future__ import annotations

import re
from pathlib import Path

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff", ".ppm", ".pgm")
VIDEO_SUFFIXES = (".mp4", ".avi", ".mkv", ".mov", ".webm", ".m4v", ".mpg", ".mpeg")
BAG_SUFFIXES = (".db3", ".mcap", ".bag", ".db3.zstd", ".mcap.zstd", ".bag.active")


def natural_order(path: Path) -> list[tuple[str, int]]:
    """Sorts `2.png` before `10.PNG`."""
    return [(text, int(digits or -1)) for text, digits in re.findall(r"(\D*)(\d*)", path.name.lower())]


def listing(folder: Path) -> list[Path]:
    """What is in a folder, without hidden files."""
    paths = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    return sorted(paths, key=natural_order)


def having(paths: list[Path], suffixes: tuple[str, ...]) -> list[Path]:
    return [path for path in paths if path.name.lower().endswith(suffixes) and not path.is_dir()]


def bag_files(path: Path) -> list[Path]:
    """The storage files of the bag at `path`, in order; none if it is not a bag."""
    files = having(listing(path) if path.is_dir() else [path], BAG_SUFFIXES)
    # A recorder that died while compressing leaves both, and the plain one is whole.
    return [file for file in files if not (file.suffix == ".zstd" and file.with_suffix("") in files)]


def is_one_bag(files: list[Path]) -> bool:
    """Whether storage files are the numbered parts of one recording."""
    return len({re.sub(r"(_\d{1,5})?\.(db3|mcap|bag)(\.\w+)?$", "", file.name.lower()) for file in files}) == 1
