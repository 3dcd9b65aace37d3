"""One episode's frames: annotated footage, with what robots meet added to it."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from ..frame import Frame, Pixels
from ..geometry import MIN_SIDE, Box
from . import augment
from .augment import Matrix
from .data import Sight
from .pairs import HIDDEN, pick

LENGTH = 70


class Moment(NamedTuple):
    frame: Frame
    truth: Box | None


class Reel(NamedTuple):
    images: list[Pixels]
    tracks: list[list[tuple[Pixels, Box | None]]]
    """Of each target, the labelled frames."""

    def sights(self) -> list[Sight]:
        return [Sight(image, box) for track in self.tracks for image, box in track if box]


class Passer(NamedTuple):
    """Something that crosses the target's place."""

    sight: Sight
    colours: Matrix | None
    meets_at: float
    pace: float  # target widths a frame
    scale: float
    in_front: bool


def in_view(box: Box | None, image: Pixels) -> Box | None:
    if box is None:
        return None
    part = box.intersection(Box(0, 0, image.shape[1], image.shape[0]))
    return part if min(part[2:]) >= MIN_SIDE and part.size > 0.55 * box.size else None


class Staging:
    """Draws a frame rate, light, a passer-by, a camera that shakes, rolls or turns away, and a cut to other footage."""

    def __init__(self, track: list[tuple[Pixels, Box | None]], own: Reel, foreign: Reel, rng: Generator) -> None:
        self._rng, self._foreign = rng, foreign
        moments = track[:: pick((1, -1), rng)]
        shown = [index for index, (_, box) in enumerate(moments) if box]
        moments = moments[pick(shown[: len(shown) // 2 + 1], rng) :: pick((1, 1, 1, 2, 3, 3), rng)]
        event, when = rng.random(), int(rng.integers(5, max(min(len(moments), LENGTH) - 12, 6)))
        self._cut_at, self._turn_at = (when if event < 0.35 else -1), (when if event > 0.85 else -1)
        if self._cut_at > 0:  # time passes while the target is away
            del moments[when : when + min(pick((0, 0, 3, 10, 30), rng), max(len(moments) - when - 12, 0))]
        self._moments = moments[:LENGTH]
        self._grey = rng.random() < 0.2
        self._colours = (augment.GREY if self._grey else np.eye(3)) @ augment.lighting(rng, 0.7)
        self._fade = augment.lighting(rng, 1.5) - np.eye(3, 4) if rng.random() < 0.3 else np.zeros((3, 4))
        self._flashes = rng.random() < 0.15
        self._passer = self._draw_passer(own) if rng.random() < 0.35 else None
        self._shake = rng.uniform(0.1, 0.5) if rng.random() < 0.15 else 0.0
        self._roll = rng.normal(0, 0.08) if rng.random() < 0.15 else 0.0
        self._turn = augment.rotation(rng.uniform(0, 2 * np.pi))[0] * rng.uniform(0.6, 0.9)

    def _draw_passer(self, own: Reel) -> Passer:
        rng, strangers = self._rng, self._foreign.sights()
        meets_at = rng.uniform(12, max(len(self._moments) - 5, 13))
        pace = rng.choice([-1, 1]) * rng.uniform(0.08, 0.3)
        if strangers and (self._grey or rng.random() < 0.55):
            return Passer(pick(strangers, rng), None, meets_at, pace, rng.uniform(0.7, 1.8), True)
        # A look-alike: someone from the same footage, the target itself for one, in somewhat other colours.
        colours = np.eye(3) + rng.uniform(0.4, 1) * (augment.other_colours(rng) - np.eye(3))
        return Passer(pick(own.sights(), rng), colours, meets_at, pace, rng.uniform(0.8, 1.3), rng.random() < 0.6)

    def play(self) -> Iterator[Moment]:
        rng, size = self._rng, np.array(self._moments[0][0].shape[1::-1])
        pan, tremor, zoom, pivot = np.zeros(2), np.zeros(2), 1.0, np.zeros(2)
        for index, (image, box) in enumerate(self._moments):
            pivot = np.array(box.centre) if box else pivot
            if index == self._cut_at:
                yield from self._interlude(index)
                pan = rng.uniform(0.15, 0.85, 2) * size - pivot if rng.random() < 0.8 else pan
                zoom = np.exp(rng.normal(0, 0.25)) if rng.random() < 0.3 else 1.0
            hidden = False
            if box and self._passer and index:
                image, hidden = _cross(image, box, self._passer, index)
            if box and self._shake and index:
                tremor = 0.6 * tremor + rng.normal(0, self._shake * box.size, 2)
                image = augment.degrade(image, rng)
            turned = np.clip(2 - abs(index - self._turn_at - 10) / 5, 0, 1) if self._turn_at > 0 else 0.0
            linear = zoom * augment.rotation(self._roll * index)
            image, box = _film(image, box, linear, pivot, pan + tremor + turned * self._turn * size)
            colours = self._colours + self._fade * np.sin(index / 15) ** 2
            if self._flashes and rng.random() < 0.1:
                colours = colours * rng.uniform(0.5, 2)
            yield Moment(_lit(image, colours), None if hidden else in_view(box, image))

    def _interlude(self, index: int) -> Iterator[Moment]:
        """Other footage, and at times the target's double in other colours."""
        rng, (image, box) = self._rng, self._moments[index]
        double = box and not self._grey and rng.random() < 0.3
        count = int(rng.integers(0, 6) if double else rng.integers(5, 25))
        light = self._colours if rng.random() < 0.7 else augment.lighting(rng, 0.7)
        for other in itertools.islice(itertools.cycle(self._foreign.images), count):
            yield Moment(_lit(cv2.resize(other, image.shape[1::-1]), light), None)
        if box and double:
            near = rng.choice([-1, 1], 2) * rng.uniform((1, 0), (2.5, 1)) * box.size
            colours = augment.other_colours(rng) @ self._colours
            for later, _ in self._moments[index : index + 8]:
                yield Moment(_lit(_film(later, None, np.eye(2), np.zeros(2), near)[0], colours), None)


def _lit(image: Pixels, colours: Matrix) -> Frame:
    return Frame(image, lambda crop: cv2.transform(crop, colours))


def _film(image: Pixels, box: Box | None, linear: Matrix, pivot: Matrix, pan: Matrix) -> tuple[Pixels, Box | None]:
    """The image and the box, after `linear` about the box's centre `pivot` and then a move by `pan`."""
    matrix = np.column_stack([linear, pivot + pan - linear @ pivot])
    if np.allclose(matrix, np.eye(2, 3)):
        return image, box
    image = cv2.warpAffine(image, augment.for_opencv(matrix), image.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
    return image, box and Box.around(*(pivot + pan).tolist(), *np.linalg.norm(linear * box[2:], axis=1).tolist())


def _cross(image: Pixels, box: Box, passer: Passer, index: int) -> tuple[Pixels, bool]:
    """The image with the passer-by in it, and whether that hides the target."""
    along, (x, y), sight = (index - passer.meets_at) * passer.pace, box.centre, passer.sight
    if abs(along) > 2.5:
        return image, False
    canvas = image.copy()
    linear = np.diag([box.width / sight.box.width, box.height / sight.box.height]) * passer.scale
    mask = augment.paste(canvas, sight, augment.placement(sight, (x + along * box.width, y), linear), passer.colours)
    if not passer.in_front:
        augment.paste(canvas, Sight(image, box), np.eye(2, 3))
        return canvas, False
    return canvas, bool(mask[int(box.y) : int(box.y + box.height), int(box.x) : int(box.x + box.width)].mean() > HIDDEN)
