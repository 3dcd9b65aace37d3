"""Frames from a file or a folder, one at a time."""

from __future__ import annotations

import itertools
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import cv2

from ..errors import InputError
from ..frame import Frame, check_size
from .decoding import decode_compressed
from .paths import IMAGE_SUFFIXES, VIDEO_SUFFIXES, bag_files, having, is_one_bag, listing

DEFAULT_RATE = 30.0
"""Images carry no time, so their stamps are counted at this many a second."""

log = logging.getLogger(__name__)


class Entry(NamedTuple):
    """A frame that has not been decoded."""

    number: int
    """From 0, counting unreadable frames too."""
    stamp: int
    """Nanoseconds."""
    load: Callable[[], Frame]
    received: int = 0
    """When a bag's recorder got it."""
    frame_id: str = ""


class Shot(NamedTuple):
    number: int
    stamp: int
    frame: Frame
    frame_id: str = ""


class Footage(ABC):
    """Each iteration reads it anew."""

    path: Path
    count: int | None
    """Frames, as far as is known beforehand."""
    filmed = True

    @abstractmethod
    def entries(self) -> Iterator[Entry]: ...

    @property
    def whole(self) -> bool:
        return True

    def measure_rate(self) -> float:
        return DEFAULT_RATE

    def __iter__(self) -> Iterator[Shot]:
        return readable(self.entries(), self.path)


def readable(entries: Iterable[Entry], source: Path) -> Iterator[Shot]:
    """Skips frames that cannot be decoded, and says so once. If none can be, that is an `InputError`."""
    read, skipped, first_problem = 0, 0, "there are none"
    for entry in entries:
        try:
            frame = entry.load()
        except InputError as error:
            first_problem = first_problem if skipped else f"frame {entry.number}: {error}"
            skipped += 1
            continue
        read += 1
        yield Shot(entry.number, entry.stamp, frame, entry.frame_id)
    if not read:
        raise InputError(f"{source} has no readable frame; {first_problem}")
    if skipped:
        log.warning("%s: skipped %d unreadable frame(s); the first is %s", source, skipped, first_problem)


class Video(Footage):
    def __init__(self, path: Path) -> None:
        self.path, self._whole = path, True
        capture = self._open()
        self.count = max(int(capture.get(cv2.CAP_PROP_FRAME_COUNT)), 0) or None
        self._rate = float(capture.get(cv2.CAP_PROP_FPS)) or DEFAULT_RATE
        check_size(int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT)))

    def _open(self) -> cv2.VideoCapture:
        capture = cv2.VideoCapture(str(self.path.absolute()), cv2.CAP_FFMPEG)
        # FFmpeg would play a text file as terminal art.
        if not capture.isOpened() or self.path.suffix.lower() == ".txt":
            raise InputError(f"{self.path} is not a video that OpenCV can read, nor named like a bag")
        return capture

    @property
    def whole(self) -> bool:
        return self._whole

    def measure_rate(self) -> float:
        return self._rate

    def entries(self) -> Iterator[Entry]:
        capture, stamp = self._open(), -1
        for number in itertools.count():
            found, pixels = capture.read()
            if not found:
                break
            reported = round(capture.get(cv2.CAP_PROP_POS_MSEC) * 1e6)
            stamp = reported if reported > stamp else stamp + round(1e9 / self._rate)
            yield Entry(number, stamp, partial(Frame, pixels))
        if self._whole and self.count and 0 < number < 0.98 * self.count - 1:
            self._whole = False
            log.warning("%s ends after %d of the %d frames that it announces", self.path, number, self.count)


class Images(Footage):
    def __init__(self, paths: list[Path]) -> None:
        self.path, self._paths, self.count = paths[0].parent, paths, len(paths)

    def entries(self) -> Iterator[Entry]:
        for number, path in enumerate(self._paths):
            yield Entry(number, round(number * 1e9 / DEFAULT_RATE), partial(_load_image, path))


def _load_image(path: Path) -> Frame:
    try:
        return decode_compressed(path.read_bytes())
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None


def footage_files(folder: Path) -> list[Path]:
    """A folder's one bag, its one video, or its images (there, or in `img/` or `color/`). Empty if it has none."""
    inside = listing(folder)
    bags, videos, images = bag_files(folder), having(inside, VIDEO_SUFFIXES), having(inside, IMAGE_SUFFIXES)
    if bags:
        return bags if is_one_bag(bags) or (folder / "metadata.yaml").is_file() else []
    for inner in inside:
        if inner.name.lower() in ("img", "color") and inner.is_dir():
            return having(listing(inner), IMAGE_SUFFIXES)
    named = [video for video in videos if video.stem.lower() == "video"] or videos
    return images if len(images) > 1 or not videos else named if len(named) == 1 else []


def open_footage(path: Path, topic: str | None = None) -> Footage:
    if not path.exists():
        raise InputError(f"{path} does not exist")
    path = path.parent if path.name == "metadata.yaml" else path
    files = footage_files(path) if path.is_dir() else [path]
    if not files:
        raise InputError(f"{path} holds neither images (.jpg, .png, ...) nor one video nor one bag")
    if bag_files(files[0]):
        from .bags.bag import Bag
        from .bags.topics import BagFootage

        return BagFootage(Bag(path), topic)
    if topic:
        raise InputError(f"{path} is not a bag, so it has no topic {topic}")
    return Images(files) if having(files, IMAGE_SUFFIXES) else Video(files[0])
