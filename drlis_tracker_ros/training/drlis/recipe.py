"""Runs the three stages of DRL-IS training, which lead from annotated footage to a weights folder."""

from __future__ import annotations

import logging

import cv2
import torch

from ...core.errors import InputError
from ..data import split_clips
from ..run import TrainingOptions
from .actor_critic_training import train_actor_critic
from .export import export
from .pretrain import pretrain

log = logging.getLogger(__name__)


def train(run: TrainingOptions) -> None:
    """Runs the stages up to `run.until`. Each stage resumes from its checkpoint in `run.out`, if there is one."""
    pretraining_clips, held_back = split_clips(run)
    if not pretraining_clips:
        raise InputError(
            f"no annotated clip under {', '.join(map(str, run.data))}: "
            "a clip is a folder with a video or images, and a groundtruth.txt"
        )
    log.info(
        "training on %s: %d clips, and %d more held back for the actor",
        run.device,
        len(pretraining_clips),
        len(held_back),
    )
    cv2.setNumThreads(1)
    torch.set_num_threads(run.threads)
    torch.set_flush_denormal(True)  # The tiny tails of the Gaussian labels would slow every product they enter.
    pretrain(run)
    if run.until == "pretrain":
        return
    model = train_actor_critic(run)
    if run.until == "actor-critic":
        return
    recipe = {name: getattr(run, name) for name in ("seed", "pretrain_steps", "episodes", "leave_out")}
    export(model, run.out / "weights", recipe | {"held_back": [clip.name for clip in held_back]}, pretraining_clips)
    log.info("saved %s", run.out / "weights")
