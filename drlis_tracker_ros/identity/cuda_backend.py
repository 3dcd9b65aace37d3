"""Runs the identity networks on a GPU."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from ..core.errors import InputError
from ..trackers.drlis.backends.cuda_backend import CudaGraphs, Work, fold, on_device, record
from .nets import DetectorNet, EmbeddingNet
from .weights import TENSORS


class IdentityCudaBackend(CudaGraphs):
    """A `Backend` whose graphs are `detector` and `embedding`. They are so small that half precision gains nothing."""

    def __init__(self, folder: Path, device: str = "cuda", recorder: Callable[[Work], Work] = record) -> None:
        nets = nn.ModuleDict({"detector": DetectorNet(), "embedding": EmbeddingNet()}).eval()
        try:
            nets.load_state_dict(load_file(folder / TENSORS))
        except (OSError, SafetensorError, RuntimeError) as error:
            raise InputError(f"cannot load the weights file {folder / TENSORS}: {error}") from None
        with on_device():
            fold(nets)
            nets.to(device)
        super().__init__({name: _as_graph(net) for name, net in nets.items()}, device, recorder)


def _as_graph(net: nn.Module) -> Callable[[Tensor], list[Tensor]]:
    return lambda pixels: [net(pixels)]
