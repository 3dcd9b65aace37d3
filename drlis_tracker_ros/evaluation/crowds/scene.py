"""Loading a scene: its frames at the size at which they are tracked, its frame rate and its people."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BufferedIOBase
from tempfile import TemporaryFile

import cv2
import numpy as np

from ...core.errors import InputError
from ...core.frame import Pixels
from ...core.tracker import DEFAULT_FRAME_RATE
from ...datasets.clips import Clip
from ...datasets.footage import ImageFootage, open_footage
from ...datasets.frames import Footage
from ...datasets.motchallenge import People, read_frame_rate, read_people, read_sequence_info
from .tuning import TUNING

log = logging.getLogger(__name__)


class ScaledFrames:
    """A scene's frames by number. They are decoded and scaled once, and kept in a file to bound the memory."""

    def __init__(self, footage: Footage, file: BufferedIOBase) -> None:
        self._file, self._count = file, 0
        for entry in footage.entries():
            frame = entry.load()
            if not self._count:
                self.original_size = frame.size
                scale = min(TUNING.max_rows / frame.height, 1)
                self.size = max(round(frame.width * scale), 2), round(frame.height * scale)
            elif frame.size != self.original_size:
                raise InputError(f"frame {entry.number + 1} is {frame.width}x{frame.height}, unlike those before it")
            file.write(cv2.resize(frame.bgr(), self.size, interpolation=cv2.INTER_AREA).tobytes())
            self._count += 1
        if not self._count:
            raise InputError(f"{footage.path} has no readable frame")

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, number: int) -> Pixels:
        """Returns a new BGR image of the frame with this number, counted from 0."""
        if not 0 <= number < self._count:
            raise IndexError(number)
        width, height = self.size
        image = np.empty((height, width, 3), np.uint8)
        self._file.seek(number * image.nbytes)
        self._file.readinto(image.data)
        return image


@dataclass(frozen=True)
class Scene:
    """A crowd that is ready to be tracked in. The boxes of `people` are in the pixels of `frames`."""

    frames: ScaledFrames
    rate: float
    """The frame rate in Hz."""
    people: People


@contextmanager
def open_scene(clip: Clip, default_rate: float | None = None) -> Iterator[Scene]:
    """Loads a MOTChallenge scene that `find_clips` found. `default_rate` applies if no `seqinfo.ini` gives a rate."""
    assert clip.people
    if clip.start is not None or clip.end is not None:
        raise InputError("a MOTChallenge scene is scored as a whole, so it takes no start and no end")
    people, footage = read_people(clip.people), open_footage(clip.footage, clip.topic)
    folder = clip.people.parents[1]
    rate = read_frame_rate(folder) or default_rate
    if isinstance(footage, ImageFootage):
        _check_numbering(footage)
        if not rate:
            message = "%s has no frameRate in a seqinfo.ini, so %d frames a second are assumed; --frame-rate sets it"
            log.warning(message, clip.footage, DEFAULT_FRAME_RATE)
    with TemporaryFile() as file:
        frames = ScaledFrames(footage, file)
        if (labelled := people.frames[-1] + 1) > len(frames):
            log.warning("%s labels %d frames, but the footage has only %d", clip.people, labelled, len(frames))
        if (width := read_sequence_info(folder, "imWidth")) not in (None, frames.original_size[0]):
            message = "%s: the frames are %d pixels wide, and not %d as seqinfo.ini says; the labels may not fit them"
            log.warning(message, folder, frames.original_size[0], width)
        scaled = people._replace(boxes=people.boxes * np.tile(np.divide(frames.size, frames.original_size), 2))
        yield Scene(frames, rate or footage.measure_rate(), scaled.select(people.frames < len(frames)))


def _check_numbering(footage: ImageFootage) -> None:
    """Refuses numbered images of which one is missing or doubled, as that would shift every later label."""
    if all(file.stem.isdecimal() for file in footage.files):
        for expected, file in enumerate(footage.files, min(int(footage.files[0].stem), 1)):
            if int(file.stem) != expected:
                raise InputError(f"{footage.path} has {file.name} where image {expected} should be")
