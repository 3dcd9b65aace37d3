"""The batches for pretraining.

Each target gives three augmented search regions, called views. Each view is paired with a model of the other two.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.utils.data import Dataset
from tqdm import tqdm

from ...core.frame import Pixels
from ...core.geometry import Box
from ...datasets.clips import Clip
from ...trackers.drlis.search_region import CELLS, PIXELS, search_region_side
from .. import augment
from ..augment import Matrix
from ..data import AnnotatedObject, cut_tracks, track_weights
from .tuning import PRETRAIN

VIEWS = 3
"""The search regions that are made of each target. The losses rely on there being three."""

T = TypeVar("T")


class PairBatch(NamedTuple):
    """A batch of N views, in which the views of one target stand next to each other."""

    pixels: Tensor
    """The search regions, as BGR bytes (N, PIXELS, PIXELS, 3)."""
    boxes: Tensor
    """The targets' true centres and sizes (N, 4), in cells."""
    last_sizes: Tensor
    """The inexact sizes (N, 2) that the tracker is taken to have from the previous frame."""
    present: Tensor
    """For each search region (N), 1 if it shows the target, else 0."""


class PairAugmentation(NamedTuple):
    """The random choices that all views of one target share."""

    linear: Matrix
    """The 2x2 transform that mirrors, stretches or turns the target."""
    colours: Matrix
    """The colour transform of the whole image."""
    rotation_spread: float
    """The standard deviation of each view's own rotation, in radians."""
    part: Matrix
    """The part of the object that is the target, as an offset and a scale relative to the object's box."""
    background: AnnotatedObject | None
    """The object whose image fills the area around the target's own image, if any does."""
    cut_out: bool
    """Whether the target is cut out along its outline and pasted on that background."""
    dimming: Matrix
    """The colour transform of a cut-out target. It teaches that a faint target beats strong edges behind it."""
    distractors: list[tuple[AnnotatedObject, Matrix]]
    """The objects that are pasted near the target, each with its colour transform."""


def pick(items: Sequence[T], rng: Generator) -> T:
    """Draws one of `items` uniformly."""
    return items[int(rng.integers(len(items)))]


class PairDataset(Dataset[PairBatch]):
    """Makes the batch for each step of pretraining.

    A batch depends only on the seed and on its step, so a resumed run sees what an unbroken one would.
    """

    def __init__(self, clips: Sequence[Clip], photos: list[list[AnnotatedObject]], seed: int) -> None:
        self.seed = seed
        self.tracks: list[list[AnnotatedObject]] = []
        weights = []
        loading = tqdm(clips, desc="clips", unit="clip", leave=False, disable=None)
        for clip, weight in zip(loading, track_weights(clips), strict=True):
            tracks = cut_tracks(clip)
            self.tracks += tracks
            weights += [weight] * len(tracks)
        self.track_probabilities = np.array(weights) / sum(weights)
        self.photos = photos or self.tracks
        # Photos of several objects are drawn more often, since they have real distractors. So are faces, which are
        # common targets.
        photo_weights = np.array([min(len(photo), 4) * (2 if photo[0].label == "face" else 1) for photo in self.photos])
        self.photo_cdf = np.cumsum(photo_weights) / photo_weights.sum()
        self.by_label: dict[str, list[AnnotatedObject]] = defaultdict(list)
        objects = [annotated for photo in self.photos for annotated in photo]
        for annotated in objects:
            self.by_label[annotated.label].append(annotated)
        self.occluders = [one for one in objects if one.outline is not None and one.box.size > 30] or objects

    def __getitem__(self, step: int) -> PairBatch:
        rng = np.random.default_rng([self.seed, step])
        views = [view for _ in range(PRETRAIN.targets_per_batch) for view in self._make_views(rng)]
        pixels, *numbers = zip(*views, strict=True)
        return PairBatch(torch.from_numpy(np.stack(pixels)), *(torch.tensor(np.array(n)).float() for n in numbers))

    def _make_views(self, rng: Generator) -> list[tuple[Pixels, Matrix, Matrix, bool]]:
        """Draws a target, from one still or from nearby frames of a clip. Only its last view may hide it."""
        from_still = self.photos is not self.tracks and rng.random() > PRETRAIN.clip_share
        if from_still:
            sources = [pick(self.photos[np.searchsorted(self.photo_cdf, rng.random())], rng)] * VIEWS
        else:
            track = self.tracks[rng.choice(len(self.tracks), p=self.track_probabilities)]
            span, middle = pick((8, 30, 100), rng), int(rng.integers(len(track)))
            sources = [track[i] for i in rng.integers(max(middle - span, 0), min(middle + span, len(track)), VIEWS)]
        shared = self._draw_augmentation(sources[0], from_still, rng)
        return [self._make_view(target, shared, index == VIEWS - 1, rng) for index, target in enumerate(sources)]

    def _draw_augmentation(self, target: AnnotatedObject, from_still: bool, rng: Generator) -> PairAugmentation:
        stretch = np.exp(rng.normal(0, 0.12))
        linear = np.diag([stretch * rng.choice([-1, 1]), 1 / stretch])
        if rng.random() < 0.1:
            linear = augment.rotation(rng.integers(1, 4) * np.pi / 2) @ linear
        colours = augment.lighting(rng, 0.9)
        colour_draw = rng.random()
        if colour_draw < 0.15:
            colours = augment.GREY @ colours
        elif colour_draw < 0.4:  # There are few clips, and their targets must not be recognisable by colour alone.
            colours = colours[rng.permutation(3)]
        distractors = []
        for _ in range(pick((0, 0, 1, 2, 3) if from_still else (0, 0, 0, 1, 2), rng)):
            if rng.random() < 0.3:
                distractors.append((target, augment.other_colours(rng)))
            else:
                distractors.append((pick(self.by_label.get(target.label) or self.occluders, rng), np.eye(3)))
        cut_out = from_still and rng.random() < (0.12 if target.outline is None else 0.7)
        background = pick(pick(self.photos, rng), rng) if cut_out or (from_still and rng.random() < 0.6) else None
        rotation_spread = pick((0.05, 0.12, 0.2, 0.6) if from_still else (0.0, 0.03, 0.1, 0.4), rng)
        # Users draw a box on a face without the hair, or on a torso without the limbs, so a target is often a part.
        scale = np.exp(rng.normal(-0.15, 0.2) + rng.normal(0, 0.12, 2)).clip(0.45, 1.25) ** (rng.random() < 0.6)
        part = np.array([rng.uniform(-0.5, 0.5, 2) * (1 - scale), scale])
        dimming = np.eye(3) * (rng.uniform(0.12, 0.5) if rng.random() < 0.25 else 1)
        return PairAugmentation(linear, colours, rotation_spread, part, background, cut_out, dimming, distractors)

    def _make_view(
        self, target: AnnotatedObject, shared: PairAugmentation, may_hide: bool, rng: Generator
    ) -> tuple[Pixels, Matrix, Matrix, bool]:
        """Renders one view, and returns the fields of its row in a `PairBatch`."""
        distortion = np.eye(2) + rng.normal(0, 0.07 if shared.background or target.label else 0.03, (2, 2))
        linear = augment.rotation(rng.normal(0, shared.rotation_spread)) @ distortion @ shared.linear
        points = (augment.outline(target) - target.box.centre) @ linear.T
        # A polygon need not touch its box, so only the change in its extent is used.
        upright = np.ptp(augment.outline(target), axis=0).clip(1) / target.box[2:]
        size = (np.ptp(points, axis=0) / (np.abs(linear) @ upright / np.abs(linear).sum(1))).clip(2)
        size = size * shared.part[1]
        size_error = pick((0.06, 0.15, 0.3), rng)
        last_size = size * np.exp(rng.normal(0, size_error) + rng.normal(0, 0.6 * size_error, 2))
        scale = PIXELS / search_region_side(Box(0, 0, *last_size))
        centre = PIXELS * (0.5 + rng.uniform(-1, 1, 2) * pick((0.08, 0.2, 0.38), rng))
        middle = (points.min(0) + points.max(0)) / 2 if target.outline is not None else np.zeros(2)
        middle = middle + linear @ (shared.part[0] * target.box[2:])
        matrix = augment.placement(target, tuple(centre - scale * middle), scale * linear)
        size, last_size = size * scale, last_size * scale

        canvas = self._background(target, shared, matrix, rng)
        extent = size / shared.part[1]
        for distractor, colours in shared.distractors:
            offset = augment.rotation(rng.uniform(0, 2 * np.pi))[0]
            offset *= extent / np.abs(offset).max() * rng.uniform(0.55 if shared.cut_out else 0.9, 1.7)
            self._paste(canvas, distractor, centre + offset, np.sqrt(extent.prod()), rng, colours)
        # At times the target is left out altogether, and only its distractors remain.
        covered = float(shared.cut_out and may_hide and rng.random() < 0.25)
        if shared.cut_out and not covered:
            augment.paste(canvas, target, matrix, shared.dimming)
        # An occluder covers a corner of the target, or all of it.
        if not covered and rng.random() < (0.4 if may_hide else 0.08):
            whole = may_hide and rng.random() < 0.35
            occluder_centre = centre + size * (
                rng.normal(0, 0.08, 2) if whole else rng.choice([-1, 1], 2) * rng.uniform(0.2, 0.6, 2)
            )
            occluder_size = 1.5 * size.max() if whole else np.sqrt(size.prod()) * (1.0 if may_hide else 0.7)
            mask = self._paste(canvas, pick(self.occluders, rng), occluder_centre, occluder_size, rng)
            (left, top), (right, bottom) = (centre - size / 2).clip(0).astype(int), (centre + size / 2).astype(int)
            covered = float(mask[top : bottom + 1, left : right + 1].mean())
        if target.label and rng.random() < 0.6:
            canvas, centre = _elastic_warp(canvas, centre, rng)
        canvas = cv2.transform(canvas, augment.lighting(rng, pick((0.25, 0.5, 1.3), rng)))
        canvas = cv2.transform(augment.degrade(canvas, rng), shared.colours)
        cells = CELLS / PIXELS
        present = not (may_hide and covered > PRETRAIN.hidden_share)
        return canvas, np.concatenate([centre, size]) * cells, last_size * cells, present

    def _background(self, target: AnnotatedObject, shared: PairAugmentation, matrix: Matrix, rng: Generator) -> Pixels:
        """Renders the search region before anything is pasted on it. It shows the target unless that is cut out."""
        shape, matrix = (PIXELS, PIXELS), augment.for_opencv(matrix)
        if shared.background is None:
            return cv2.warpAffine(target.image, matrix, shape, borderMode=cv2.BORDER_REPLICATE)
        # A target that was lost may come back in front of another background.
        background = pick(pick(self.photos, rng), rng) if shared.cut_out and rng.random() < 0.15 else shared.background
        behind = augment.placement(background, tuple(PIXELS / 2 + rng.normal(0, 25, 2)), shared.linear * 0.9)
        canvas = cv2.warpAffine(background.image, behind, shape, borderMode=cv2.BORDER_REFLECT)
        if not shared.cut_out:
            cv2.warpAffine(target.image, matrix, shape, dst=canvas, borderMode=cv2.BORDER_TRANSPARENT)
        return canvas

    def _paste(
        self,
        canvas: Pixels,
        pasted: AnnotatedObject,
        centre: Matrix,
        size: float,
        rng: Generator,
        colours: Matrix | None = None,
    ) -> Pixels:
        """Pastes an object at `centre`, slightly turned and about `size` pixels large. Returns its mask."""
        linear = augment.rotation(rng.normal(0, 0.15)) * size / pasted.box.size * np.exp(rng.normal(0, 0.15))
        return augment.paste(canvas, pasted, augment.placement(pasted, tuple(centre), linear), colours)


_GRID = np.dstack(np.meshgrid(np.arange(PIXELS), np.arange(PIXELS))).astype(np.float32)


def _elastic_warp(canvas: Pixels, centre: Matrix, rng: Generator) -> tuple[Pixels, Matrix]:
    """Applies a smooth random warp, so that a still's target is not rigid. Returns the target's new centre too."""
    field = cv2.resize(rng.normal(0, 1.6, (10, 10, 2)).astype(np.float32), (PIXELS, PIXELS))
    x, y = centre.astype(int)
    moved = field[max(y - 18, 0) : y + 18, max(x - 18, 0) : x + 18].mean((0, 1))
    from_x, from_y = cv2.split(_GRID + field)
    return cv2.remap(canvas, from_x, from_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE), centre - moved
