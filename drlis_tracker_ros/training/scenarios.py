"""Which footage the episodes play."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator

from ..errors import InputError
from ..sources.clips import Clip
from ..sources.footage import open_footage
from .data import family, track_weights, visible
from .pairs import pick
from .staging import Moment, Reel, Staging, in_view

SPAN = 240
"""Frames decoded at a time; several episodes share them."""
FROM_HELD_BACK = 0.6


class Scenarios:
    def __init__(self, seen: Sequence[Clip], held_back: Sequence[Clip]) -> None:
        self._clips, odds = [], []
        for clips, share in ((seen, 1 - FROM_HELD_BACK), (held_back, FROM_HELD_BACK)):
            clips = [clip for clip in clips if any(len(visible(track)) > 1 for track in clip.tracks)]
            weights = [weight * len(clip.tracks) for clip, weight in zip(clips, track_weights(clips), strict=True)]
            self._clips += clips
            odds += [share * weight / sum(weights) for weight in weights]
        if not self._clips:
            raise InputError("the actor needs a clip whose target is annotated on two frames or more")
        self._odds = np.array(odds) / sum(odds)

    def reel(self, rng: Generator) -> tuple[Clip, Reel]:
        """A stretch of one clip, as it was filmed."""
        clip = self._clips[rng.choice(len(self._clips), p=self._odds)]
        shown = pick([v for v in map(visible, clip.tracks) if len(v) > 1], rng)
        start = pick([index for index in shown[:-1] if index <= max(shown[-1] - SPAN // 2, shown[0])], rng)
        return clip, _decode(clip, start if shown[-1] > SPAN else 0, SPAN)

    def sample(self, count: int, rng: Generator) -> Iterator[Iterator[Moment]]:
        """`count` scenarios from one clip. The first moment of each shows the target."""
        clip, reel = self.reel(rng)
        others = [other for other in self._clips if family(other) != family(clip)]
        foreign = _decode(pick(others, rng), int(rng.integers(20)), 20) if others else Reel([], [])
        foreign = foreign if foreign.images else Reel([np.zeros((8, 8, 3), np.uint8)], [])
        tracks = [track for track in reel.tracks if any(box for _, box in track)]
        for _ in range(count if tracks else 0):
            yield Staging(pick(tracks, rng), reel, foreign, rng).play()


def _decode(clip: Clip, start: int, count: int) -> Reel:
    images = {s.number: s.frame.bgr() for s in itertools.islice(open_footage(clip.footage), start, start + count)}
    tracks = [
        [(image, in_view(track.boxes[number], image)) for number, image in images.items() if number in track.boxes]
        for track in clip.tracks
    ]
    return Reel(list(images.values()), tracks)
