"""Loads a weights folder into torch, and runs its graphs without any optimisation."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.torch import load_file

from ....core.errors import InputError
from ..engine import Array
from ..nets.actor_critic import DrlisModel
from ..nets.graphs import build_graphs
from ..weights import TENSORS, from_stored_names, model_in


def load_model(folder: Path) -> DrlisModel:
    """Loads the networks of a weights folder, on the CPU and in evaluation mode."""
    model = DrlisModel(model_in(folder))
    try:
        model.load_state_dict(from_stored_names(load_file(folder / TENSORS)))
    except (OSError, SafetensorError, RuntimeError) as error:
        raise InputError(f"cannot load the weights file {folder / TENSORS}: {error}") from None
    return model.eval()


class TorchBackend:
    """The backend for training. Its graphs share the parameters of `model`, so they follow it as it learns."""

    def __init__(self, model: DrlisModel, device: str) -> None:
        self.device = device
        self._graphs = build_graphs(model.to(device))

    def run(self, graph: str, *inputs: Array) -> Sequence[Array]:
        # cuDNN would round convolutions to TF32, and this backend must agree with ONNX Runtime.
        with torch.inference_mode(), torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            outputs: Sequence[Array] = self._graphs[graph](*(torch.as_tensor(x, device=self.device) for x in inputs))
        return outputs

    def to_numpy(self, array: torch.Tensor) -> NDArray[np.float32]:
        return array.cpu().numpy()
