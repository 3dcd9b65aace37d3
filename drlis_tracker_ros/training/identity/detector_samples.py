"""Training batches for the person detector: random views of photos in which every person has a box."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray
from torch import Tensor
from torch.utils.data import Dataset

from ...core.frame import Pixels, resample
from ...core.geometry import Box
from .. import augment
from ..augment import Matrix
from ..data import AnnotatedObject
from ..drlis.pairs import pick
from ..photos import Photo, upright_people


@dataclass(frozen=True)
class DetectorSampling:
    """How a view is cut from a photo. Lengths are pixels of the view."""

    side: int = 160
    max_boxes: int = 24
    """A view with more people keeps the largest."""
    usual_height: float = 78.0
    height_spread: float = 0.42
    """One person is scaled to a height that is log-normal around the usual one, with this deviation."""
    max_enlargement: float = 2.0
    """A photo is not enlarged by more than this, as it would only be blurred."""
    anywhere_share: float = 0.2
    """This share of the views is placed at random, and so teaches the background."""
    crossing_share: float = 0.35
    """In this share of the views, cut-outs of other people are pasted in, mostly in front of someone."""
    max_covered_share: float = 0.65
    """A person of whom the cut-outs cover more than this counts neither as found nor as false."""
    min_height: float = 22.0
    min_share_in_view: float = 0.3
    """People who are smaller, or of whom less is in the view, count neither as found nor as false."""


SAMPLING = DetectorSampling()


class DetectorBatch(NamedTuple):
    pixels: Tensor  # (N, side, side, 3)
    boxes: Tensor  # (N, max_boxes, 5): the centre, the size, and 1 for a person, -1 to ignore or 0 for padding


class DetectorSamples(Dataset[DetectorBatch]):
    """Each batch depends only on the seed and its step, so a resumed run sees what an unbroken one would."""

    def __init__(self, photos: Sequence[Photo], seed: int, batch_size: int) -> None:
        self._seed, self._batch_size = seed, batch_size
        self._images = [photo.image for photo in photos]
        self._boxes = [_labelled_corners(photo) for photo in photos]
        self._cut_outs = upright_people(one for photo in photos for one in photo.objects if one.outline is not None)
        # A photo of many people has more to teach, and one of upright people is more like what a robot sees.
        upright = [((b[:, 3] - b[:, 1] > 1.8 * (b[:, 2] - b[:, 0])) & (b[:, 4] > 0)).sum() for b in self._boxes]
        odds = np.sqrt(0.5 + np.minimum(upright, 12))
        self._cumulative_odds = np.cumsum(odds) / odds.sum()

    def __getitem__(self, step: int) -> DetectorBatch:
        rng = np.random.default_rng([self._seed, 3, step])
        chosen = np.searchsorted(self._cumulative_odds, rng.random(self._batch_size) * self._cumulative_odds[-1])
        views = [_random_view(self._images[index], self._boxes[index], self._cut_outs, rng) for index in chosen]
        return DetectorBatch(*(torch.from_numpy(np.stack(column)) for column in zip(*views, strict=True)))


def _labelled_corners(photo: Photo) -> NDArray[np.float32]:
    """Returns a row for each person or crowd: its corners within the photo, and 1 for a person or -1 for a crowd."""
    whole, kinds = Box(0, 0, *photo.image.shape[1::-1]), {"person": 1, "crowd": -1}
    boxes = [(one.box.intersection(whole), kinds[one.label]) for one in photo.objects if one.label in kinds]
    rows = [(x, y, x + width, y + height, kind) for (x, y, width, height), kind in boxes if min(width, height) > 1]
    return np.array(rows, np.float32).reshape(-1, 5)


def _random_region(image: Pixels, people: NDArray[np.float32], rng: Generator) -> Box:
    size, side = np.array(image.shape[1::-1]), SAMPLING.side
    if len(people) and rng.random() > SAMPLING.anywhere_share:
        heights = (people[:, 3] - people[:, 1]).clip(max=SAMPLING.usual_height).astype(float)
        left, top, right, bottom, _ = people[rng.choice(len(people), p=heights**2 / (heights**2).sum())]
        scale = SAMPLING.usual_height * np.exp(rng.normal(0, SAMPLING.height_spread)) / (bottom - top)
        centre = np.array([left + right, top + bottom]) / 2
    else:
        scale, centre = np.exp(rng.uniform(-0.7, 0.7)), rng.random(2) * size
    if rng.random() < 0.85:  # A view that is much larger than its photo would be mostly padding.
        scale = max(scale, side / (1.25 * size.mean()))
    extent = side / min(scale, SAMPLING.max_enlargement) * np.exp(rng.normal(0, 0.07, 2))
    centre = centre + rng.uniform(-0.4, 0.4, 2) * extent
    if rng.random() < 0.7:  # Most views are moved to lie inside the photo, as far as they fit.
        centre = np.clip(centre, np.minimum(extent / 2, size - extent / 2), np.maximum(extent / 2, size - extent / 2))
    return Box.around(*centre.tolist(), *extent.tolist())


def _paste_person(
    view: Pixels, corners: Matrix, kinds: NDArray[np.float32], person: AnnotatedObject, rng: Generator
) -> Matrix:
    """Pastes a cut-out, marks in `kinds` the people whom it hides, and returns the corners of its box."""
    centres, heights = (corners[:, :2] + corners[:, 2:]) / 2, corners[:, 3] - corners[:, 1]
    in_view = np.flatnonzero((abs(centres - SAMPLING.side / 2) < SAMPLING.side / 2).all(1) & (heights > 40))
    if len(in_view) and rng.random() < 0.7:
        other = rng.choice(in_view)
        height = heights[other] * rng.uniform(0.9, 1.3)
        centre = centres[other] + height * np.array(
            [rng.choice([-1, 1]) * rng.uniform(0.1, 0.45), rng.normal(0.04, 0.04)]
        )
    else:
        height, centre = SAMPLING.usual_height * np.exp(rng.normal(0, 0.3)), rng.uniform(0.1, 0.9, 2) * SAMPLING.side
    scale = min(height / person.box.height, SAMPLING.max_enlargement)
    matrix = augment.placement(person, tuple(centre), np.diag([rng.choice([-1, 1]) * scale, scale]))
    mask = augment.paste(view, person, matrix, augment.lighting(rng, 1.0))
    for index, (left, top, right, bottom) in enumerate(corners.clip(0).astype(int).tolist()):
        covered = mask[top:bottom, left:right]
        if covered.size and cv2.countNonZero(covered) > SAMPLING.max_covered_share * covered.size:
            kinds[index] = -1
    half = np.array(person.box[2:]) * scale / 2
    return np.concatenate([centre - half, centre + half])


def _random_view(
    image: Pixels, corners: NDArray[np.float32], cut_outs: Sequence[AnnotatedObject], rng: Generator
) -> tuple[Pixels, NDArray[np.float32]]:
    region, side = _random_region(image, corners[corners[:, 4] > 0], rng), SAMPLING.side
    view = resample(image, region, side)
    whole = (corners[:, :4] - region[:2] * 2) * side / (region[2:] * 2)
    if rng.random() < 0.5:
        view, whole = cv2.flip(view, 1), whole[:, [2, 1, 0, 3]] * [-1, 1, -1, 1] + [side, 0, side, 0]
    kinds = corners[:, 4].copy()
    for _ in range(rng.integers(1, 4) if cut_outs and rng.random() < SAMPLING.crossing_share else 0):
        pasted = _paste_person(view, whole, kinds, pick(cut_outs, rng), rng)
        whole, kinds = np.vstack([whole, pasted]), np.append(kinds, np.float32(1))
    cut = whole.clip(0, side)
    sizes = cut[:, 2:] - cut[:, :2]
    share = sizes.prod(1) / (whole[:, 2:] - whole[:, :2]).prod(1)
    kinds = np.where((share < SAMPLING.min_share_in_view) | (sizes[:, 1] < SAMPLING.min_height), -1, kinds)
    rows = np.column_stack([cut[:, :2] + sizes / 2, sizes, kinds])[sizes.min(1) > 1]
    rows = rows[np.argsort(-rows[:, 3])[: SAMPLING.max_boxes]]
    boxes = np.tile(np.array([0, 0, 1, 1, 0], np.float32), (SAMPLING.max_boxes, 1))
    boxes[: len(rows)] = rows

    for _ in range(rng.poisson(0.5)):  # A strip of the view is copied elsewhere, like a post or a rail in front.
        width, height = rng.permutation([rng.integers(4, 16), rng.integers(16, 80)])
        (x, from_x), (y, from_y) = rng.integers(side - width, size=2), rng.integers(side - height, size=2)
        view[y : y + height, x : x + width] = view[from_y : from_y + height, from_x : from_x + width].copy()
    colours = augment.lighting(rng, 1.4)
    if rng.random() < 0.1:
        colours = augment.GREY @ colours
    elif rng.random() < 0.15:
        colours = colours[rng.permutation(3)]
    return augment.degrade(cv2.transform(view, colours), rng), boxes
