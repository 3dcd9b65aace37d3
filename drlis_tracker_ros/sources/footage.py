"""Videos and folders of images, read one frame at a time."""

from __future__ import annotations

import itertools
import logging
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Protocol

import cv2

from ..errors import InputError
from ..frame import Frame, check_size
from .decoding import decode_compressed

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff", ".ppm", ".pgm")
VIDEO_SUFFIXES = (".mp4", ".avi", ".mkv", ".mov", ".webm", ".m4v", ".mpg", ".mpeg")
FOLDER_RATE = 30.0
"""Images carry no time, so their stamps are counted at this many a second."""

log = logging.getLogger(__name__)


class Shot(NamedTuple):
    number: int
    """From 0, counting unreadable frames too."""
    stamp: int
    """Nanoseconds."""
    frame: Frame


class Footage(Protocol):
    """Each iteration reads it anew. One that finds no readable frame raises `InputError`."""

    count: int | None
    """Frames, as far as is known beforehand."""
    rate: float

    def __iter__(self) -> Iterator[Shot]: ...


def natural_order(path: Path) -> list[tuple[str, int]]:
    """Sorts `2.png` before `10.PNG`."""
    return [(text, int(digits or -1)) for text, digits in re.findall(r"(\D*)(\d*)", path.stem.lower())]


def listing(folder: Path) -> list[Path]:
    """What is in a folder, without hidden files."""
    paths = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    return sorted(paths, key=natural_order)


def files_in(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    return [path for path in listing(folder) if path.suffix.lower() in suffixes]


class Video:
    def __init__(self, path: Path) -> None:
        self._path = path
        capture = self._open()
        self.count: int | None = max(int(capture.get(cv2.CAP_PROP_FRAME_COUNT)), 0) or None
        self.rate = float(capture.get(cv2.CAP_PROP_FPS)) or FOLDER_RATE
        check_size(int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT)))

    def _open(self) -> cv2.VideoCapture:
        capture = cv2.VideoCapture(str(self._path.absolute()), cv2.CAP_FFMPEG)
        if not capture.isOpened():
            raise InputError(f"{self._path} is not a video that OpenCV can read")
        return capture

    def __iter__(self) -> Iterator[Shot]:
        capture, stamp = self._open(), -1
        for number in itertools.count():
            found, pixels = capture.read()
            if not found:
                break
            reported = round(capture.get(cv2.CAP_PROP_POS_MSEC) * 1e6)
            stamp = reported if reported > stamp else stamp + round(1e9 / self.rate)
            yield Shot(number, stamp, Frame(pixels))
        if not number:
            raise InputError(f"{self._path} has no frame that can be decoded")
        if self.count and number < 0.98 * self.count - 1:
            log.warning("%s ends after %d of the %d frames that it announces", self._path, number, self.count)


class Images:
    rate = FOLDER_RATE

    def __init__(self, paths: list[Path]) -> None:
        self._paths = paths
        self.count: int | None = len(paths)

    def __iter__(self) -> Iterator[Shot]:
        read = 0
        for number, path in enumerate(self._paths):
            try:
                frame = decode_compressed(path.read_bytes())
            except InputError as error:
                log.warning("skipping %s: %s", path, error)
                continue
            read += 1
            yield Shot(number, round(number * 1e9 / self.rate), frame)
        if not read:
            raise InputError(f"none of the images in {self._paths[0].parent} can be decoded")


def open_footage(path: Path) -> Footage:
    """A video, or a folder that holds images (directly, or in `img/` or `color/`) or one video."""
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if not path.is_dir():
        return Video(path)
    for folder in (*(inner for inner in listing(path) if inner.name.lower() in ("img", "color")), path):
        videos, images = files_in(folder, VIDEO_SUFFIXES), files_in(folder, IMAGE_SUFFIXES)
        if len(videos) == 1 and len(images) <= 1:
            return Video(videos[0])
        if images:
            return Images(images)
    raise InputError(f"{path} holds neither images ({', '.join(IMAGE_SUFFIXES[:3])}, ...) nor one video")
