"""Augments annotated footage into the frames of one episode, by adding the difficulties that robots meet."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from ...core.frame import Frame, Pixels
from ...core.geometry import MIN_SIDE, Box
from .. import augment
from ..augment import Matrix
from ..data import AnnotatedObject
from .pairs import pick
from .tuning import ACTOR_CRITIC, PRETRAIN


class EpisodeFrame(NamedTuple):
    """One frame of an episode, with the target's true box, or `None` if the target is not visible."""

    frame: Frame
    truth: Box | None


class ClipSegment(NamedTuple):
    """A run of decoded frames of one clip, with their labels."""

    images: list[Pixels]
    tracks: list[list[tuple[Pixels, Box | None]]]
    """For each target, its labelled images, each with its box or with `None` where the target is not visible."""

    def objects(self) -> list[AnnotatedObject]:
        """Every visible target in every frame."""
        return [AnnotatedObject(image, box) for track in self.tracks for image, box in track if box]


class CrossingObject(NamedTuple):
    """An object that is pasted into the frames, and passes in front of the target or behind it."""

    source: AnnotatedObject
    colours: Matrix | None
    """A colour transform for the object, if it has one."""
    meets_at: float
    """The index of the frame in which it is level with the target."""
    speed: float
    """Its speed to the right, in target widths a frame."""
    scale: float
    """Its size over the target's."""
    in_front: bool


def visible_part(box: Box | None, image: Pixels) -> Box | None:
    """The part of the box that lies in the image, or `None` if too little of it does."""
    if box is None:
        return None
    part = box.intersection(Box(0, 0, image.shape[1], image.shape[0]))
    return part if min(part[2:]) >= MIN_SIDE and part.size > 0.55 * box.size else None


class EpisodeAugmenter:
    """Draws the augmentations of one episode, and renders its frames.

    They are a lower frame rate, changing light, a crossing object, a camera that shakes, rolls or turns away and back,
    and a cut to other footage. `track` belongs to `segment`, and `other_segment` comes from an unrelated clip.
    """

    def __init__(
        self, track: list[tuple[Pixels, Box | None]], segment: ClipSegment, other_segment: ClipSegment, rng: Generator
    ) -> None:
        self._rng, self._other_segment = rng, other_segment
        # The track is played in either direction, from somewhere in its first half, and may skip frames.
        labelled = track[:: pick((1, -1), rng)]
        with_target = [index for index, (_, box) in enumerate(labelled) if box]
        labelled = labelled[pick(with_target[: len(with_target) // 2 + 1], rng) :: pick((1, 1, 1, 2, 3, 3), rng)]
        length = ACTOR_CRITIC.episode_frames
        event, when = rng.random(), int(rng.integers(5, max(min(len(labelled), length) - 12, 6)))
        self._cut_at, self._turn_at = (when if event < 0.35 else -1), (when if event > 0.85 else -1)
        if self._cut_at > 0:  # Some frames are dropped, since time passes while the target is away.
            del labelled[when : when + min(pick((0, 0, 3, 10, 30), rng), max(len(labelled) - when - 12, 0))]
        self._labelled = labelled[:length]
        self._grey = rng.random() < 0.2
        self._colours = (augment.GREY if self._grey else np.eye(3)) @ augment.lighting(rng, 0.7)
        self._light_drift = augment.lighting(rng, 1.5) - np.eye(3, 4) if rng.random() < 0.3 else np.zeros((3, 4))
        self._flashes = rng.random() < 0.15
        self._crossing = self._draw_crossing(segment) if rng.random() < 0.35 else None
        self._shake = rng.uniform(0.1, 0.5) if rng.random() < 0.15 else 0.0
        self._roll = rng.normal(0, 0.08) if rng.random() < 0.15 else 0.0
        self._turn = augment.rotation(rng.uniform(0, 2 * np.pi))[0] * rng.uniform(0.6, 0.9)

    def _draw_crossing(self, segment: ClipSegment) -> CrossingObject:
        rng, other_objects = self._rng, self._other_segment.objects()
        meets_at = rng.uniform(12, max(len(self._labelled) - 5, 13))
        speed = rng.choice([-1, 1]) * rng.uniform(0.08, 0.3)
        if other_objects and (self._grey or rng.random() < 0.55):
            return CrossingObject(pick(other_objects, rng), None, meets_at, speed, rng.uniform(0.7, 1.8), True)
        # A distractor is an object from the same footage, perhaps the target itself, in somewhat other colours.
        colours = np.eye(3) + rng.uniform(0.4, 1) * (augment.other_colours(rng) - np.eye(3))
        return CrossingObject(
            pick(segment.objects(), rng), colours, meets_at, speed, rng.uniform(0.8, 1.3), rng.random() < 0.6
        )

    def frames(self) -> Iterator[EpisodeFrame]:
        rng, size = self._rng, np.array(self._labelled[0][0].shape[1::-1])
        pan, shake, zoom, pivot = np.zeros(2), np.zeros(2), 1.0, np.zeros(2)
        for index, (image, box) in enumerate(self._labelled):
            pivot = np.array(box.centre) if box else pivot
            if index == self._cut_at:
                yield from self._cutaway(index)
                pan = rng.uniform(0.15, 0.85, 2) * size - pivot if rng.random() < 0.8 else pan
                zoom = np.exp(rng.normal(0, 0.25)) if rng.random() < 0.3 else 1.0
            hidden = False
            if box and self._crossing and index:
                image, hidden = _paste_crossing(image, box, self._crossing, index)
            if box and self._shake and index:
                shake = 0.6 * shake + rng.normal(0, self._shake * box.size, 2)
                image = augment.degrade(image, rng)
            turned = np.clip(2 - abs(index - self._turn_at - 10) / 5, 0, 1) if self._turn_at > 0 else 0.0
            linear = zoom * augment.rotation(self._roll * index)
            image, box = _move_camera(image, box, linear, pivot, pan + shake + turned * self._turn * size)
            colours = self._colours + self._light_drift * np.sin(index / 15) ** 2
            if self._flashes and rng.random() < 0.1:
                colours = colours * rng.uniform(0.5, 2)
            yield EpisodeFrame(_recoloured(image, colours), None if hidden else visible_part(box, image))

    def _cutaway(self, index: int) -> Iterator[EpisodeFrame]:
        """Yields frames without the target: other footage, and at times a copy of the target in other colours."""
        rng, (image, box) = self._rng, self._labelled[index]
        shows_copy = box and not self._grey and rng.random() < 0.3
        count = int(rng.integers(0, 6) if shows_copy else rng.integers(5, 25))
        light = self._colours if rng.random() < 0.7 else augment.lighting(rng, 0.7)
        for other in itertools.islice(itertools.cycle(self._other_segment.images), count):
            yield EpisodeFrame(_recoloured(cv2.resize(other, image.shape[1::-1]), light), None)
        if box and shows_copy:
            offset = rng.choice([-1, 1], 2) * rng.uniform((1, 0), (2.5, 1)) * box.size
            colours = augment.other_colours(rng) @ self._colours
            for later, _ in self._labelled[index : index + 8]:
                yield EpisodeFrame(
                    _recoloured(_move_camera(later, None, np.eye(2), np.zeros(2), offset)[0], colours), None
                )


def _recoloured(image: Pixels, colours: Matrix) -> Frame:
    """A frame whose colour transform is applied only to the crops that are taken of it, which saves time."""
    return Frame(image, lambda crop: cv2.transform(crop, colours))


def _move_camera(
    image: Pixels, box: Box | None, linear: Matrix, pivot: Matrix, pan: Matrix
) -> tuple[Pixels, Box | None]:
    """Transforms the image and the box by `linear` about the box's centre `pivot`, and then moves them by `pan`."""
    matrix = np.column_stack([linear, pivot + pan - linear @ pivot])
    if np.allclose(matrix, np.eye(2, 3)):
        return image, box
    image = cv2.warpAffine(image, augment.for_opencv(matrix), image.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
    return image, box and Box.around(*(pivot + pan).tolist(), *np.linalg.norm(linear * box[2:], axis=1).tolist())


def _paste_crossing(image: Pixels, box: Box, crossing: CrossingObject, index: int) -> tuple[Pixels, bool]:
    """Returns frame `index` with the crossing object pasted in, and whether that hides the target."""
    offset, (x, y), source = (index - crossing.meets_at) * crossing.speed, box.centre, crossing.source
    if abs(offset) > 2.5:
        return image, False
    canvas = image.copy()
    linear = np.diag([box.width / source.box.width, box.height / source.box.height]) * crossing.scale
    mask = augment.paste(
        canvas, source, augment.placement(source, (x + offset * box.width, y), linear), crossing.colours
    )
    if not crossing.in_front:
        augment.paste(canvas, AnnotatedObject(image, box), np.eye(2, 3))
        return canvas, False
    covered = mask[int(box.y) : int(box.y + box.height), int(box.x) : int(box.x + box.width)].mean()
    return canvas, bool(covered > PRETRAIN.hidden_share)
