"""Short runs of annotated footage for the episodes, with what robots meet added: occluders, cuts and shaking."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from ..errors import InputError
from ..frame import Frame, Pixels
from ..geometry import MIN_SIDE, Box
from ..sources.clips import Clip
from ..sources.footage import open_footage
from . import augment
from .data import Sight, family, track_weights, visible
from .pairs import HIDDEN, pick

SPAN = 240
"""Frames decoded at a time; several episodes share them."""
LENGTH = 90
FROM_HELD_BACK = 0.7


class Moment(NamedTuple):
    frame: Frame
    truth: Box | None


class Reel(NamedTuple):
    images: list[Pixels]
    tracks: list[list[tuple[Pixels, Box | None]]]
    """Of each target, the labelled frames."""


class Panned(Frame):
    """A frame moved by `offset` and recoloured, at the cost of its crops alone."""

    def __init__(self, pixels: Pixels, offset: Sequence[float], colours: augment.Matrix) -> None:
        super().__init__(pixels, lambda crop: cv2.transform(crop, colours))
        self._offset = offset

    def crop(self, region: Box, size: int) -> Pixels:
        return super().crop(region._replace(x=region.x - self._offset[0], y=region.y - self._offset[1]), size)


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

    def sample(self, count: int, rng: Generator) -> Iterator[Iterator[Moment]]:
        """`count` scenarios from one clip. The first moment of each shows the target."""
        clip = self._clips[rng.choice(len(self._clips), p=self._odds)]
        shown = pick([v for v in map(visible, clip.tracks) if len(v) > 1], rng)
        start = pick([index for index in shown[:-1] if index <= max(shown[-1] - SPAN // 2, shown[0])], rng)
        reel = _decode(clip, start if shown[-1] > SPAN else 0, SPAN)
        others = [other for other in self._clips if family(other) != family(clip)]
        foreign = _decode(pick(others, rng), 0, 25) if others else Reel([np.zeros((8, 8, 3), np.uint8)], [])
        tracks = [track for track in reel.tracks if any(box for _, box in track)]
        for _ in range(count if tracks else 0):
            yield _play(pick(tracks, rng), foreign, rng)


def _decode(clip: Clip, start: int, count: int) -> Reel:
    images = {s.number: s.frame.bgr() for s in itertools.islice(open_footage(clip.footage), start, start + count)}
    tracks = [
        [(image, _in_view(track.boxes[number], image)) for number, image in images.items() if number in track.boxes]
        for track in clip.tracks
    ]
    return Reel(list(images.values()), tracks)


def _in_view(box: Box | None, image: Pixels) -> Box | None:
    if box is None:
        return None
    part = box.intersection(Box(0, 0, image.shape[1], image.shape[0]))
    return part if min(part[2:]) >= MIN_SIDE and part.size > 0.55 * box.size else None


def _play(track: list[tuple[Pixels, Box | None]], foreign: Reel, rng: Generator) -> Iterator[Moment]:
    moments = track[:: pick((1, -1), rng)]
    shown = [index for index, (_, box) in enumerate(moments) if box]
    moments = moments[pick(shown[: len(shown) // 2 + 1], rng) :: pick((1, 1, 1, 2, 3), rng)][:LENGTH]
    colours = augment.lighting(rng, 0.7)
    if grey := rng.random() < 0.15:
        colours = augment.GREY @ colours
    fade = augment.lighting(rng, 1.5) - np.eye(3, 4) if rng.random() < 0.3 else np.zeros((3, 4))
    cut_at = rng.integers(5, max(len(moments) - 12, 6)) if rng.random() < 0.35 else -1
    if cut_at > 0 and rng.random() < 0.5:  # time passes while the target is away
        del moments[cut_at : cut_at + rng.integers(1, 8)]
    occluders = [Sight(image, box) for shown in foreign.tracks for image, box in shown if box]
    occluder = pick(occluders, rng) if occluders and rng.random() < 0.35 else None
    passes_at, pace = rng.uniform(12, max(len(moments) - 5, 13)), rng.choice([-1, 1]) * rng.uniform(0.08, 0.3)
    shake, scale = (rng.uniform(0.1, 0.5) if rng.random() < 0.15 else 0.0), rng.uniform(0.7, 1.8)
    height, width = track[0][0].shape[:2]
    pan, tremor = np.zeros(2), np.zeros(2)
    for index, (image, box) in enumerate(moments):
        if index == cut_at:
            double = box and not grey and rng.random() < 0.4
            for _, other in zip(
                range(rng.integers(0, 6) if double else rng.integers(5, 25)), itertools.cycle(foreign.images)
            ):
                yield Moment(Frame(cv2.resize(other, (width, height))), None)
            if box and double:
                near = rng.choice([-1, 1], 2) * rng.uniform((1, 0), (2.5, 1)) * box.size
                recoloured = augment.other_colours(rng) @ colours
                yield from (
                    Moment(Panned(later, near.tolist(), recoloured), None) for later, _ in moments[index : index + 8]
                )
            if box and rng.random() < 0.8:
                pan = rng.uniform(0.15, 0.85, 2) * (width, height) - box.centre
        hidden = False
        if box and occluder and index and abs(along := (index - passes_at) * pace) < 2.5:
            image, hidden = _occlude(image, box, occluder, along, scale)
        if box and shake and index:
            tremor = 0.6 * tremor + rng.normal(0, shake * box.size, 2)
            image = augment.degrade(image, rng)
        dx, dy = (pan + tremor).tolist()
        truth = _in_view(box._replace(x=box.x + dx, y=box.y + dy), image) if box and not hidden else None
        yield Moment(Panned(image, (dx, dy), colours + fade * np.sin(index / 15) ** 2), truth)


def _occlude(image: Pixels, box: Box, occluder: Sight, along: float, scale: float) -> tuple[Pixels, bool]:
    """Pastes the occluder `along` widths from the target's centre, and says whether it hides the target."""
    image, (x, y) = image.copy(), box.centre
    linear = np.diag([box.width / occluder.box.width, box.height / occluder.box.height]) * scale
    mask = augment.paste(image, occluder, augment.placement(occluder, (x + along * box.width, y), linear))
    return image, bool(mask[int(box.y) : int(box.y + box.height), int(box.x) : int(box.x + box.width)].mean() > HIDDEN)
