"""The graphs in plain torch, for training: they follow the model as it learns."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.torch import load_file

from ..errors import InputError
from .actor_critic import Model
from .engine import Array
from .graphs import graphs
from .weights import TENSORS, model_in


def load_model(folder: Path) -> Model:
    model = Model(model_in(folder))
    try:
        model.load_state_dict(load_file(folder / TENSORS))
    except (OSError, SafetensorError, RuntimeError) as error:
        raise InputError(f"cannot load the weights file {folder / TENSORS}: {error}") from None
    return model.eval()


class TorchBackend:
    any_window = True

    def __init__(self, model: Model, device: str) -> None:
        self.device = device
        self._graphs = graphs(model.to(device))

    def run(self, graph: str, *inputs: Array) -> Sequence[Array]:
        # cuDNN would round convolutions to TF32, and the two engines are to agree.
        with torch.inference_mode(), torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            outputs: Sequence[Array] = self._graphs[graph](*(torch.as_tensor(x, device=self.device) for x in inputs))
        return outputs

    def to_numpy(self, array: torch.Tensor) -> NDArray[np.float32]:
        return array.cpu().numpy()
