"""Chooses the footage that the training episodes play."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator

from ...core.errors import InputError
from ...datasets.clips import Clip
from ...datasets.footage import open_footage
from ..data import family, track_weights, visible
from .episode_augmentation import ClipSegment, EpisodeAugmenter, EpisodeFrame, visible_part
from .pairs import pick
from .tuning import ACTOR_CRITIC


class EpisodeSampler:
    """Draws segments of clips, most of them from the clips that pretraining did not see, and makes episodes of them."""

    def __init__(self, pretraining_clips: Sequence[Clip], held_back: Sequence[Clip]) -> None:
        self._clips, clip_weights, held_back_share = [], [], ACTOR_CRITIC.held_back_share
        for clips, share in ((pretraining_clips, 1 - held_back_share), (held_back, held_back_share)):
            clips = [clip for clip in clips if any(len(visible(track)) > 1 for track in clip.tracks)]
            weights = [weight * len(clip.tracks) for clip, weight in zip(clips, track_weights(clips), strict=True)]
            self._clips += clips
            clip_weights += [share * weight / sum(weights) for weight in weights]
        if not self._clips:
            raise InputError("the actor needs a clip whose target is annotated on two frames or more")
        self._probabilities = np.array(clip_weights) / sum(clip_weights)

    def sample_segment(self, rng: Generator) -> tuple[Clip, ClipSegment]:
        """Draws a clip, and decodes a segment of it without any augmentation."""
        clip = self._clips[rng.choice(len(self._clips), p=self._probabilities)]
        numbers = pick([numbers for numbers in map(visible, clip.tracks) if len(numbers) > 1], rng)
        length = ACTOR_CRITIC.segment_frames
        start = pick([index for index in numbers[:-1] if index <= max(numbers[-1] - length // 2, numbers[0])], rng)
        return clip, _decode(clip, start if numbers[-1] > length else 0, length)

    def sample(self, count: int, rng: Generator) -> Iterator[Iterator[EpisodeFrame]]:
        """Yields the frames of `count` episodes from one segment. The first frame of each shows the target."""
        clip, segment = self.sample_segment(rng)
        other_clips = [other for other in self._clips if family(other) != family(clip)]
        other_segment = (
            _decode(pick(other_clips, rng), int(rng.integers(20)), 20) if other_clips else ClipSegment([], [])
        )
        other_segment = other_segment if other_segment.images else ClipSegment([np.zeros((8, 8, 3), np.uint8)], [])
        tracks = [track for track in segment.tracks if any(box for _, box in track)]
        for _ in range(count if tracks else 0):
            yield EpisodeAugmenter(pick(tracks, rng), segment, other_segment, rng).frames()


def _decode(clip: Clip, start: int, count: int) -> ClipSegment:
    """Decodes up to `count` frames of a clip, from frame `start`."""
    frames = itertools.islice(open_footage(clip.footage), start, start + count)
    images = {decoded.number: decoded.frame.bgr() for decoded in frames}
    tracks = [
        [(image, visible_part(track.boxes[number], image)) for number, image in images.items() if number in track.boxes]
        for track in clip.tracks
    ]
    return ClipSegment(list(images.values()), tracks)
