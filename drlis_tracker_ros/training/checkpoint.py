"""A stage's progress on disk. It is a safetensors file, so resuming unpickles nothing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from ..errors import InputError
from ..files import replacing


@dataclass
class Checkpoint:
    path: Path
    seed: int
    modules: nn.ModuleDict
    optimiser: torch.optim.Optimizer

    def save(self, step: int) -> None:
        tensors = {"step": torch.tensor(step), "seed": torch.tensor(self.seed), **self.modules.state_dict()}
        for index, state in self.optimiser.state_dict()["state"].items():
            tensors |= {f"optimiser.{index}.{name}": value for name, value in state.items()}
        with replacing(self.path) as draft:
            save_file({name: value.detach().cpu().contiguous() for name, value in tensors.items()}, draft)

    def resume(self) -> int:
        """Loads what was saved, if anything, and returns the number of steps done."""
        if not self.path.exists():
            return 0
        tensors = read(self.path)
        if int(tensors["seed"]) != self.seed:
            raise InputError(f"{self.path} was made with --seed {int(tensors['seed'])}; use that, or another --out")
        if not tensors.keys() >= self.modules.state_dict().keys():
            raise InputError(f"{self.path} was made with another --model; use that, or another --out")
        self.modules.load_state_dict({name: tensors[name] for name in self.modules.state_dict()})
        state: dict[int, dict[str, Tensor]] = defaultdict(dict)
        parameters = [parameter for group in self.optimiser.param_groups for parameter in group["params"]]
        for key, value in part(tensors, "optimiser").items():
            index, name = key.split(".")
            # The fused optimiser takes it for granted that its state is laid out in memory like the parameter.
            state[int(index)][name] = torch.empty_like(parameters[int(index)]).copy_(value) if value.ndim else value
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": state})
        return int(tensors["step"])


def read(path: Path) -> dict[str, Tensor]:
    try:
        return load_file(path)
    except SafetensorError as error:
        raise InputError(f"{path} is not a checkpoint: {error}") from None


def part(tensors: Mapping[str, Tensor], name: str) -> dict[str, Tensor]:
    return {key.removeprefix(f"{name}."): value for key, value in tensors.items() if key.startswith(f"{name}.")}
