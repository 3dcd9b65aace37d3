"""Thumbnails of where things went wrong, taken while the frames go by."""

from __future__ import annotations

from dataclasses import dataclass

import cv2

from ..drawing import draw_box
from ..frame import Pixels
from ..geometry import Box
from ..sources.playback import Moment
from ..tracker import Estimate

KEPT = 4
WIDTH = 256
OFF_TARGET = 0.2
DISPUTED = 0.3
"""Two trackers disagree where the IoU of their boxes is below this."""


@dataclass
class Failure:
    kind: str
    number: int
    stamp: int
    picture: Pixels
    frames: int = 0


def trouble(moment: Moment, estimate: Estimate, others: list[Estimate]) -> str | None:
    if not moment.labelled:
        if estimate.lost:
            return "lost"
        return "disputed" if any(not o.lost and estimate.box.iou(o.box) < DISPUTED for o in others) else None
    if moment.truth is None:
        return None if estimate.lost else "claimed while hidden"
    return (
        "lost while visible" if estimate.lost else "off target" if estimate.box.iou(moment.truth) < OFF_TARGET else None
    )


class FailureLog:
    """The longest few spells of trouble of one tracker, each with a picture of its first frame."""

    def __init__(self) -> None:
        self._longest: list[Failure] = []
        self._open: Failure | None = None

    def note(self, moment: Moment, estimate: Estimate, others: list[Estimate]) -> None:
        kind = trouble(moment, estimate, others)
        if self._open and self._open.kind != kind:
            self.close()
        if kind:
            shot = moment.shot
            self._open = self._open or Failure(kind, shot.number, shot.stamp, _thumbnail(moment, estimate))
            self._open.frames += 1

    def close(self) -> list[Failure]:
        if self._open:
            self._longest = sorted([*self._longest, self._open], key=lambda failure: -failure.frames)[:KEPT]
            self._open = None
        return sorted(self._longest, key=lambda failure: failure.number)


def _thumbnail(moment: Moment, estimate: Estimate) -> Pixels:
    frame = moment.shot.frame
    scale = WIDTH / max(frame.width, frame.height)
    picture = cv2.resize(frame.bgr(), (max(round(frame.width * scale), 1), max(round(frame.height * scale), 1)))
    for box, colour in ((moment.truth, (90, 220, 60)), (None if estimate.lost else estimate.box, (60, 60, 255))):
        if box:
            draw_box(picture, Box(*(value * scale for value in box)), colour)
    return picture
