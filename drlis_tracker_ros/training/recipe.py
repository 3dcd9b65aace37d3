"""From annotated footage to a weights folder."""

from __future__ import annotations

import logging

import cv2
import torch

from ..errors import InputError
from .data import split_clips
from .export import export
from .pretrain import pretrain
from .reinforce import reinforce
from .run import Run

log = logging.getLogger(__name__)


def train(run: Run) -> None:
    seen, held_back = split_clips(run)
    if not seen:
        raise InputError(
            f"no annotated clip under {', '.join(map(str, run.data))}: "
            "a clip is a folder with a video or images, and a groundtruth.txt"
        )
    log.info("training on %s: %d clips, and %d more held back for the actor", run.device, len(seen), len(held_back))
    cv2.setNumThreads(1)
    torch.set_num_threads(run.threads)
    torch.set_flush_denormal(True)  # the tails of the Gaussian labels would slow every product that they enter
    pretrain(run)
    if run.until == "pretrain":
        return
    model = reinforce(run)
    if run.until == "actor-critic":
        return
    recipe = {name: getattr(run, name) for name in ("seed", "pretrain_steps", "episodes", "leave_out")}
    export(model, run.out / "weights", recipe | {"held_back": [clip.name for clip in held_back]}, seen)
    log.info("saved %s", run.out / "weights")
