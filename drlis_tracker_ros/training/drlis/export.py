"""Stage 3 of training: writes the weights folder, with the torch tensors for CUDA and the ONNX graphs for a CPU."""

from __future__ import annotations

import copy
import io
import json
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from safetensors.torch import save
from torch import Tensor

from ...core.files import replacing
from ...datasets.clips import Clip
from ...trackers.drlis import weights
from ...trackers.drlis.engine import EMPTY_APPEARANCE
from ...trackers.drlis.nets.actor_critic import DrlisModel
from ...trackers.drlis.nets.graphs import ModelGraph, build_graphs
from ...trackers.drlis.online_finetuning import NO_WEIGHT_CHANGE
from ...trackers.drlis.search_region import PIXELS
from ...trackers.drlis.shapes import STATE, CandidateContext
from .int8 import calibration_regions, quantise_backbone

OPSET = 17
FREE_AXES = {
    "candidates": {0: "count"},
    "state": {0: "count"},
    "pixels": {1: "pixels", 2: "pixels"},
    "maps": {1: "cells", 2: "cells"},
    "keys": {1: "cells", 2: "cells"},
}
"""The axes whose length may vary, by the ONNX name of their input."""


def export(model: DrlisModel, folder: Path, recipe: Mapping[str, object], clips: Sequence[Clip]) -> None:
    """Writes `model` to `folder`, with `recipe` in its manifest. `clips` calibrate a backbone that runs in integers."""
    model = copy.deepcopy(model).cpu().eval().requires_grad_(False)
    files = _onnx_files(model, clips)
    tensors = {name: value.contiguous() for name, value in model.state_dict().items()}
    files[weights.TENSORS] = save(weights.to_stored_names(tensors))
    manifest = {"format": weights.FORMAT, "model": model.predictor.name, **recipe}
    files[weights.MANIFEST] = (json.dumps(manifest, indent=2) + "\n").encode()
    for name, data in files.items():
        with replacing(folder / name) as draft:
            draft.write_bytes(data)


def _onnx_files(model: DrlisModel, clips: Sequence[Clip]) -> dict[str, bytes]:
    """The contents of each ONNX file, by its name."""
    graphs = build_graphs(model)
    examples = _example_inputs(graphs["extract_features"])
    files = {}
    for name, graph in graphs.items():
        file, input_names = weights.GRAPHS[name]
        files[file] = _to_onnx(graph, examples[name], input_names)
        if name == "extract_features" and model.predictor.backbone.int8:
            other_inputs = [tensor.numpy() for tensor in examples[name][1:]]
            calibration = (
                dict(zip(input_names, [pixels[None], *other_inputs], strict=True))
                for pixels in calibration_regions(clips)
            )
            files[file] = quantise_backbone(files[file], calibration)
    return files


def _example_inputs(extract_features: ModelGraph) -> dict[str, tuple[Tensor, ...]]:
    """Inputs of the right shapes for tracing each graph. The tracer needs a separate tensor for each input."""
    templates, matrix, right_side, filter_weights = (torch.tensor(array) for array in EMPTY_APPEARANCE)
    region = (torch.zeros(1, PIXELS, PIXELS, 3, dtype=torch.uint8), torch.ones(1, 2), templates, filter_weights)
    maps, keys, _ = extract_features(*region)
    appearances = (templates, matrix, right_side, filter_weights, matrix.clone(), right_side.clone())
    return {
        "extract_features": region,
        "score_candidates": (maps, torch.ones(2, 4 + len(CandidateContext._fields)), templates),
        "stop_value": (torch.ones(2, STATE),),
        "update_appearance": (maps, keys, torch.ones(1, 4), torch.ones(3), *appearances),
        "finetune_shift": (torch.ones(2, STATE), torch.tensor(NO_WEIGHT_CHANGE)),
    }


def _to_onnx(graph: ModelGraph, example: tuple[Tensor, ...], input_names: Sequence[str]) -> bytes:
    stream = io.BytesIO()
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but its files open in the old runtimes that robots have.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            graph.eval(),
            example,
            stream,  # type: ignore[arg-type]
            input_names=list(input_names),
            dynamic_axes={name: FREE_AXES[name] for name in input_names if name in FREE_AXES},
            opset_version=OPSET,
            dynamo=False,
        )
    return stream.getvalue()
