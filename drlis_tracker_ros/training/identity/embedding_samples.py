"""Training batches for the embedding: several views each of many people and objects."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.utils.data import Dataset

from ...core.frame import Pixels
from ...identity.shapes import CROP_SIZE
from .. import augment
from ..augment import Matrix
from ..data import AnnotatedObject
from ..drlis.pairs import pick
from ..photos import Photo, upright_people

Subject = Sequence[AnnotatedObject]
"""The known images of one person or object."""


@dataclass(frozen=True)
class EmbeddingSampling:
    """What a batch is made of. The four shares are of its subjects, and an empty source leaves its own to the rest."""

    views: int = 3
    known_people_share: float = 0.7
    """People who were filmed by several cameras teach a change of viewpoint and background."""
    photo_people_share: float = 0.1
    """People in single photos add a wider range of clothes."""
    tracks_share: float = 0.05
    photo_objects_share: float = 0.15
    min_size: float = 28.0
    """Objects in photos that are smaller than this, in pixels, are too blurred to tell apart."""
    recoloured_share: float = 0.15
    """This share of the subjects has its colour channels swapped in all views, which makes a new subject."""
    new_background_share: float = 0.4
    """This share of the views of people gets another background, so that a place does not count as part of a look."""
    occluded_share: float = 0.22
    """This share of the views has something in front of one side of the subject."""
    loose_share: float = 0.1
    """This share of the views of people is framed as loosely as a thing, as when they lean or spread their arms."""


SAMPLING = EmbeddingSampling()
SIZE = np.array(CROP_SIZE, float)
CHANNEL_SWAPS = ((0, 2, 1), (1, 0, 2), (1, 2, 0), (2, 0, 1), (2, 1, 0))


class EmbeddingBatch(NamedTuple):
    crops: Tensor  # (subjects, views, 128, 64, 3), BGR bytes
    people: Tensor  # (subjects,): the index in `EmbeddingSamples.people`, or -1 for any other or recoloured subject


class EmbeddingSamples(Dataset[EmbeddingBatch]):
    """A batch depends only on the seed and its step."""

    def __init__(
        self, people: Sequence[Subject], tracks: Sequence[Subject], photos: Sequence[Photo], seed: int, batch_size: int
    ) -> None:
        self._seed, self._subjects = seed, max(batch_size // SAMPLING.views, 2)
        objects = [one for photo in photos for one in photo.objects if one.box.size >= SAMPLING.min_size]
        upright = upright_people(objects)
        others = [[one] for one in objects if one.label not in ("person", "crowd")]
        self.people: Sequence[Subject] = people or [[one] for one in upright]
        self.objects: Sequence[Subject] = others or tracks or self.people
        self._sources = [
            (people, SAMPLING.known_people_share),
            ([[one] for one in upright], SAMPLING.photo_people_share),
            (tracks, SAMPLING.tracks_share),
            (others, SAMPLING.photo_objects_share),
        ]
        self._backgrounds = objects or [subject[0] for subject in self.people]
        self._occluders = [one for one in objects if one.outline is not None] or self._backgrounds
        self._passers_by = [one for one in upright if one.outline is not None] or self._occluders

    def __getitem__(self, step: int) -> EmbeddingBatch:
        rng = np.random.default_rng([self._seed, 4, step])
        total = sum(share for source, share in self._sources if source)
        subjects = []
        for source, share in self._sources:
            count = min(max(round(self._subjects * share / total), 1), len(source))
            for number, index in enumerate(rng.choice(len(source), count, replace=False).tolist()):
                subjects.append(self._views(source[index], index if source is self.people else -1, rng))
                if source is not self.people and number % 5 == 0:
                    subjects.append(self._views([_beside(source[index][0], rng)], -1, rng))
        return EmbeddingBatch(*(torch.from_numpy(np.array(column)) for column in zip(*subjects, strict=True)))

    def _views(self, subject: Subject, person: int, rng: Generator) -> tuple[list[Pixels], int]:
        """Returns the views, and `person`, or -1 if new colours have made someone else of them."""
        colours = np.eye(3)
        if rng.random() < SAMPLING.recoloured_share:
            colours, person = colours[list(pick(CHANNEL_SWAPS, rng))], -1
        elif rng.random() < 0.04:
            colours, person = augment.GREY, -1
        order = np.resize(rng.permutation(len(subject)), SAMPLING.views).tolist()
        return [cv2.transform(self._view(subject[index], rng), colours) for index in order], person

    def _view(self, subject: AnnotatedObject, rng: Generator) -> Pixels:
        """Crops the subject as a detector or a tracker would: a little off, in other light, and at times occluded."""
        is_person = subject.label == "person"
        is_upright = is_person and rng.random() > SAMPLING.loose_share
        scale = SIZE / subject.box[2:] * np.exp(rng.normal(0.03, [0.12, 0.07] if is_upright else [0.18, 0.13]))
        turn = augment.rotation(rng.normal(0, 0.04 if is_upright else pick((0.05, 0.15, 0.4), rng)))
        centre = SIZE * (0.5 + rng.normal(0, [0.07, 0.035] if is_upright else 0.07))
        if is_person and rng.random() < 0.1:  # The image's edge cuts off the legs of someone who is near.
            zoom = rng.uniform(1.1, 1.6)
            scale[1], centre[1] = scale[1] * zoom, centre[1] * zoom
        matrix = augment.placement(subject, tuple(centre), np.diag(scale * [rng.choice([-1, 1]), 1]) @ turn)
        if subject.outline is not None and rng.random() < 0.7:
            crop = self._background(rng)
            augment.paste(crop, subject, matrix)
        else:
            crop = _warp(subject, matrix)
            if is_person and rng.random() < SAMPLING.new_background_share:
                mask = _figure_mask(centre, rng)
                crop = cv2.blendLinear(crop, self._background(rng), mask, 1 - mask)
        if rng.random() < SAMPLING.occluded_share:
            self._occlude(crop, rng)
        if rng.random() < 0.35:  # A distant subject has few pixels.
            small = cv2.resize(
                crop, None, fx=(shrink := rng.uniform(0.25, 0.7)), fy=shrink, interpolation=cv2.INTER_AREA
            )
            crop = cv2.resize(small, CROP_SIZE)
        return augment.degrade(cv2.transform(crop, augment.lighting(rng, pick((0.3, 0.6, 1.2), rng))), rng)

    def _background(self, rng: Generator) -> Pixels:
        near = pick(self._backgrounds, rng)
        return _warp(near, augment.placement(near, tuple(rng.uniform(-1, 2, 2) * SIZE), np.eye(2)))

    def _occlude(self, crop: Pixels, rng: Generator) -> None:
        if rng.random() < 0.6:
            occluder, place = pick(self._passers_by, rng), (0.5 + rng.choice([-1, 1]) * rng.uniform(0.4, 0.75), 0.6)
        else:
            occluder, place = pick(self._occluders, rng), (rng.random(), rng.uniform(1.1, 1.35))
        linear = np.diag(SIZE / occluder.box[2:] * rng.uniform(0.9, 1.2))
        augment.paste(crop, occluder, augment.placement(occluder, tuple(SIZE * place), linear))


def _beside(subject: AnnotatedObject, rng: Generator) -> AnnotatedObject:
    """Returns the background next to a subject as a subject of its own, since that is where a tracker drifts to."""
    direction = augment.rotation(rng.uniform(0, 2 * np.pi))[0]
    dx, dy = direction / np.abs(direction).max() * rng.uniform(0.8, 1.2)
    return replace(subject, box=subject.box.shifted((dx, dy, 0, 0)), label="", outline=None)


def _figure_mask(centre: Matrix, rng: Generator) -> Pixels:
    """A soft mask in the rough shape of a standing person, with a narrow head, for a crop that has no outline."""
    half_widths = np.interp(np.linspace(0, 1, CROP_SIZE[1]), [0, 0.12, 0.22, 0.55, 1], [0.2, 0.22, 0.38, 0.38, 0.32])
    offsets = np.abs(np.arange(CROP_SIZE[0]) - centre[0]) / CROP_SIZE[0]
    return np.asarray(0.5 + 14 * (rng.uniform(0.8, 1.2) * half_widths[:, None] - offsets), np.float32).clip(0, 1)


def _warp(subject: AnnotatedObject, matrix: Matrix) -> Pixels:
    return cv2.warpAffine(subject.image, augment.for_opencv(matrix), CROP_SIZE, borderMode=cv2.BORDER_REPLICATE)
