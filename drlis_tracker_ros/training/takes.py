"""Footage for the selector's policy: clips as they were filmed, and faces from stills that are made to move."""

from __future__ import annotations

import itertools

import cv2
import numpy as np
from numpy.random import Generator

from ..frame import Frame
from ..geometry import Box
from . import augment
from .data import Sight, load_stills, split_clips
from .pairs import pick
from .run import Run
from .scenarios import Scenarios

LENGTH = 90
FACES = 0.1

Take = list[tuple[Frame, Box]]


class Takes:
    def __init__(self, run: Run) -> None:
        self._scenarios = Scenarios(*split_clips(run))
        sights = (sight for photo in load_stills(run.data) for sight in photo)
        self._faces = [sight for sight in sights if sight.label == "face" and sight.box.size > 30]

    def draw(self, rng: Generator) -> Take:
        """Frames that all show the target."""
        if self._faces and rng.random() < FACES:
            return _animate(pick(self._faces, rng), rng)
        track = pick(self._scenarios.reel(rng)[1].tracks, rng)[:: pick((1, -1), rng)]
        runs = [list(run) for shown, run in itertools.groupby(track, lambda moment: bool(moment[1])) if shown]
        longest = max(runs, key=len, default=[])
        start = int(rng.integers(max(len(longest) - LENGTH, 0) + 1))
        take = [(Frame(image), box) for image, box in longest[start : start + LENGTH] if box]
        return take if len(take) > 1 else self.draw(rng)


def _animate(face: Sight, rng: Generator) -> Take:
    """The photo sways, zooms and rolls."""
    take, side = [], round(6 * face.box.size)
    phases, paces = rng.uniform(0, 2 * np.pi, 4), rng.uniform(0.02, 0.15, 4)
    for index in range(LENGTH):
        x, y, zoom, roll = np.sin(phases + paces * index).tolist()
        centre, scale = (side * (0.5 + 0.2 * x), side * (0.5 + 0.2 * y)), float(np.exp(0.25 * zoom))
        matrix = augment.for_opencv(augment.placement(face, centre, scale * augment.rotation(0.25 * roll)))
        image = cv2.warpAffine(face.image, matrix, (side, side), borderMode=cv2.BORDER_REFLECT)
        take.append((Frame(image), Box.around(*centre, scale * face.box.width, scale * face.box.height)))
    return take
