"""Saves and resumes a training stage. A checkpoint is a safetensors file, so resuming unpickles nothing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from ..core.errors import InputError
from ..core.files import replacing
from ..trackers.drlis.weights import from_stored_names, to_stored_names


@dataclass
class Checkpoint:
    """The file at `path` that holds the state of `modules` and `optimiser`, the run's seed and the steps done."""

    path: Path
    seed: int
    modules: nn.ModuleDict
    optimiser: torch.optim.Optimizer

    def save(self, step: int) -> None:
        """Replaces the file in one move, so that an interruption leaves the previous checkpoint whole."""
        tensors = {"step": torch.tensor(step), "seed": torch.tensor(self.seed), **self.modules.state_dict()}
        for index, state in self.optimiser.state_dict()["state"].items():
            tensors |= {f"optimiser.{index}.{name}": value for name, value in state.items()}
        tensors = to_stored_names(tensors)
        with replacing(self.path) as draft:
            save_file({name: value.detach().cpu().contiguous() for name, value in tensors.items()}, draft)

    def resume(self) -> int:
        """Loads the checkpoint if there is one, and returns the number of steps done."""
        if not self.path.exists():
            return 0
        tensors = read_checkpoint(self.path)
        if int(tensors["seed"]) != self.seed:
            raise InputError(f"{self.path} was made with --seed {int(tensors['seed'])}; use that, or another --out")
        if not tensors.keys() >= self.modules.state_dict().keys():
            raise InputError(f"{self.path} was made with another --model; use that, or another --out")
        self.modules.load_state_dict({name: tensors[name] for name in self.modules.state_dict()})
        state: dict[int, dict[str, Tensor]] = defaultdict(dict)
        parameters = [parameter for group in self.optimiser.param_groups for parameter in group["params"]]
        for key, value in tensors_under(tensors, "optimiser").items():
            index, name = key.split(".")
            # The fused optimiser assumes that its state is laid out in memory like the parameter.
            state[int(index)][name] = torch.empty_like(parameters[int(index)]).copy_(value) if value.ndim else value
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": state})
        return int(tensors["step"])


def read_checkpoint(path: Path) -> dict[str, Tensor]:
    """All tensors of a checkpoint, by the names that the torch modules use."""
    try:
        return from_stored_names(load_file(path))
    except SafetensorError as error:
        raise InputError(f"{path} is not a checkpoint: {error}") from None


def tensors_under(tensors: Mapping[str, Tensor], name: str) -> dict[str, Tensor]:
    """The tensors whose keys begin with `name` and a dot, with that prefix removed."""
    return {key.removeprefix(f"{name}."): value for key, value in tensors.items() if key.startswith(f"{name}.")}
