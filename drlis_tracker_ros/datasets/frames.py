"""The types that all kinds of footage share. `footage.open_footage` chooses the kind for a path."""

from __future__ import annotations

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ..core.errors import InputError
from ..core.frame import Frame
from ..core.tracker import DEFAULT_FRAME_RATE

log = logging.getLogger(__name__)


class FrameEntry(NamedTuple):
    """A frame of some footage that has not been decoded yet."""

    number: int
    """The frame's position, counted from 0. Unreadable frames are counted too."""
    stamp: int
    """When the frame was captured, in nanoseconds."""
    load: Callable[[], Frame]
    """Decodes the frame, or raises an `InputError`."""
    received: int = 0
    """When a bag's recorder received the frame, in nanoseconds. It is 0 for other footage."""
    frame_id: str = ""


class DecodedFrame(NamedTuple):
    """A decoded frame, with the number, stamp and camera frame of its `FrameEntry`."""

    number: int
    stamp: int
    frame: Frame
    frame_id: str = ""

    @property
    def seconds(self) -> float:
        """The stamp as a tracker takes it."""
        return self.stamp / 1e9


class Footage(ABC):
    """A sequence of frames on disk. Each iteration reads it again from the start, one frame at a time."""

    path: Path
    count: int | None
    """The number of frames, if that is known before reading them."""
    has_images = True
    """This is false if the frames are blank placeholders."""

    @abstractmethod
    def entries(self) -> Iterator[FrameEntry]:
        """Yields every frame in order, and leaves it to the caller which ones to decode."""

    @property
    def complete(self) -> bool:
        """Whether the footage is free of any known truncation or damage."""
        return True

    def measure_rate(self) -> float:
        """Returns the frame rate in Hz, or the default rate if the footage has no times."""
        return DEFAULT_FRAME_RATE

    def __iter__(self) -> Iterator[DecodedFrame]:
        return decode_entries(self.entries(), self.path)


def decode_entries(entries: Iterable[FrameEntry], source: Path) -> Iterator[DecodedFrame]:
    """Decodes the entries, skipping unreadable ones with one warning. Raises an `InputError` if none is readable."""
    read, skipped, first_problem = 0, 0, "there are none"
    for entry in entries:
        try:
            frame = entry.load()
        except InputError as error:
            first_problem = first_problem if skipped else f"frame {entry.number}: {error}"
            skipped += 1
            continue
        read += 1
        yield DecodedFrame(entry.number, entry.stamp, frame, entry.frame_id)
    if not read:
        raise InputError(f"{source} has no readable frame; {first_problem}")
    if skipped:
        log.warning("%s: skipped %d unreadable frame(s); the first is %s", source, skipped, first_problem)
