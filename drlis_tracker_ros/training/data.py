"""Finds and loads the training data, which are annotated clips and stills in the user's folders."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..core.errors import InputError
from ..core.frame import Pixels
from ..core.geometry import MIN_SIDE, Box
from ..datasets.annotations import Labels
from ..datasets.clips import Clip, find_clips
from ..datasets.footage import open_footage
from ..datasets.playback import LabelMatcher, with_next
from ..trackers.drlis.search_region import search_region_side
from .run import TrainingOptions


@dataclass(frozen=True)
class TrainingDataTuning:
    """The numbers that decide which of the data is used, for all stages."""

    held_back_share: float = 0.22
    """The share of the clip families that pretraining never sees, so that the actor can meet real failures on them."""
    patch_pixels: int = 256
    """The side of the patch that is kept around a clip's target."""
    patch_span: float = 1.5
    """The side of that patch in search regions, which leaves room to move and turn the target."""
    patches_per_track: int = 150
    """The most patches kept of one track, which bounds the memory."""
    min_object_pixels: float = 12.0
    """Objects in stills with a smaller size than this are too blurred to learn from."""


DATA = TrainingDataTuning()


@dataclass(frozen=True)
class AnnotatedObject:
    """One object in one image, with its box and, where they are known, its class and its outline as a polygon."""

    image: Pixels
    box: Box
    label: str = ""
    outline: NDArray[np.float32] | None = None


def family(clip: Clip) -> str:
    """The clip's name without a closing number. Clips of one family may share a target, so they are kept together."""
    return re.sub(r"[-_\d]+$", "", clip.name) or clip.name


def track_weights(clips: Sequence[Clip]) -> list[float]:
    """A sampling weight for each clip's tracks, such that a crowded scene or a large family does not dominate."""
    tracks = Counter(family(clip) for clip in clips for _ in clip.tracks)
    return [tracks[family(clip)] ** -0.5 for clip in clips]


def training_folders(roots: Sequence[Path], name: str) -> list[Path]:
    """The folders under `roots` that hold the data of the kind `name`, which is `train`, `stills` or `people`.

    A root that has `train/` is read only in those three folders, so validation footage may lie beside them.
    """
    for root in roots:
        if not root.is_dir():
            raise InputError(f"{root} is not a folder")
    folders = [root / name if (root / "train").is_dir() or name != "train" else root for root in roots]
    return [folder for folder in folders if folder.is_dir()]


def split_clips(run: TrainingOptions) -> tuple[list[Clip], list[Clip]]:
    """Returns the clips to pretrain on, and those that are held back so that the actor meets real failures."""
    clips = [clip for folder in training_folders(run.data, "train") for clip in find_clips(folder)]
    clips = [replace(clip, tracks=tuple(_by_frame(t, clip) for t in clip.tracks)) for clip in clips if clip.tracks]
    families = sorted({family(clip) for clip in clips})
    held = set(np.random.default_rng(run.seed).permutation(families)[: round(DATA.held_back_share * len(families))])
    if unknown := set(run.leave_out) - {clip.name for clip in clips}:
        raise InputError(f"cannot leave out {', '.join(sorted(unknown))}: no annotated clip has that name")
    clips = [clip for clip in clips if clip.name not in run.leave_out]
    return [c for c in clips if family(c) not in held], [c for c in clips if family(c) in held]


def _by_frame(track: Labels, clip: Clip) -> Labels:
    """The same labels keyed by frame number, if they were keyed by time stamp."""
    if not track.by_stamp:
        return track
    matcher, entries = LabelMatcher(track), open_footage(clip.footage).entries()
    found = ((entry.number, *matcher.label(entry, following)) for entry, following in with_next(entries))
    return Labels({number: box for number, labelled, box in found if labelled})


def visible(track: Labels) -> list[int]:
    """The numbers of the frames that show enough of the target to start tracking from."""
    return sorted(number for number, box in track.boxes.items() if box and min(box[2:]) >= MIN_SIDE)


def cut_tracks(clip: Clip) -> list[list[AnnotatedObject]]:
    """Cuts each track of a clip into patches around its target, which take far less memory than the frames."""
    wanted = [set(numbers[:: len(numbers) // DATA.patches_per_track + 1]) for numbers in map(visible, clip.tracks)]
    tracks: list[list[AnnotatedObject]] = [[] for _ in clip.tracks]
    pixels = DATA.patch_pixels
    for decoded in open_footage(clip.footage):
        for labels, numbers, patches in zip(clip.tracks, wanted, tracks, strict=True):
            if decoded.number in numbers and (box := labels.boxes[decoded.number]):
                side = DATA.patch_span * search_region_side(box)
                width, height = box.width * pixels / side, box.height * pixels / side
                patch = decoded.frame.crop(Box.around(*box.centre, side, side), pixels)
                patches.append(AnnotatedObject(patch, Box.around(pixels / 2, pixels / 2, width, height)))
    return [patches for patches in tracks if patches]
