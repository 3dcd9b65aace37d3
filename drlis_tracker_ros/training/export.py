"""Stage 3: the weights folder, with the torch weights for CUDA and the ONNX graphs for a CPU."""

from __future__ import annotations

import copy
import inspect
import io
import json
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from safetensors.torch import save

from ..drlis import weights
from ..drlis.actor_critic import Model
from ..drlis.engine import BLANK
from ..drlis.graphs import graphs
from ..drlis.shapes import STATE, Cues
from ..drlis.tuning import UNTUNED
from ..drlis.window import PIXELS
from ..files import replacing
from ..sources.clips import Clip
from .int8 import calibration_windows, quantise

OPSET = 17
FREE_AXES = {
    "candidates": {0: "count"},
    "state": {0: "count"},
    "pixels": {1: "pixels", 2: "pixels"},
    "maps": {1: "cells", 2: "cells"},
    "keys": {1: "cells", 2: "cells"},
}


def export(model: Model, folder: Path, recipe: Mapping[str, object], clips: Sequence[Clip]) -> None:
    """`clips` calibrate a trunk that runs in integers."""
    model = copy.deepcopy(model).cpu().eval().requires_grad_(False)
    files = {f"{name}.onnx": data for name, data in _onnx_graphs(model, clips).items()}
    files[weights.TENSORS] = save({name: value.contiguous() for name, value in model.state_dict().items()})
    files[weights.MANIFEST] = (
        json.dumps({"format": weights.FORMAT, "model": model.predictor.name, **recipe}, indent=2) + "\n"
    ).encode()
    for name, data in files.items():
        with replacing(folder / name) as draft:
            draft.write_bytes(data)


def _onnx_graphs(model: Model, clips: Sequence[Clip]) -> dict[str, bytes]:
    modules = graphs(model)
    blank = [torch.tensor(array) for array in BLANK]
    look = (torch.zeros(1, PIXELS, PIXELS, 3, dtype=torch.uint8), torch.ones(1, 2), blank[0], blank[3])
    maps, keys, _ = modules["look"](*look)
    examples = {
        "look": look,
        "judge": (maps, torch.ones(2, 4 + len(Cues._fields)), blank[0]),
        "value": (torch.ones(2, STATE),),
        "tune": (torch.ones(2, STATE), torch.tensor(UNTUNED)),
        "learn": (maps, keys, torch.ones(1, 4), torch.ones(3), *blank, *(tensor.clone() for tensor in blank[1:3])),
    }
    exported = {}
    for name, module in modules.items():
        inputs, stream = list(inspect.signature(module.forward).parameters), io.BytesIO()
        with warnings.catch_warnings():
            # The tracing exporter is deprecated, but its files open in the old runtimes that robots have.
            warnings.simplefilter("ignore")
            torch.onnx.export(
                module.eval(),
                examples[name],
                stream,  # type: ignore[arg-type]
                input_names=inputs,
                dynamic_axes={key: FREE_AXES[key] for key in inputs if key in FREE_AXES},
                opset_version=OPSET,
                dynamo=False,
            )
        exported[name] = stream.getvalue()
        if name == "look" and model.predictor.trunk.int8:
            others = [tensor.numpy() for tensor in look[1:]]
            feeds = (dict(zip(inputs, [window[None], *others], strict=True)) for window in calibration_windows(clips))
            exported[name] = quantise(exported[name], feeds)
    return exported
