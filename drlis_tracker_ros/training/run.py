"""The settings of one training run, and its progress report."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from tqdm import tqdm

from ..drlis.weights import MODELS

PRETRAINED = "pretrain.safetensors"
REINFORCED = "actor-critic.safetensors"
STAGES = ("pretrain", "actor-critic", "export")


@dataclass(frozen=True)
class Run:
    data: Sequence[Path]
    out: Path
    model: str = MODELS[0]
    seed: int = 1
    device: str = "cpu"
    threads: int = 1
    workers: int = 1
    pretrain_steps: int = 32_000
    episodes: int = 3_000
    takes: int = 300
    discount: float = 0.8
    start_from: str | None = None
    teacher: str | None = None
    leave_out: Sequence[str] = ()
    until: str = STAGES[-1]


class Progress:
    """A progress bar, and the means of the recent figures as one JSON line in `log.jsonl`."""

    def __init__(self, run: Run, stage: str, done: int, total: int, unit: str) -> None:
        self._bar = tqdm(desc=stage, initial=done, total=total, unit=unit, disable=None)
        self._stage, self._done, self._total = stage, done, total
        self._log = run.out / "log.jsonl"
        self._recent: dict[str, list[float]] = defaultdict(list)

    def advance(self, figures: Mapping[str, float], count: int = 1) -> None:
        self._done += count
        self._bar.update(count)
        for name, value in figures.items():
            self._recent[name].append(value)

    def report(self) -> None:
        means = {name: round(fmean(values), 4) for name, values in self._recent.items()}
        self._recent.clear()
        with self._log.open("a", encoding="utf-8") as log:
            print(json.dumps({"stage": self._stage, "done": self._done, **means}), file=log)
        figures = "  ".join(f"{name} {value:.3f}" for name, value in means.items())
        tqdm.write(f"{self._stage} {self._done}/{self._total}  {figures}")
        if self._done >= self._total:
            self._bar.close()
