"""The cut-away test: does a tracker admit that its target is gone, and find it again elsewhere?"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ..frame import Pixels
from ..geometry import Box
from ..sources.clips import Clip
from ..sources.playback import Moment
from ..tracker import Estimate, Tracker
from .metrics import reacquired

BEFORE, FOREIGN, AFTER = 40, 30, 15
GRACE = 3
PARTNER = 7


class CutAwayScore(NamedTuple):
    claimed: float
    recovered: bool
    false_reacquisitions: int
    seconds_absent: float


def partner_of(index: int, clips: Sequence[Clip]) -> Clip | None:
    """The clip seven places on, or else the next that has other footage."""
    ring = (clips[(index + PARTNER + step) % len(clips)] for step in range(len(clips)))
    return next((clip for clip in ring if clip.footage != clips[index].footage), None)


def cut_away(
    own: Sequence[Moment], foreign: Iterable[Moment], trackers: Mapping[str, Tracker]
) -> dict[str, CutAwayScore]:
    """`own` are a sequence's first frames. There are no scores if either footage is too short."""
    before, after = own[:BEFORE], own[BEFORE : BEFORE + AFTER]
    if len(after) < AFTER or not any(moment.truth for moment in after):
        return {}
    for moment, tracker in itertools.product(before, trackers.values()):
        if moment.cue:
            tracker.init(moment.shot.frame, moment.cue)
        else:
            tracker.update(moment.shot.frame)
    size = own[0].shot.frame.width, own[0].shot.frame.height
    images = (cv2.resize(moment.shot.frame.bgr(), size) for moment in foreign)
    lost = np.array([[tracker.update(image).lost for tracker in trackers.values()] for image in images])
    if len(lost) <= GRACE:
        return {}
    found = np.any(
        [[_finds(t.update(image), truth) for t in trackers.values()] for image, truth in _moved(after, size)], 0
    )
    seconds = len(lost) * (before[-1].shot.stamp - before[0].shot.stamp) / (BEFORE - 1) / 1e9
    return {
        label: CutAwayScore(float(1 - flags[GRACE:].mean()), bool(again), int(reacquired(flags).sum()), seconds)
        for label, flags, again in zip(trackers, lost.T, found, strict=True)
    }


def _finds(estimate: Estimate, truth: Box | None) -> bool:
    return truth is not None and not estimate.lost and estimate.box.iou(truth) > 0.5


def _moved(moments: Sequence[Moment], size: tuple[int, int]) -> Iterator[tuple[Pixels, Box | None]]:
    """Towards the side with more room, by a third of the width or as far as keeps the target inside."""
    boxes = [moment.truth for moment in moments if moment.truth]
    left, right = min(box.x for box in boxes), size[0] - max(box.x + box.width for box in boxes)
    move = int(min(size[0] / 3, max(left, right, 0))) * (1 if right > left else -1)
    matrix = np.array([[1.0, 0, move], [0, 1, 0]])
    for _, shot, _, _, truth in moments:
        image = cv2.warpAffine(shot.frame.bgr(), matrix, size, borderMode=cv2.BORDER_REPLICATE)
        yield image, truth and truth._replace(x=truth.x + move)
