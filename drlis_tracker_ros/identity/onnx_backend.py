"""Runs the identity networks on a CPU, in ONNX Runtime."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..core.errors import InputError
from ..trackers.drlis.backends.onnx_backend import OnnxGraph
from ..trackers.drlis.engine import Array
from .weights import NETWORKS


class IdentityOnnxBackend:
    """A `Backend` whose graphs are `detector` and `embedding`."""

    device = "cpu"

    def __init__(self, folder: Path, threads: int) -> None:
        self._graphs = {name: OnnxGraph(folder / f"{name}.onnx", threads, {}) for name in NETWORKS}
        for name, graph in self._graphs.items():
            if graph.input_names != ("pixels",):
                raise InputError(f"the weights file {folder / name}.onnx holds another graph")

    def run(self, graph: str, *inputs: Array) -> Sequence[Array]:
        return self._graphs[graph].run(inputs)

    def to_numpy(self, array: NDArray[np.float32]) -> NDArray[np.float32]:
        return array
