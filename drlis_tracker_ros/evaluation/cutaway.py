"""The cut-away test: does a tracker admit that its target is gone, and find it again elsewhere?"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ..frame import Pixels
from ..geometry import Box
from ..sources.clips import Clip
from ..sources.playback import Moment
from ..tracker import Tracker

BEFORE, FOREIGN, AFTER = 40, 30, 15
GRACE = 3
PARTNER = 7


class CutAwayScore(NamedTuple):
    claimed: float
    recovered: bool


def partner_of(index: int, clips: Sequence[Clip]) -> Clip | None:
    """The clip seven places on, or else the next that has other footage."""
    ring = (clips[(index + PARTNER + step) % len(clips)] for step in range(len(clips)))
    return next((clip for clip in ring if clip.footage != clips[index].footage), None)


class CutAway:
    def __init__(self, own: Sequence[Moment], foreign: Iterable[Moment]) -> None:
        """`own` are a sequence's first frames."""
        self._before, after = own[:BEFORE], own[BEFORE : BEFORE + AFTER]
        size = own[0].shot.frame.width, own[0].shot.frame.height
        self._foreign = [cv2.resize(moment.shot.frame.bgr(), size) for moment in itertools.islice(foreign, FOREIGN)]
        boxes = [moment.truth for moment in after if moment.truth]
        self.applies = len(after) == AFTER and bool(boxes) and len(self._foreign) > GRACE
        self._after: list[tuple[Pixels, Box | None]] = []
        if self.applies:
            left, right = min(box.x for box in boxes), size[0] - max(box.x + box.width for box in boxes)
            move = int(min(size[0] / 3, max(left, right, 0))) * (1 if right > left else -1)
            matrix = np.array([[1.0, 0, move], [0, 1, 0]])
            for _, shot, _, _, truth in after:
                image = cv2.warpAffine(shot.frame.bgr(), matrix, size, borderMode=cv2.BORDER_REPLICATE)
                self._after.append((image, truth and truth._replace(x=truth.x + move)))

    def run(self, tracker: Tracker) -> CutAwayScore:
        for moment in self._before:
            if moment.cue:
                tracker.init(moment.shot.frame, moment.cue)
            else:
                tracker.update(moment.shot.frame)
        claims = [not tracker.update(image).lost for image in self._foreign][GRACE:]
        answers = [(tracker.update(image), truth) for image, truth in self._after]
        recovered = any(truth and not estimate.lost and estimate.box.iou(truth) > 0.5 for estimate, truth in answers)
        return CutAwayScore(sum(claims) / len(claims), recovered)
