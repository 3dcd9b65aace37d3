"""The cut-away test, which checks that a tracker reports a loss and then finds its target again.

The tracker follows the start of a clip, and is then shown frames of another clip, called foreign frames. After those
its own clip continues, moved sideways so that the target is not where it was last seen.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ..core.frame import Pixels
from ..core.geometry import Box
from ..core.tracker import Estimate, Tracker
from ..datasets.clips import Clip
from ..datasets.playback import LabelledFrame
from .metrics import reacquired
from .tuning import TUNING

OWN_FRAMES = TUNING.cutaway_frames_before + TUNING.cutaway_frames_after
"""The number of a sequence's own frames that the test needs."""


class CutAwayScore(NamedTuple):
    """One tracker's result in the cut-away test on one sequence."""

    claimed: float
    """The share of the foreign frames in which the tracker still reported a box."""
    recovered: bool
    """Whether it found the target again after the cut back."""
    false_reacquisitions: int
    """How often it went from lost to tracking during the foreign frames."""
    seconds_absent: float


def choose_foreign_clip(index: int, clips: Sequence[Clip]) -> Clip | None:
    """Chooses the clip that supplies the foreign frames for `clips[index]`. It never has the same footage."""
    candidates = (clips[(index + TUNING.cutaway_clip_offset + step) % len(clips)] for step in range(len(clips)))
    return next((clip for clip in candidates if clip.footage != clips[index].footage), None)


def cut_away(
    own: Sequence[LabelledFrame], foreign: Iterable[LabelledFrame], trackers: Mapping[str, Tracker]
) -> dict[str, CutAwayScore]:
    """Runs the test for each tracker, given the first frames of a sequence as `own`.

    The result is empty if there are too few frames of either clip.
    """
    before, after = own[: TUNING.cutaway_frames_before], own[TUNING.cutaway_frames_before : OWN_FRAMES]
    if len(own) < OWN_FRAMES or not any(sample.truth for sample in after):
        return {}
    for sample, tracker in itertools.product(before, trackers.values()):
        if sample.init_box:
            tracker.init(sample.decoded.frame, sample.init_box, sample.decoded.seconds)
        else:
            tracker.update(sample.decoded.frame, sample.decoded.seconds)
    size = own[0].decoded.frame.width, own[0].decoded.frame.height
    interval = (before[-1].decoded.stamp - before[0].decoded.stamp) / (len(before) - 1) / 1e9
    stamps = (before[-1].decoded.seconds + step * interval for step in itertools.count(1))

    def update_all(image: Pixels) -> list[Estimate]:
        """Gives the trackers the next image, at the pace of the frames before the cut."""
        stamp = next(stamps)
        return [tracker.update(image, stamp) for tracker in trackers.values()]

    images = (cv2.resize(sample.decoded.frame.bgr(), size) for sample in foreign)
    lost = np.array([[estimate.lost for estimate in update_all(image)] for image in images])
    grace = TUNING.cutaway_grace_frames
    if len(lost) <= grace:
        return {}
    found = np.any(
        [[_is_on_target(one, truth) for one in update_all(image)] for image, truth in _moved(after, size)], 0
    )
    seconds = len(lost) * interval
    return {
        label: CutAwayScore(float(1 - flags[grace:].mean()), bool(recovered), int(reacquired(flags).sum()), seconds)
        for label, flags, recovered in zip(trackers, lost.T, found, strict=True)
    }


def _is_on_target(estimate: Estimate, truth: Box | None) -> bool:
    return truth is not None and not estimate.lost and estimate.box.iou(truth) > TUNING.correct_iou


def _moved(samples: Sequence[LabelledFrame], size: tuple[int, int]) -> Iterator[tuple[Pixels, Box | None]]:
    """Yields the images and their true boxes, moved towards the side with more room.

    They move by a third of the width, or less if the target would otherwise leave the image.
    """
    boxes = [sample.truth for sample in samples if sample.truth]
    left, right = min(box.x for box in boxes), size[0] - max(box.x + box.width for box in boxes)
    move = int(min(size[0] / 3, max(left, right, 0))) * (1 if right > left else -1)
    matrix = np.array([[1.0, 0, move], [0, 1, 0]])
    for _, decoded, _, _, truth in samples:
        image = cv2.warpAffine(decoded.frame.bgr(), matrix, size, borderMode=cv2.BORDER_REPLICATE)
        yield image, truth and truth._replace(x=truth.x + move)
