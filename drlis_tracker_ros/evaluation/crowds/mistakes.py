"""Finding where a tracker took the wrong person, and making pictures of those frames."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...core.frame import Pixels
from ...core.geometry import Box
from ...datasets.motchallenge import People
from ..metrics import overlaps, spans
from ..thumbnails import data_url, thumbnail
from ..tuning import TUNING as EVALUATION
from .protocols import Images, TrackedRun, image_of
from .scores import wrong_frames
from .tuning import TUNING


class Mistake(NamedTuple):
    """Consecutive wrong boxes. Frames count from 1 here, so that they can be looked up in the scene's files."""

    first_frame: int
    last_frame: int
    taken: int | None
    """The id of the first other person that the box was on, or `None` if it was on no labelled person."""
    shown_frame: int
    """The frame at which that person was taken, or else the first that is not black."""
    picture: str
    """That frame, as a data URL."""


def longest_mistakes(tracked: TrackedRun, images: Images, people: People) -> list[Mistake]:
    """Returns the few longest mistakes on a run, in the order of time."""
    run, trace = tracked
    by_length = sorted(spans(wrong_frames(run, trace.boxes, trace.lost)), key=lambda span: span[0] - span[1])
    return [_mistake(tracked, range(*span), images, people) for span in sorted(by_length[: TUNING.mistakes_shown])]


def _mistake(tracked: TrackedRun, span: range, images: Images, people: People) -> Mistake:
    run, boxes = tracked.run, tracked.trace.boxes
    filmed = [index for index in span if not run.black[index]]
    under = ((index, _person_under(Box(*boxes[index]), run.numbers[index], people)) for index in filmed)
    shown, taken = next((pair for pair in under if pair[1] is not None), ((filmed or span)[0], None))
    picture = close_up(image_of(run, shown, images), run.true_box(shown), Box(*boxes[shown]))
    first_frame, last_frame, shown_frame = (int(run.numbers[index]) + 1 for index in (span[0], span[-1], shown))
    return Mistake(first_frame, last_frame, taken, shown_frame, picture)


def _person_under(box: Box, number: int, people: People) -> int | None:
    """Returns the id of the person that a box is on in the frame with this number."""
    present = people.select(people.rows_of(number))
    iou = overlaps(np.array([box]), present.boxes)
    return int(present.ids[iou.argmax()]) if iou.max(initial=0) > EVALUATION.same_target_iou else None


def close_up(image: Pixels, truth: Box | None, reported: Box | None) -> str:
    """Returns a thumbnail of the square around the boxes, as a data URL. At least one box must be given."""
    boxes = np.array([box for box in (truth, reported) if box])
    low, high = boxes[:, :2].min(0), (boxes[:, :2] + boxes[:, 2:]).max(0)
    size = np.array(image.shape[1::-1])
    sides = np.minimum(max(round((high - low).max() * TUNING.picture_margin), 1), size)
    x, y = ((low + high - sides) / 2).clip(0, size - sides).astype(int).tolist()
    moved = (box and box._replace(x=box.x - x, y=box.y - y) for box in (truth, reported))
    return data_url(thumbnail(image[y : y + sides[1], x : x + sides[0]], *moved))
