"""What the people of an episode look like: drawn figures, or real people cut out of annotated crowd scenes."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from ...core.errors import InputError
from ...core.frame import Frame, Pixels
from ...core.geometry import Box
from ...datasets.clips import Clip
from ...evaluation.crowds.runs import visible_shares
from ...evaluation.crowds.scene import open_scene
from ...sim.textures import CutOuts
from .scenarios import Outfits

SIZE = (72, 176)
"""The width and the height of a cut-out, in pixels."""
VIEWS, VIEW_SECONDS = 5, 0.2
"""Each person is cut out this many times, this far apart."""
MIN_HEIGHT, MIN_SHARE = 110, 0.9
"""A person is used where they are this many pixels tall, and this share of them shows."""
LOOK_ALIKE_DEVIATION = 20
"""The grey levels by which the colours of a drawn look-alike differ from the target's."""


def cut_out_people(scenes: Sequence[Clip]) -> list[CutOuts]:
    """Returns the people of whom these MOTChallenge scenes have enough clear views."""
    found = []
    for clip in scenes:
        with open_scene(clip) as scene:
            people, step = scene.people, max(round(VIEW_SECONDS * scene.rate), 1)
            widths, heights = people.boxes[:, 2:].T
            is_clear = (visible_shares(people, scene.frames.size) > MIN_SHARE) & (heights > MIN_HEIGHT)
            people = people.select(
                is_clear & (heights > 2 * widths) & (heights < 4 * widths) & (people.frames % step == 0)
            )
            for one in (people.select(people.ids == person) for person in np.unique(people.ids)):
                if len(one.ids) >= VIEWS:
                    rows = np.sort(np.argsort(-one.boxes[:, 3])[:VIEWS])
                    found.append(
                        CutOuts([_cut_out(scene.frames[int(one.frames[i])], Box(*one.boxes[i])) for i in rows])
                    )
    if scenes and len(found) < 4:
        raise InputError(f"the scenes show only {len(found)} people clearly, and an episode needs 4")
    return found


def choose_outfits(people: Sequence[CutOuts], rng: Generator) -> Outfits:
    """Draws the people of one episode. Without cut-outs, they are figures in random colours."""
    if not people:
        target, *strangers = rng.uniform(20, 235, (3, 2, 3))
        colours = target, (target + rng.normal(0, LOOK_ALIKE_DEVIATION, (2, 3))).clip(0, 255), *strangers
        return [(tuple(coat.tolist()), tuple(trousers.tolist())) for coat, trousers in colours]
    chosen, *others = (people[index] for index in rng.permutation(len(people)).tolist())
    others.sort(key=lambda other: float(np.abs(_colours(other) - _colours(chosen)).sum()))
    return [chosen, others[0], *(others[index] for index in 1 + rng.permutation(len(others) - 1)[:2])]


def _colours(person: CutOuts) -> Pixels:
    """The mean colours of the upper and the lower half of a person."""
    return np.array([half[half[..., 3] > 0, :3].mean(0) for half in np.array_split(person.views[0], 2)])


def _cut_out(image: Pixels, box: Box) -> Pixels:
    """Separates a person from the background with GrabCut, starting from the rough shape of a standing figure."""
    crop, (width, height) = Frame(image).crop(box, SIZE), SIZE
    rows, offsets = np.linspace(0, 1, height)[:, None], abs(np.linspace(-0.5, 0.5, width))
    half_widths = np.interp(rows, [0, 0.12, 0.22, 0.55, 1], [0.12, 0.16, 0.34, 0.34, 0.28])
    labels = np.where(offsets < half_widths, cv2.GC_PR_FGD, cv2.GC_PR_BGD).astype(np.uint8)
    labels[offsets > half_widths + 0.15] = cv2.GC_BGD
    labels[(offsets < 0.4 * half_widths) & (rows > 0.05) & (rows < 0.7)] = cv2.GC_FGD
    cv2.setRNGSeed(0)
    cv2.grabCut(crop, labels, (0, 0, width, height), np.zeros((1, 65)), np.zeros((1, 65)), 2, cv2.GC_INIT_WITH_MASK)
    return np.dstack([crop, np.isin(labels, (cv2.GC_FGD, cv2.GC_PR_FGD)) * np.uint8(255)])
