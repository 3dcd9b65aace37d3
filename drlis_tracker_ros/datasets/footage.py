"""Opening a video, a folder of images or a bag as a sequence of frames."""

from __future__ import annotations

import itertools
import logging
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2

from ..core.decoding import decode_compressed
from ..core.errors import InputError
from ..core.frame import Frame, check_size
from ..core.tracker import DEFAULT_FRAME_RATE
from .frames import Footage, FrameEntry
from .motchallenge import read_frame_rate
from .paths import IMAGE_SUFFIXES, bag_files, files_ending_in, footage_files
from .tuning import TUNING

log = logging.getLogger(__name__)


class VideoFootage(Footage):
    """A video file, decoded by OpenCV's FFmpeg backend."""

    def __init__(self, path: Path) -> None:
        self.path, self._complete = path, True
        capture = self._open()
        self.count = max(int(capture.get(cv2.CAP_PROP_FRAME_COUNT)), 0) or None
        self._rate = float(capture.get(cv2.CAP_PROP_FPS)) or DEFAULT_FRAME_RATE
        check_size(int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT)))

    def _open(self) -> cv2.VideoCapture:
        capture = cv2.VideoCapture(str(self.path.absolute()), cv2.CAP_FFMPEG)
        # FFmpeg would play a text file as terminal art.
        if not capture.isOpened() or self.path.suffix.lower() == ".txt":
            raise InputError(f"{self.path} is not a video that OpenCV can read, nor named like a bag")
        return capture

    @property
    def complete(self) -> bool:
        return self._complete

    def measure_rate(self) -> float:
        return self._rate

    def entries(self) -> Iterator[FrameEntry]:
        capture, stamp = self._open(), -1
        for number in itertools.count():
            found, pixels = capture.read()
            if not found:
                break
            reported = round(capture.get(cv2.CAP_PROP_POS_MSEC) * 1e6)
            stamp = reported if reported > stamp else stamp + round(1e9 / self._rate)
            yield FrameEntry(number, stamp, partial(Frame, pixels))
        if self._complete and self.count and 0 < number < TUNING.complete_video_share * self.count - 1:
            self._complete = False
            log.warning("%s ends after %d of the %d frames that it announces", self.path, number, self.count)


class ImageFootage(Footage):
    """Image files, one for each frame. They carry no time, so they are stamped at `rate` frames a second."""

    def __init__(self, files: list[Path], rate: float = DEFAULT_FRAME_RATE) -> None:
        self.path, self.files, self.count, self._rate = files[0].parent, files, len(files), rate

    def measure_rate(self) -> float:
        return self._rate

    def entries(self) -> Iterator[FrameEntry]:
        for number, path in enumerate(self.files):
            yield FrameEntry(number, round(number * 1e9 / self._rate), partial(_load_image, path))


def _load_image(path: Path) -> Frame:
    try:
        return decode_compressed(path.read_bytes())
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None


def open_footage(path: Path, topic: str | None = None) -> Footage:
    """Opens the footage at `path`. `topic` chooses the image topic of a bag that has several."""
    if not path.exists():
        raise InputError(f"{path} does not exist")
    path = path.parent if path.name == "metadata.yaml" else path
    files = footage_files(path) if path.is_dir() else [path]
    if not files:
        raise InputError(f"{path} holds neither images (.jpg, .png, ...) nor one video nor one bag")
    if bag_files(files[0]):
        # The bag libraries are slow to import, so they are loaded only for a bag.
        from .bags.bag import Bag
        from .bags.topics import BagFootage

        return BagFootage(Bag(path), topic)
    if topic:
        raise InputError(f"{path} is not a bag, so it has no topic {topic}")
    if not files_ending_in(files, IMAGE_SUFFIXES):
        return VideoFootage(files[0])
    return ImageFootage(files, read_frame_rate(path) or DEFAULT_FRAME_RATE)
