"""The graphs as fast as a GPU runs them: the trunk in half precision, and each graph recorded once and replayed."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ..errors import DeviceError
from .actor_critic import Model
from .engine import Array
from .graphs import graphs
from .trunks import ConvNorm

WARM_UP = 3

log = logging.getLogger(__name__)

Work = Callable[[], Sequence[Tensor]]


def record(work: Work) -> Work:
    """The same work as one CUDA graph, which reads and writes the same tensors each time."""
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(WARM_UP):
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


class Half(nn.Module):
    def __init__(self, trunk: nn.Module) -> None:
        super().__init__()
        self.trunk = trunk.half()

    def forward(self, pixels: Tensor) -> list[Tensor]:
        return [maps.float() for maps in self.trunk(pixels)]


def fold(module: nn.Module) -> None:
    """Each batch norm goes into its convolution for good."""
    for name, child in module.named_children():
        if isinstance(child, ConvNorm):
            fused = nn.utils.fuse_conv_bn_eval(child.conv, child.bn)
            setattr(module, name, nn.Sequential(fused, nn.ReLU(inplace=True)) if child.relu else fused)
        else:
            fold(child)


@contextmanager
def _on_device() -> Iterator[None]:
    try:
        with torch.inference_mode():
            yield
    except RuntimeError as error:  # running out of memory is one too
        raise DeviceError(str(error).partition("\n")[0]) from error


class CudaBackend:
    """It takes over `model`, which can no longer be trained."""

    any_window = True

    def __init__(self, model: Model, device: str = "cuda", recorder: Callable[[Work], Work] = record) -> None:
        self.device, self._record = device, recorder
        self._replays: dict[tuple[object, ...], tuple[list[Tensor], Work]] = {}
        with _on_device():
            fold(model)
            model.predictor.add_module("trunk", Half(model.predictor.trunk))
            self._graphs = graphs(model.to(device))

    def run(self, graph: str, *inputs: Array) -> Sequence[Array]:
        given, key = list(map(torch.as_tensor, inputs)), (graph, *(tuple(one.shape) for one in inputs))
        with _on_device():
            if key not in self._replays:
                fixed = [one.to(self.device, copy=True) for one in given]
                self._replays[key] = fixed, self._record(lambda: self._graphs[graph](*fixed))
            places, replay = self._replays[key]
            for place, one in zip(places, given, strict=True):
                place.copy_(one, non_blocking=True)
            return [output.clone() for output in replay()]  # a restart keeps several windows' maps

    def to_numpy(self, array: Tensor) -> NDArray[np.float32]:
        with _on_device():
            copy = array.to("cpu", non_blocking=True)
            if array.is_cuda:
                arrived = torch.cuda.Event(blocking=True)  # any other wait spins a core
                arrived.record()
                arrived.synchronize()
            return copy.numpy().copy()
