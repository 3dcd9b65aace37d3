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


class OnnxBackend:
    device = "cpu"

    def __init__(self, folder: Path, threads: int) -> None:
        # Only the trunk is large enough to gain from threads.
        self._sessions = {name: _open(folder / f"{name}.onnx", threads if name == "look" else 1) for name in GRAPHS}
        self._names = {
            name: ([i.name for i in session.get_inputs()], [o.name for o in session.get_outputs()])
            for name, session in self._sessions.items()
        }

    def run(self, graph: str, *inputs: Array) -> Sequence[Array]:
        input_names, output_names = self._names[graph]
        outputs: list[Array] = self._sessions[graph].run(output_names, dict(zip(input_names, inputs, strict=True)))
        return outputs

    def to_numpy(self, array: NDArray[np.float32]) -> NDArray[np.float32]:
        return array


def _open(path: Path, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    try:
        return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise InputError(f"cannot load the weights file {path}: {error}") from None
