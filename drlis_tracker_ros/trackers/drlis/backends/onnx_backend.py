"""The backend for a CPU, which runs the exported graphs in ONNX Runtime and needs no torch."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from ....core.errors import InputError
from ..engine import Array
from ..search_region import CELLS, SMALL_CELLS, STRIDE
from ..weights import GRAPHS

REGION_GRAPHS = ("extract_features", "score_candidates", "update_appearance")
"""The graphs that read a search region. Each is opened once for each size, since fixed shapes run faster."""


class OnnxGraph:
    """One ONNX file, opened with some of its free `dimensions` fixed. An `arena` keeps its memory between runs."""

    def __init__(self, path: Path, threads: int, dimensions: Mapping[str, int], arena: bool = True) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.enable_cpu_mem_arena = arena
        options.log_severity_level = 3
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        for name, length in dimensions.items():
            options.add_free_dimension_override_by_name(name, length)
        try:
            self._session = onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no narrower base class.
            raise InputError(f"cannot load the weights file {path}: {error}") from None
        inputs = self._session.get_inputs()
        self.input_names = tuple(node.name for node in inputs)
        self.input_shapes = [node.shape for node in inputs]
        self._output_names = [node.name for node in self._session.get_outputs()]

    def run(self, inputs: Sequence[Array]) -> Sequence[Array]:
        outputs: list[Array] = self._session.run(self._output_names, dict(zip(self.input_names, inputs, strict=True)))
        return outputs


class OnnxBackend:
    """Runs the graphs of a weights folder. A call goes to the session that was opened for its first input's size."""

    device = "cpu"

    def __init__(self, folder: Path, threads: int) -> None:
        self._sessions: dict[tuple[str, int], OnnxGraph] = {}
        for name, cells in [*((name, CELLS) for name in GRAPHS), *((name, SMALL_CELLS) for name in REGION_GRAPHS)]:
            path = folder / GRAPHS[name].file
            graph = OnnxGraph(
                path,
                threads if name == "extract_features" else 1,  # Only the backbone is large enough to gain from threads.
                {"cells": cells, "pixels": STRIDE * cells},
                arena=cells == SMALL_CELLS,  # The rarer full size is not worth an arena's megabytes.
            )
            if graph.input_names != GRAPHS[name].inputs:
                inputs = ", ".join(graph.input_names)
                raise InputError(f"the weights file {path} holds another graph, with the inputs {inputs}")
            key = name, graph.input_shapes[0][1]
            if key in self._sessions:
                raise InputError(
                    f"the weights file {path} takes only one size of search region: export it again with `drlis train`"
                )
            self._sessions[key] = graph

    def run(self, graph: str, *inputs: Array) -> Sequence[Array]:
        return self._sessions[graph, inputs[0].shape[1]].run(inputs)

    def to_numpy(self, array: NDArray[np.float32]) -> NDArray[np.float32]:
        return array
