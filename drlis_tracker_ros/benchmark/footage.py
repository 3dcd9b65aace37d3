"""What is timed: annotated clips, or the generated scene at any size."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

import cv2

from ..frame import Pixels
from ..geometry import Box
from ..sources.clips import Clip
from ..sources.playback import Playback
from ..sources.scene import FRAMES, HEIGHT, WIDTH, Scene

VGA, FULL_HD = (WIDTH, HEIGHT), (1920, 1080)
IN_VIEW = 40

Shots = Iterator[tuple[Pixels, Box | None]]
"""The first has a box."""


def scene_shots() -> Shots:
    scene = Scene()
    return ((scene.image(index), scene.box(index) if scene.visible_share(index) else None) for index in range(FRAMES))


def clip_shots(clip: Clip) -> Shots:
    return ((moment.shot.frame.bgr(), moment.cue or moment.truth) for moment in Playback(clip))


def walk(size: tuple[int, int], filling: bool = False) -> list[tuple[Pixels, Box]]:
    """The scene's first frames at `size`. With `filling`, so close that the target has half of each."""
    scene, shots = Scene(), []
    for index in range(IN_VIEW):
        box = scene.box(index)
        view = box.scaled(2**0.5) if filling else Box(0, 0, WIDTH, HEIGHT)
        x, y, width, height = map(round, view)
        image = cv2.resize(scene.image(index)[y : y + height, x : x + width], size)
        shots.append((image, box._replace(x=box.x - x, y=box.y - y).rescaled((width, height), size)))
    return shots


def to_and_fro() -> Iterator[int]:
    """Indices into a walk, without end."""
    return itertools.cycle([*range(1, IN_VIEW), *range(IN_VIEW - 2, -1, -1)])
