"""Windows for pretraining. Each target gives three views, and each view is paired with a model of the other two."""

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

from ..drlis.window import CELLS, PIXELS, window_side
from ..frame import Pixels
from ..geometry import Box
from ..sources.clips import Clip
from . import augment
from .augment import Matrix
from .data import Sight, cut_tracks, track_weights

VIEWS = 3
TARGETS_PER_BATCH = 8
FROM_CLIPS = 0.42
HIDDEN = 0.8
"""A target with more than this share covered counts as absent."""

T = TypeVar("T")


class Batch(NamedTuple):
    pixels: Tensor  # (N, PIXELS, PIXELS, 3)
    boxes: Tensor  # (N, 4), centre and size in cells
    last_sizes: Tensor  # (N, 2), what the tracker believes before it looks
    present: Tensor  # (N,)


class Scene(NamedTuple):
    """What the views of one target share."""

    linear: Matrix
    colours: Matrix
    turn: float
    part: Matrix
    """The box that is asked for, as the offset and the scale of it in the object's own box."""
    backdrop: Sight | None
    cut_out: bool
    dimmed: Matrix
    """A faint target must not lose to the strong edges behind it."""
    rivals: list[tuple[Sight, Matrix]]


def pick(items: Sequence[T], rng: Generator) -> T:
    return items[int(rng.integers(len(items)))]


class Pairs(Dataset[Batch]):
    """Batch `step` depends only on the seed and `step`, so a resumed run sees what an unbroken one would."""

    def __init__(self, clips: Sequence[Clip], photos: list[list[Sight]], seed: int) -> None:
        self.seed = seed
        self.tracks: list[list[Sight]] = []
        weights = []
        loading = tqdm(clips, desc="clips", unit="clip", leave=False, disable=None)
        for clip, weight in zip(loading, track_weights(clips), strict=True):
            tracks = cut_tracks(clip)
            self.tracks += tracks
            weights += [weight] * len(tracks)
        self.track_odds = np.array(weights) / sum(weights)
        self.photos = photos or self.tracks
        # Photos of several objects have real distractors, and most targets are people or faces.
        odds = np.array([min(len(photo), 4) * (2 if photo[0].label == "face" else 1) for photo in self.photos])
        self.photo_ranks = np.cumsum(odds) / odds.sum()
        self.by_label: dict[str, list[Sight]] = defaultdict(list)
        for sight in (sight for photo in self.photos for sight in photo):
            self.by_label[sight.label].append(sight)
        everything = [sight for photo in self.photos for sight in photo]
        self.sprites = [s for s in everything if s.outline is not None and s.box.size > 30] or everything

    def __getitem__(self, step: int) -> Batch:
        rng = np.random.default_rng([self.seed, step])
        views = [view for _ in range(TARGETS_PER_BATCH) for view in self._views(rng)]
        pixels, *numbers = zip(*views, strict=True)
        return Batch(torch.from_numpy(np.stack(pixels)), *(torch.tensor(np.array(n)).float() for n in numbers))

    def _views(self, rng: Generator) -> list[tuple[Pixels, Matrix, Matrix, bool]]:
        still = self.photos is not self.tracks and rng.random() > FROM_CLIPS
        if still:
            sights = [pick(self.photos[np.searchsorted(self.photo_ranks, rng.random())], rng)] * VIEWS
        else:
            track = self.tracks[rng.choice(len(self.tracks), p=self.track_odds)]
            reach, middle = pick((8, 30, 100), rng), int(rng.integers(len(track)))
            sights = [track[i] for i in rng.integers(max(middle - reach, 0), min(middle + reach, len(track)), VIEWS)]
        scene = self._scene(sights[0], still, rng)
        return [self._view(sight, scene, index == VIEWS - 1, rng) for index, sight in enumerate(sights)]

    def _scene(self, target: Sight, still: bool, rng: Generator) -> Scene:
        stretch = np.exp(rng.normal(0, 0.12))
        linear = np.diag([stretch * rng.choice([-1, 1]), 1 / stretch])
        if rng.random() < 0.1:
            linear = augment.rotation(rng.integers(1, 4) * np.pi / 2) @ linear
        colours = augment.lighting(rng, 0.9)
        shade = rng.random()
        if shade < 0.15:
            colours = augment.GREY @ colours
        elif shade < 0.4:  # few clips, so do not let their targets be known by colour
            colours = colours[rng.permutation(3)]
        rivals = []
        for _ in range(pick((0, 0, 1, 2, 3) if still else (0, 0, 0, 1, 2), rng)):
            if rng.random() < 0.3:
                rivals.append((target, augment.other_colours(rng)))
            else:
                rivals.append((pick(self.by_label.get(target.label) or self.sprites, rng), np.eye(3)))
        cut_out = still and rng.random() < (0.12 if target.outline is None else 0.7)
        backdrop = pick(pick(self.photos, rng), rng) if cut_out or (still and rng.random() < 0.6) else None
        turn = pick((0.05, 0.12, 0.2, 0.6) if still else (0.0, 0.03, 0.1, 0.4), rng)
        # People draw a face and not the head, or a torso and not the limbs: the box is not the object's outline.
        scale = np.exp(rng.normal(-0.15, 0.2) + rng.normal(0, 0.12, 2)).clip(0.45, 1.25) ** (rng.random() < 0.6)
        part = np.array([rng.uniform(-0.5, 0.5, 2) * (1 - scale), scale])
        dimmed = np.eye(3) * (rng.uniform(0.12, 0.5) if rng.random() < 0.25 else 1)
        return Scene(linear, colours, turn, part, backdrop, cut_out, dimmed, rivals)

    def _view(self, sight: Sight, scene: Scene, may_hide: bool, rng: Generator) -> tuple[Pixels, Matrix, Matrix, bool]:
        wobble = np.eye(2) + rng.normal(0, 0.07 if scene.backdrop or sight.label else 0.03, (2, 2))
        linear = augment.rotation(rng.normal(0, scene.turn)) @ wobble @ scene.linear
        points = (augment.outline(sight) - sight.box.centre) @ linear.T
        # A polygon need not touch its box, so only the change in its extent is used.
        upright = np.ptp(augment.outline(sight), axis=0).clip(1) / sight.box[2:]
        size = (np.ptp(points, axis=0) / (np.abs(linear) @ upright / np.abs(linear).sum(1))).clip(2)
        size = size * scene.part[1]
        error = pick((0.06, 0.15, 0.3), rng)
        last_size = size * np.exp(rng.normal(0, error) + rng.normal(0, 0.6 * error, 2))
        scale = PIXELS / window_side(Box(0, 0, *last_size))
        centre = PIXELS * (0.5 + rng.uniform(-1, 1, 2) * pick((0.08, 0.2, 0.38), rng))
        middle = (points.min(0) + points.max(0)) / 2 if sight.outline is not None else np.zeros(2)
        middle = middle + linear @ (scene.part[0] * sight.box[2:])
        matrix = augment.placement(sight, tuple(centre - scale * middle), scale * linear)
        size, last_size = size * scale, last_size * scale

        canvas = self._background(sight, scene, matrix, rng)
        extent = size / scene.part[1]
        for rival, colours in scene.rivals:
            offset = augment.rotation(rng.uniform(0, 2 * np.pi))[0]
            offset *= extent / np.abs(offset).max() * rng.uniform(0.55 if scene.cut_out else 0.9, 1.7)
            self._paste(canvas, rival, centre + offset, np.sqrt(extent.prod()), rng, colours)
        covered = float(scene.cut_out and may_hide and rng.random() < 0.25)  # gone, and only its rivals are left
        if scene.cut_out and not covered:
            augment.paste(canvas, sight, matrix, scene.dimmed)
        if not covered and rng.random() < (0.4 if may_hide else 0.08):
            whole = may_hide and rng.random() < 0.35
            place = centre + size * (
                rng.normal(0, 0.08, 2) if whole else rng.choice([-1, 1], 2) * rng.uniform(0.2, 0.6, 2)
            )
            reach = 1.5 * size.max() if whole else np.sqrt(size.prod()) * (1.0 if may_hide else 0.7)
            mask = self._paste(canvas, pick(self.sprites, rng), place, reach, rng)
            (left, top), (right, bottom) = (centre - size / 2).clip(0).astype(int), (centre + size / 2).astype(int)
            covered = float(mask[top : bottom + 1, left : right + 1].mean())
        if sight.label and rng.random() < 0.6:
            canvas, centre = _bend(canvas, centre, rng)
        canvas = cv2.transform(canvas, augment.lighting(rng, pick((0.25, 0.5, 1.3), rng)))
        canvas = cv2.transform(augment.degrade(canvas, rng), scene.colours)
        cells = CELLS / PIXELS
        return canvas, np.concatenate([centre, size]) * cells, last_size * cells, not (may_hide and covered > HIDDEN)

    def _background(self, sight: Sight, scene: Scene, matrix: Matrix, rng: Generator) -> Pixels:
        shape, matrix = (PIXELS, PIXELS), augment.for_opencv(matrix)
        if scene.backdrop is None:
            return cv2.warpAffine(sight.image, matrix, shape, borderMode=cv2.BORDER_REPLICATE)
        # A target that comes back does so before another background.
        backdrop = pick(pick(self.photos, rng), rng) if scene.cut_out and rng.random() < 0.15 else scene.backdrop
        behind = augment.placement(backdrop, tuple(PIXELS / 2 + rng.normal(0, 25, 2)), scene.linear * 0.9)
        canvas = cv2.warpAffine(backdrop.image, behind, shape, borderMode=cv2.BORDER_REFLECT)
        if not scene.cut_out:
            cv2.warpAffine(sight.image, matrix, shape, dst=canvas, borderMode=cv2.BORDER_TRANSPARENT)
        return canvas

    def _paste(
        self, canvas: Pixels, sight: Sight, centre: Matrix, size: float, rng: Generator, colours: Matrix | None = None
    ) -> Pixels:
        linear = augment.rotation(rng.normal(0, 0.15)) * size / sight.box.size * np.exp(rng.normal(0, 0.15))
        return augment.paste(canvas, sight, augment.placement(sight, tuple(centre), linear), colours)


_GRID = np.dstack(np.meshgrid(np.arange(PIXELS), np.arange(PIXELS))).astype(np.float32)


def _bend(canvas: Pixels, centre: Matrix, rng: Generator) -> tuple[Pixels, Matrix]:
    """A smooth random warp, so that a still's target is not rigid."""
    field = cv2.resize(rng.normal(0, 1.6, (10, 10, 2)).astype(np.float32), (PIXELS, PIXELS))
    x, y = centre.astype(int)
    moved = field[max(y - 18, 0) : y + 18, max(x - 18, 0) : x + 18].mean((0, 1))
    from_x, from_y = cv2.split(_GRID + field)
    return cv2.remap(canvas, from_x, from_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE), centre - moved
