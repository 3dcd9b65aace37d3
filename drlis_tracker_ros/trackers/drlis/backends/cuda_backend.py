"""The backend for a GPU. The backbone runs in half precision, and each graph is recorded once and replayed."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ....core.errors import DeviceError
from ..engine import Array
from ..nets.actor_critic import DrlisModel
from ..nets.backbones import ConvNorm
from ..nets.graphs import build_graphs

WARM_UP_RUNS = 3
"""The runs before a recording, in which CUDA allocates its memory and chooses its kernels."""

log = logging.getLogger(__name__)

Work = Callable[[], Sequence[Tensor]]


def record(work: Work) -> Work:
    """Records `work` as a CUDA graph, and returns a function that replays it on the same input and output tensors.

    If it cannot be recorded, `work` itself is returned.
    """
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(WARM_UP_RUNS):
            work()
    torch.cuda.current_stream().wait_stream(stream)
    try:
        with torch.cuda.graph(graph):
            outputs = work()
    except RuntimeError as error:
        log.warning("running without a CUDA graph, which is slower: %s", error)
        return work

    def replay() -> Sequence[Tensor]:
        graph.replay()
        return outputs

    return replay


class HalfPrecision(nn.Module):
    """Runs a backbone in half precision, and returns its maps in single precision."""

    def __init__(self, backbone: nn.Module) -> None:
        super().__init__()
        self.backbone = backbone.half()

    def forward(self, pixels: Tensor) -> list[Tensor]:
        return [maps.float() for maps in self.backbone(pixels)]


def fold(module: nn.Module) -> None:
    """Merges each batch norm in `module` into its convolution, in place. The module can no longer be trained."""
    for name, child in module.named_children():
        if isinstance(child, ConvNorm):
            fused = nn.utils.fuse_conv_bn_eval(child.conv, child.bn)
            setattr(module, name, nn.Sequential(fused, nn.ReLU(inplace=True)) if child.relu else fused)
        else:
            fold(child)


@contextmanager
def on_device() -> Iterator[None]:
    """Runs a block without gradients, and turns torch's errors into `DeviceError`."""
    try:
        with torch.inference_mode():
            yield
    except RuntimeError as error:  # Running out of memory is a RuntimeError too.
        raise DeviceError(str(error).partition("\n")[0]) from error


class CudaGraphs:
    """A `Backend` that runs each of `graphs` as a CUDA graph, recorded once for each set of input shapes."""

    def __init__(
        self, graphs: Mapping[str, Callable[..., Sequence[Tensor]]], device: str, recorder: Callable[[Work], Work]
    ) -> None:
        self._graphs, self.device, self._record = graphs, device, recorder
        self._replays: dict[tuple[object, ...], tuple[list[Tensor], Work]] = {}

    def run(self, graph: str, *inputs: Array) -> Sequence[Array]:
        tensors = [torch.as_tensor(array) for array in inputs]
        key = graph, *(tuple(tensor.shape) for tensor in tensors)
        with on_device():
            if key not in self._replays:
                static_inputs = [tensor.to(self.device, copy=True) for tensor in tensors]
                self._replays[key] = static_inputs, self._record(lambda: self._graphs[graph](*static_inputs))
            buffers, replay = self._replays[key]
            for buffer, tensor in zip(buffers, tensors, strict=True):
                buffer.copy_(tensor, non_blocking=True)
            return [output.clone() for output in replay()]  # A restart keeps several regions' maps at once.

    def to_numpy(self, array: Tensor) -> NDArray[np.float32]:
        with on_device():
            copy = array.to("cpu", non_blocking=True)
            if array.is_cuda:
                arrived = torch.cuda.Event(blocking=True)  # Any other kind of wait keeps a CPU core busy.
                arrived.record()
                arrived.synchronize()
            return copy.numpy().copy()


class CudaBackend(CudaGraphs):
    """Runs DRL-IS. It changes `model` in place, which can then no longer be trained or saved."""

    def __init__(self, model: DrlisModel, device: str = "cuda", recorder: Callable[[Work], Work] = record) -> None:
        with on_device():
            fold(model)
            model.predictor.add_module("backbone", HalfPrecision(model.predictor.backbone))
            super().__init__(build_graphs(model.to(device)), device, recorder)
