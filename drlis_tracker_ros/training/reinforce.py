"""Stage 2: Algorithm 1, on the frozen trunk and fc4."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from ..drlis.actor_critic import Model
from ..drlis.engine import Array, Backend
from ..drlis.onnx_backend import OnnxBackend
from ..drlis.shapes import STATE
from ..drlis.torch_backend import TorchBackend
from ..sources.clips import Clip
from .checkpoint import Checkpoint, part, read
from .data import split_clips
from .episodes import Experience, play
from .export import export
from .learner import Learner
from .run import PRETRAINED, REINFORCED, Progress, Run
from .scenarios import Scenarios

EPISODES_PER_CLIP = 5
WARM_SHARE = 0.3
STEPS_PER_ROUND = 25
BATCH = 512
MAX_ROWS = 500_000
SAVE_EVERY = 40


class Replay(nn.Module):
    """A ring of experience. It is a module so that a checkpoint holds it."""

    added: torch.Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("added", torch.tensor(0))
        for name in Experience._fields:
            self.register_buffer(name, torch.zeros(size, *{"state": [STATE], "truth": [4]}.get(name, [])))

    @property
    def all(self) -> Experience:
        return Experience(*map(self.get_buffer, Experience._fields))

    def add(self, rows: Experience) -> None:
        index = (self.added + torch.arange(len(rows.state))) % len(self.all.state)
        for column, new in zip(self.all, rows, strict=True):
            column[index] = new
        self.added += len(index)

    def sample(self, count: int, device: str) -> tuple[Experience, Experience]:
        """Rows, and the row after each."""
        size = len(self.all.state)
        index = torch.randint(min(int(self.added), size), (count,))
        rows, following = (Experience(*(c.to(device) for c in self.all.rows(i))) for i in (index, (index + 1) % size))
        return rows, following


class LiveHeads:
    """The frozen layers in ONNX Runtime, which is twice as fast on a CPU, and the heads as they learn in torch."""

    device, any_window = "cpu", True

    def __init__(self, model: Model, clips: Sequence[Clip]) -> None:
        self._live = TorchBackend(model, "cpu")
        with TemporaryDirectory() as folder:
            export(model, Path(folder), {}, clips)
            self._frozen = OnnxBackend(Path(folder), threads=1)

    def run(self, graph: str, *inputs: Array) -> Sequence[Array]:
        if graph in ("look", "learn"):
            return self._frozen.run(graph, *inputs)
        return [output.numpy() for output in self._live.run(graph, *inputs)]

    def to_numpy(self, array: NDArray[np.float32]) -> NDArray[np.float32]:
        return array


def reinforce(run: Run) -> Model:
    torch.manual_seed(run.seed)
    model = Model(run.model).eval()
    model.predictor.load_state_dict(part(read(run.out / PRETRAINED), "predictor"))
    learner = Learner(model.to(run.device))
    replay = Replay(MAX_ROWS)
    modules = nn.ModuleDict({"model": model, "target": learner.target, "replay": replay})
    checkpoint = Checkpoint(run.out / REINFORCED, run.seed, modules, learner.optimiser)
    done, rounds = checkpoint.resume(), -(-run.episodes // EPISODES_PER_CLIP)
    if done >= rounds:
        return model

    seen, held_back = split_clips(run)
    scenarios = Scenarios(seen, held_back)
    backend: Backend = LiveHeads(model, seen) if run.device == "cpu" else TorchBackend(model, run.device)
    progress = Progress(run, "actor-critic", done * EPISODES_PER_CLIP, rounds * EPISODES_PER_CLIP, "episode")
    for index in range(done, rounds):
        torch.manual_seed(run.seed * 2**32 + index)
        rng, warm = np.random.default_rng([run.seed, 1, index]), index < WARM_SHARE * rounds
        for scenario in scenarios.sample(EPISODES_PER_CLIP, rng):
            if played := play(backend, scenario, rng, follow_rule=warm):
                replay.add(played[0])
                progress.advance(played[1], 0)
        rate = min(1.0, 2 * (1 - index / rounds))
        for step in range(STEPS_PER_ROUND if replay.added else 0):
            count = index * STEPS_PER_ROUND + step
            progress.advance(learner.step(*replay.sample(BATCH, run.device), count, rate, warm), 0)
        progress.advance({}, EPISODES_PER_CLIP)
        if (index + 1) % SAVE_EVERY == 0 or index + 1 == rounds:
            checkpoint.save(index + 1)
            progress.report()
    return model
