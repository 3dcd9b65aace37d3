"""The training data: annotated clips and stills, found in the user's folders."""

from __future__ import annotations

import json
import re
import zipfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from ..drlis.window import window_side
from ..errors import InputError
from ..frame import Pixels
from ..geometry import MIN_SIDE, Box
from ..sources.annotations import Labels
from ..sources.clips import Clip, find_clips
from ..sources.footage import open_footage
from ..sources.playback import Matcher, with_next
from .run import Run

HELD_BACK = 0.22
PATCH = 256
PATCHES_PER_TRACK = 150
MIN_OBJECT = 12.0
"""Pixels. Smaller objects in stills are too blurred to learn from."""


@dataclass(frozen=True)
class Sight:
    """One object in one image."""

    image: Pixels
    box: Box
    label: str = ""
    outline: NDArray[np.float32] | None = None


def family(clip: Clip) -> str:
    """Clips whose names differ only in a closing number may share a target, so they count as one."""
    return re.sub(r"[-_\d]+$", "", clip.name) or clip.name


def track_weights(clips: Sequence[Clip]) -> list[float]:
    """A sampling weight for each clip's tracks, such that a crowded scene or a large family does not dominate."""
    tracks = Counter(family(clip) for clip in clips for _ in clip.tracks)
    return [tracks[family(clip)] ** -0.5 for clip in clips]


def training_folders(roots: Sequence[Path], name: str) -> list[Path]:
    """A data folder that has `train/` is read only there and in `stills/`, so validation footage may lie beside."""
    for root in roots:
        if not root.is_dir():
            raise InputError(f"{root} is not a folder")
    folders = [root / name if (root / "train").is_dir() or name == "stills" else root for root in roots]
    return [folder for folder in folders if folder.is_dir()]


def split_clips(run: Run) -> tuple[list[Clip], list[Clip]]:
    """The clips to pretrain on, and those held back so that the actor meets real failures."""
    clips = [clip for folder in training_folders(run.data, "train") for clip in find_clips(folder)]
    clips = [replace(clip, tracks=tuple(_by_frame(t, clip) for t in clip.tracks)) for clip in clips if clip.tracks]
    families = sorted({family(clip) for clip in clips})
    held = set(np.random.default_rng(run.seed).permutation(families)[: round(HELD_BACK * len(families))])
    if unknown := set(run.leave_out) - {clip.name for clip in clips}:
        raise InputError(f"cannot leave out {', '.join(sorted(unknown))}: no annotated clip has that name")
    clips = [clip for clip in clips if clip.name not in run.leave_out]
    return [c for c in clips if family(c) not in held], [c for c in clips if family(c) in held]


def _by_frame(track: Labels, clip: Clip) -> Labels:
    if not track.by_stamp:
        return track
    matcher, entries = Matcher(track), open_footage(clip.footage).entries()
    found = ((entry.number, *matcher.label(entry, following)) for entry, following in with_next(entries))
    return Labels({number: box for number, labelled, box in found if labelled})


def visible(track: Labels) -> list[int]:
    """The frames that show enough of the target to start from."""
    return sorted(number for number, box in track.boxes.items() if box and min(box[2:]) >= MIN_SIDE)


def cut_tracks(clip: Clip) -> list[list[Sight]]:
    """Each track as patches around its target, which take far less memory than the frames."""
    wanted = [set(v[:: len(v) // PATCHES_PER_TRACK + 1]) for v in map(visible, clip.tracks)]
    sights: list[list[Sight]] = [[] for _ in clip.tracks]
    for shot in open_footage(clip.footage):
        for track, frames, found in zip(clip.tracks, wanted, sights, strict=True):
            if shot.number in frames and (box := track.boxes[shot.number]):
                side = 1.5 * window_side(box)
                width, height = box.width * PATCH / side, box.height * PATCH / side
                patch = shot.frame.crop(Box.around(*box.centre, side, side), PATCH)
                found.append(Sight(patch, Box.around(PATCH / 2, PATCH / 2, width, height)))
    return [found for found in sights if found]


def load_stills(roots: Sequence[Path]) -> list[list[Sight]]:
    """The objects of each photo in `stills/*.zip`."""
    photos = []
    for path in (path for folder in training_folders(roots, "stills") for path in sorted(folder.glob("*.zip"))):
        try:
            with zipfile.ZipFile(path) as archive:
                listed = json.loads(archive.read("boxes.json"))
                for name, objects in tqdm(listed.items(), desc=path.name, unit="photo", leave=False, disable=None):
                    image = cv2.imdecode(np.frombuffer(archive.read(name), np.uint8), cv2.IMREAD_COLOR)
                    if image is None:
                        raise ValueError(f"{name} is not an image")
                    sights = [_sight(image, found) for found in objects]
                    photos.append([s for s in sights if min(s.box[2:]) >= MIN_SIDE and s.box.size >= MIN_OBJECT])
        except (zipfile.BadZipFile, KeyError, TypeError, ValueError, AttributeError) as error:
            raise InputError(f"{path} is not a zip of images with a boxes.json: {error}") from None
    return [photo for photo in photos if photo]


def _sight(image: Pixels, found: dict[str, Any]) -> Sight:
    parts = found.get("polygon") or []  # an object in several parts is half hidden, and no good to cut out
    outline = np.array(parts[0], np.float32).reshape(-1, 2) if len(parts) == 1 else None
    return Sight(image, Box(*found["box"]), str(found.get("label", "")), outline)
