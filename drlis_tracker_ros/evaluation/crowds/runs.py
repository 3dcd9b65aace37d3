"""Choosing the runs of a scene. A run follows one person, from a clear view of them until after they have gone."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ...core.geometry import Box
from ...datasets.motchallenge import People
from ..metrics import Flags, Floats, intersections
from .tuning import TUNING


@dataclass(frozen=True)
class Run:
    """The frames in which one person is followed. Each array has a row for each of those frames."""

    person: int
    """The person's id in the labels."""
    rate: float
    """The frames that are played in a second."""
    numbers: NDArray[np.int64]
    """The frames' numbers in the scene, counted from 0."""
    stamps: Floats
    """The frames' times in the scene, in seconds."""
    truth: Floats
    """The person's boxes. A row is NaN if they have left, or if the frame is black."""
    visible: Flags
    """Marks the frames in which enough of the person shows that a tracker should report them."""
    black: Flags
    """Marks the frames that the tracker gets as black images."""

    @property
    def first_box(self) -> Box:
        return Box(*self.truth[0].tolist())

    @property
    def seconds(self) -> Floats:
        """The time of each frame since the first."""
        return np.asarray(np.arange(len(self.numbers)) / self.rate, np.float64)

    def true_box(self, index: int) -> Box | None:
        return None if np.isnan(self.truth[index, 0]) else Box(*self.truth[index].tolist())

    def select(self, rows: Flags | slice) -> Run:
        columns = self.numbers[rows], self.stamps[rows], self.truth[rows], self.visible[rows], self.black[rows]
        return Run(self.person, self.rate, *columns)

    def every(self, step: int) -> Run:
        """Returns the run as a camera that is `step` times slower would see it."""
        return replace(self.select(slice(None, None, step)), rate=self.rate / step)

    def with_gaps(self) -> Run:
        """Returns the run with every third second black."""
        black = self.seconds % TUNING.gap_period_s >= TUNING.gap_period_s - 1
        truth = np.where(black[:, None], np.nan, self.truth)
        return replace(self, truth=truth, visible=self.visible & ~black, black=black)


def visible_shares(people: People, size: tuple[int, int]) -> Floats:
    """Returns the share that shows of each labelled person, in images of this width and height.

    Where the labels do not give it, it is the share inside the image, less the most that one person with lower feet
    covers. Lower feet are nearer to the camera.
    """
    shares = people.shares.copy()
    for frame in np.unique(people.frames[np.isnan(shares)]).tolist():
        rows = people.rows_of(frame)
        boxes = people.boxes[rows]
        feet = boxes[:, 1] + boxes[:, 3]
        covered = (intersections(boxes[:, None], boxes) * (feet > feet[:, None])).max(1)
        inside = intersections(boxes, np.array([0.0, 0.0, *size]))
        shares[rows] = np.where(np.isnan(shares[rows]), (inside - covered) / boxes[:, 2:].prod(1), shares[rows])
    return shares.clip(0, 1)


def choose_runs(people: People, size: tuple[int, int], rate: float, frame_count: int) -> list[Run]:
    """Returns the runs with the most visible frames, in the order of the people's ids."""
    people = people._replace(shares=visible_shares(people, size))
    found = (
        _run_of(people.select(people.ids == person), size[1], rate, frame_count) for person in np.unique(people.ids)
    )
    longest = sorted(filter(None, found), key=lambda run: -run.visible.sum())[: TUNING.runs_per_scene]
    return sorted(longest, key=lambda run: run.person)


def _run_of(person: People, image_height: int, rate: float, frame_count: int) -> Run | None:
    """Returns the run of one person's labels, or `None` if they are never seen clearly or not for long enough."""
    tall = person.boxes[:, 3] >= TUNING.min_height_share * image_height
    starts = person.frames[tall & (person.shares >= TUNING.start_share)]
    if not len(starts):
        return None
    seen = person.frames[tall & (person.shares >= TUNING.visible_share) & (person.frames >= starts[0])]
    if len(seen) <= TUNING.min_visible_s * rate:
        return None
    numbers = np.arange(starts[0], min(seen[-1] + round(TUNING.tail_s * rate) + 1, frame_count))
    truth = np.full((len(numbers), 4), np.nan)
    truth[np.isin(numbers, person.frames)] = person.boxes[np.isin(person.frames, numbers)]
    visible = np.isin(numbers, seen)
    return Run(int(person.ids[0]), rate, numbers, numbers / rate, truth, visible, np.zeros_like(visible))
