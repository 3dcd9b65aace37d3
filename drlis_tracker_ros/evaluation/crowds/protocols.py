"""The three tests of a tracker on a run: as it was filmed, with gaps, and from a saved target."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, Protocol

import numpy as np

from ...core.frame import Frame, Pixels
from ...core.geometry import Box
from ...core.tracker import Tracker
from ...datasets.frames import DecodedFrame, FrameEntry
from ...datasets.playback import LabelledFrame
from ..protocols import OnePassProtocol
from ..trace import Trace
from .runs import Run
from .scores import RunScore, score_run
from .tuning import TUNING

Delivery = Callable[[Tracker], OnePassProtocol]
"""Makes the protocol that hands frames to a tracker, and may drop some of them."""


class Images(Protocol):
    """A scene's BGR images by frame number, such as `ScaledFrames` or a list."""

    def __getitem__(self, number: int, /) -> Pixels: ...


class TrackedRun(NamedTuple):
    """The frames of a run that a test scores, and the tracker's estimates on them."""

    run: Run
    trace: Trace

    @property
    def score(self) -> RunScore:
        return score_run(self.run, self.trace.boxes, self.trace.lost)


def track(tracker: Tracker, run: Run, images: Images, delivery: Delivery = OnePassProtocol) -> TrackedRun:
    """Initialises the tracker with the person's first box, and runs it to the end of the run."""
    return _play(delivery(tracker), run, images, run.first_box)


def track_from_saved(tracker: Tracker, run: Run, images: Images, delivery: Delivery = OnePassProtocol) -> TrackedRun:
    """Tracks the start of the run, saves and loads the target, and resumes a little later without a box.

    Only the frames after loading are returned. Loading makes the tracker forget all else, as a restart would.
    """
    track(tracker, run.select(run.seconds < TUNING.save_after_s), images, delivery)
    with TemporaryDirectory() as folder:
        tracker.save_target(Path(folder, "target"))
        tracker.load_target(Path(folder, "target"))
    return _play(delivery(tracker), run.select(run.seconds >= TUNING.save_after_s + TUNING.restart_s), images, None)


def image_of(run: Run, index: int, images: Images) -> Pixels:
    """Returns the image that the tracker gets for the run's frame at `index`."""
    image = images[int(run.numbers[index])]
    return np.zeros_like(image) if run.black[index] else image


def _play(protocol: OnePassProtocol, run: Run, images: Images, first_box: Box | None) -> TrackedRun:
    for index in range(len(run.numbers)):
        protocol.feed(_sample(run, index, Frame(image_of(run, index, images)), None if index else first_box))
    protocol.finish()
    return TrackedRun(run, protocol.trace)


def _sample(run: Run, index: int, frame: Frame, init_box: Box | None) -> LabelledFrame:
    number, stamp = int(run.numbers[index]), round(run.stamps[index] * 1e9)
    entry = FrameEntry(number, stamp, lambda: frame)
    return LabelledFrame(entry, DecodedFrame(number, stamp, frame), init_box, True, run.true_box(index))
