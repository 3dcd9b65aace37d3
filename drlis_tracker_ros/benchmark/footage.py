"""The images on which trackers are timed: annotated clips, or the generated scene at any size."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

import cv2

from ..core.frame import Pixels
from ..core.geometry import Box
from ..datasets.clips import Clip
from ..datasets.playback import Playback
from ..sim.pillar_scene import FRAMES, HEIGHT, WIDTH, PillarScene
from .tuning import TUNING

VGA, FULL_HD = (WIDTH, HEIGHT), (1920, 1080)

LabelledImages = Iterator[tuple[Pixels, Box | None]]
"""Images with their true boxes, or `None` where there is none. The first image always has a box."""


def scene_images() -> LabelledImages:
    """Yields the whole generated scene, including the frames in which the target is hidden."""
    scene = PillarScene()
    return ((scene.image(index), scene.box(index) if scene.visible_share(index) else None) for index in range(FRAMES))


def clip_images(clip: Clip) -> LabelledImages:
    """Yields a clip's frames already converted to BGR, so that decoding is not timed as tracking."""
    return ((sample.decoded.frame.bgr(), sample.init_box or sample.truth) for sample in Playback(clip))


def walk(size: tuple[int, int], filling: bool = False) -> list[tuple[Pixels, Box]]:
    """Returns the first frames of the generated scene, resized to `size`, with the target's boxes.

    With `filling`, each frame is cropped so that the target covers half of it.
    """
    scene, frames = PillarScene(), []
    for index in range(TUNING.visible_frames):
        box = scene.box(index)
        view = box.scaled(2**0.5) if filling else Box(0, 0, WIDTH, HEIGHT)
        x, y, width, height = map(round, view)
        image = cv2.resize(scene.image(index)[y : y + height, x : x + width], size)
        frames.append((image, box._replace(x=box.x - x, y=box.y - y).rescaled((width, height), size)))
    return frames


def to_and_fro() -> Iterator[int]:
    """Yields indices that play those frames forwards and backwards for ever, so that the target never jumps."""
    last = TUNING.visible_frames - 1
    return itertools.cycle([*range(1, last), *range(last, -1, -1)])
