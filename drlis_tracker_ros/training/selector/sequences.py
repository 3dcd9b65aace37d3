"""The sequences that the selector trains on: stretches of the training clips, and animated photos of faces."""

from __future__ import annotations

import itertools

import cv2
import numpy as np
from numpy.random import Generator

from ...core.frame import Frame
from ...core.geometry import Box
from .. import augment
from ..data import AnnotatedObject, split_clips
from ..drlis.episode_sampler import EpisodeSampler
from ..drlis.pairs import pick
from ..photos import load_stills
from ..run import TrainingOptions
from .tuning import TUNING

LabelledSequence = list[tuple[Frame, Box]]
"""Consecutive frames, each with the target's true box."""


class SequenceSampler:
    """Draws random sequences from the data of a training run."""

    def __init__(self, run: TrainingOptions) -> None:
        self._episodes = EpisodeSampler(*split_clips(run))
        objects = itertools.chain.from_iterable(load_stills(run.data))
        self._faces = [one for one in objects if one.label == "face" and one.box.size > TUNING.min_face_size]

    def draw(self, rng: Generator) -> LabelledSequence:
        """Returns at least two frames, all of which show the target. A clip is played forwards or backwards."""
        if self._faces and rng.random() < TUNING.face_share:
            return _animate(pick(self._faces, rng), rng)
        track = pick(self._episodes.sample_segment(rng)[1].tracks, rng)[:: pick((1, -1), rng)]
        runs = [list(run) for shown, run in itertools.groupby(track, lambda entry: bool(entry[1])) if shown]
        longest, length = max(runs, key=len, default=[]), TUNING.sequence_frames
        start = int(rng.integers(max(len(longest) - length, 0) + 1))
        sequence = [(Frame(image), box) for image, box in longest[start : start + length] if box]
        return sequence if len(sequence) > 1 else self.draw(rng)


def _animate(face: AnnotatedObject, rng: Generator) -> LabelledSequence:
    """Makes a sequence from a photo, by moving, zooming and rotating it along random sine waves."""
    sequence, side = [], round(6 * face.box.size)
    phases, frequencies = rng.uniform(0, 2 * np.pi, 4), rng.uniform(0.02, 0.15, 4)
    for index in range(TUNING.sequence_frames):
        x, y, zoom, roll = np.sin(phases + frequencies * index).tolist()
        centre, scale = (side * (0.5 + 0.2 * x), side * (0.5 + 0.2 * y)), float(np.exp(0.25 * zoom))
        matrix = augment.for_opencv(augment.placement(face, centre, scale * augment.rotation(0.25 * roll)))
        image = cv2.warpAffine(face.image, matrix, (side, side), borderMode=cv2.BORDER_REFLECT)
        sequence.append((Frame(image), Box.around(*centre, scale * face.box.width, scale * face.box.height)))
    return sequence
