"""The options of one training run, and its progress report."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from tqdm import tqdm

from ..trackers.drlis.weights import MODELS

PRETRAIN_CHECKPOINT = "pretrain.safetensors"
ACTOR_CRITIC_CHECKPOINT = "actor-critic.safetensors"
STAGES = ("pretrain", "actor-critic", "export")


@dataclass(frozen=True)
class TrainingOptions:
    """The options of `drlis train`."""

    data: Sequence[Path]
    """The folders of annotated clips and stills."""
    out: Path
    """The folder for the checkpoints, the log and the result."""
    model: str = MODELS[0]
    seed: int = 1
    """It seeds all random choices, among them the clips that are held back."""
    device: str = "cpu"
    threads: int = 1
    """The threads that torch uses."""
    workers: int = 1
    """The processes that make the batches."""
    pretrain_steps: int = 32_000
    episodes: int = 3_000
    """The episodes on which the actor and the critic are trained."""
    detector_steps: int = 8_000
    embedding_steps: int = 8_000
    batch_size: int = 64
    """The images in each step of the person detector and of the embedding."""
    takes: int = 300
    """The short sequences on which the selector's policy is trained."""
    discount: float = 0.8
    """The discount of the selector's Q-learning."""
    start_from: str | None = None
    """A weights folder or a shipped model, to train further or to learn a selector's policy for."""
    teacher: str | None = None
    """A weights folder or a shipped model, whose features pretraining imitates."""
    leave_out: Sequence[str] = ()
    """The names of clips that no stage may see."""
    until: str = STAGES[-1]
    """The last stage to run."""


class Progress:
    """Shows a stage's progress bar, and reports the means of its figures to the terminal and to `log.jsonl`."""

    def __init__(self, run: TrainingOptions, stage: str, done: int, total: int, unit: str) -> None:
        self._bar = tqdm(desc=stage, initial=done, total=total, unit=unit, disable=None)
        self._stage, self._done, self._total = stage, done, total
        self._log = run.out / "log.jsonl"
        self._recent: dict[str, list[float]] = defaultdict(list)

    def advance(self, figures: Mapping[str, float], count: int = 1) -> None:
        """Moves the bar by `count` units, and keeps `figures` for the next report."""
        self._done += count
        self._bar.update(count)
        for name, value in figures.items():
            self._recent[name].append(value)

    def report(self) -> None:
        """Prints the mean of each figure since the last report, and appends them to the log as one JSON line."""
        means = {name: round(fmean(values), 4) for name, values in self._recent.items()}
        self._recent.clear()
        with self._log.open("a", encoding="utf-8") as log:
            print(json.dumps({"stage": self._stage, "done": self._done, **means}), file=log)
        figures = "  ".join(f"{name} {value:.3f}" for name, value in means.items())
        tqdm.write(f"{self._stage} {self._done}/{self._total}  {figures}")
        if self._done >= self._total:
            self._bar.close()
