"""The weights folder, which holds one trained model, and the names that its files use.

The names of the files, of the ONNX inputs and of the tensors belong to the stored format, and some differ from the
names in the code. This module is the one place that maps between the two.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar

from ...core.errors import InputError

FORMAT = 1
MODELS = ("drlis", "drlis-large")
MANIFEST = "model.json"
TENSORS = "model.safetensors"
SHIPPED = Path(__file__).parents[2] / "weights"

T = TypeVar("T")


class StoredGraph(NamedTuple):
    """The ONNX file of one graph of nets/graphs.py, and the names that it gives to the graph's inputs, in order."""

    file: str
    inputs: tuple[str, ...]


GRAPHS = {
    "extract_features": StoredGraph("look.onnx", ("pixels", "size", "targets", "weights")),
    "score_candidates": StoredGraph("judge.onnx", ("maps", "candidates", "targets")),
    "stop_value": StoredGraph("value.onnx", ("state",)),
    "update_appearance": StoredGraph(
        "learn.onnx",
        ("maps", "keys", "box", "rates", "targets", "matrix", "side", "weights", "first_matrix", "first_side"),
    ),
    "finetune_shift": StoredGraph("tune.onnx", ("state", "change")),
}
_BACKBONE_IN_CODE, _BACKBONE_STORED = "predictor.backbone.", "predictor.trunk."


def to_stored_names(tensors: Mapping[str, T]) -> dict[str, T]:
    """Renames the keys of a state dict to those that weights files and checkpoints use."""
    return {key.replace(_BACKBONE_IN_CODE, _BACKBONE_STORED): value for key, value in tensors.items()}


def from_stored_names(tensors: Mapping[str, T]) -> dict[str, T]:
    """Renames the keys of a weights file or a checkpoint to those that the torch modules use."""
    return {key.replace(_BACKBONE_STORED, _BACKBONE_IN_CODE): value for key, value in tensors.items()}


def folder_of(weights: str | Path) -> Path:
    """The folder that `weights` names: a path, or the name of a model that the package ships."""
    return SHIPPED / weights if weights in MODELS else Path(weights).expanduser()


def model_in(folder: Path) -> str:
    """Checks the folder's manifest, and returns which of `MODELS` the folder holds."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        version, model = manifest["format"], manifest.get("model")
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder} is not a weights folder from `drlis train`: bad {MANIFEST} ({error})") from None
    if version != FORMAT:
        raise InputError(f"{folder} has weights format {version}, and this release reads {FORMAT}: upgrade the package")
    if model not in MODELS:
        raise InputError(f"{folder / MANIFEST} names the model {model!r}; this release knows {', '.join(MODELS)}")
    return str(model)
