"""Stage 2 of training: Algorithm 1 of the paper, which trains the actor and the critic. The backbone and fc4 stay."""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from ...datasets.clips import Clip
from ...trackers.drlis.backends.onnx_backend import OnnxBackend
from ...trackers.drlis.backends.torch_backend import TorchBackend
from ...trackers.drlis.engine import Array, Backend
from ...trackers.drlis.nets.actor_critic import DrlisModel
from ..checkpoint import Checkpoint, read_checkpoint, tensors_under
from ..data import split_clips
from ..run import ACTOR_CRITIC_CHECKPOINT, PRETRAIN_CHECKPOINT, Progress, TrainingOptions
from .episode_sampler import EpisodeSampler
from .episodes import play_episode
from .export import export
from .learner import ActorCriticLearner
from .replay_buffer import ReplayBuffer
from .tuning import ACTOR_CRITIC


class HybridBackend:
    """Runs the frozen layers in ONNX Runtime, which is twice as fast on a CPU, and the learning heads in torch."""

    device = "cpu"

    def __init__(self, model: DrlisModel, clips: Sequence[Clip]) -> None:
        self._learning = TorchBackend(model, "cpu")
        with TemporaryDirectory() as folder:
            export(model, Path(folder), {}, clips)
            self._frozen = OnnxBackend(Path(folder), threads=1)

    def run(self, graph: str, *inputs: Array) -> Sequence[Array]:
        if graph in ("extract_features", "update_appearance"):
            return self._frozen.run(graph, *inputs)
        return [output.numpy() for output in self._learning.run(graph, *inputs)]

    def to_numpy(self, array: NDArray[np.float32]) -> NDArray[np.float32]:
        return array


def train_actor_critic(run: TrainingOptions) -> DrlisModel:
    """Runs or resumes the stage, from the checkpoint of pretraining, and returns the trained model.

    Each round plays a few episodes into the replay buffer, and then takes optimiser steps on samples of the buffer.
    """
    tuning = ACTOR_CRITIC
    torch.manual_seed(run.seed)
    model = DrlisModel(run.model).eval()
    model.predictor.load_state_dict(tensors_under(read_checkpoint(run.out / PRETRAIN_CHECKPOINT), "predictor"))
    learner = ActorCriticLearner(model.to(run.device))
    replay = ReplayBuffer(tuning.replay_rows)
    modules = nn.ModuleDict({"model": model, "target": learner.target, "replay": replay})
    checkpoint = Checkpoint(run.out / ACTOR_CRITIC_CHECKPOINT, run.seed, modules, learner.optimiser)
    episodes = tuning.episodes_per_round
    done, rounds = checkpoint.resume(), math.ceil(run.episodes / episodes)
    if done >= rounds:
        return model

    pretraining_clips, held_back = split_clips(run)
    sampler = EpisodeSampler(pretraining_clips, held_back)
    backend: Backend = (
        HybridBackend(model, pretraining_clips) if run.device == "cpu" else TorchBackend(model, run.device)
    )
    progress = Progress(run, "actor-critic", done * episodes, rounds * episodes, "episode")
    for index in range(done, rounds):
        # Each round has its own seeds, so that a resumed run equals an unbroken one.
        torch.manual_seed(run.seed * 2**32 + index)
        rng = np.random.default_rng([run.seed, 1, index])
        imitating = index < tuning.imitation_share * rounds
        for frames in sampler.sample(episodes, rng):
            if played := play_episode(backend, frames, rng, use_thresholds=imitating):
                experience, figures = played
                replay.add(experience)
                progress.advance(figures, 0)
        rate_factor = min(1.0, 2 * (1 - index / rounds))
        for step in range(tuning.steps_per_round if replay.added else 0):
            rows, next_rows = replay.sample(tuning.batch_rows, run.device)
            losses = learner.step(rows, next_rows, index * tuning.steps_per_round + step, rate_factor, imitating)
            progress.advance(losses, 0)
        progress.advance({}, episodes)
        if (index + 1) % tuning.save_every_rounds == 0 or index + 1 == rounds:
            checkpoint.save(index + 1)
            progress.report()
    return model
