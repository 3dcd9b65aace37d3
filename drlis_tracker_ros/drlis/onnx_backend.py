"""The graphs on a CPU, in ONNX Runtime."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from ..errors import InputError
from .engine import Array
from .weights import GRAPHS
from .window import CELLS, CLOSE_CELLS, STRIDE

WINDOWED = ("look", "judge", "learn")
"""These are opened once for each size of window, so that their shapes are folded away."""


class Session:
    def __init__(self, path: Path, threads: int, cells: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.enable_cpu_mem_arena = cells == CLOSE_CELLS  # the rarer size is not worth its megabytes
        options.log_severity_level = 3
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.add_free_dimension_override_by_name("cells", cells)
        options.add_free_dimension_override_by_name("pixels", STRIDE * cells)
        try:
            self._session = onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise InputError(f"cannot load the weights file {path}: {error}") from None
        inputs = self._session.get_inputs()
        self._inputs, self._outputs = [i.name for i in inputs], [o.name for o in self._session.get_outputs()]
        if len(inputs) != GRAPHS[path.stem][1] or self._inputs[0] != GRAPHS[path.stem][0]:
            raise InputError(f"the weights file {path} holds another graph, with the inputs {', '.join(self._inputs)}")
        self.side: int = inputs[0].shape[1]

    def run(self, inputs: Sequence[Array]) -> Sequence[Array]:
        outputs: list[Array] = self._session.run(self._outputs, dict(zip(self._inputs, inputs, strict=True)))
        return outputs


class OnnxBackend:
    device = "cpu"

    def __init__(self, folder: Path, threads: int) -> None:
        self._sessions: dict[tuple[str, int], Session] = {}
        for name, cells in [*((name, CELLS) for name in GRAPHS), *((name, CLOSE_CELLS) for name in WINDOWED)]:
            # Only the trunk is large enough to gain from threads.
            session = Session(folder / f"{name}.onnx", threads if name == "look" else 1, cells)
            self._sessions[name, session.side] = session
        self.any_window = ("judge", CLOSE_CELLS) in self._sessions

    def run(self, graph: str, *inputs: Array) -> Sequence[Array]:
        return self._sessions[graph, inputs[0].shape[1]].run(inputs)

    def to_numpy(self, array: NDArray[np.float32]) -> NDArray[np.float32]:
        return array
