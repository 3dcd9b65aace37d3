"""The folder that holds one trained model."""

from __future__ import annotations

import json
from pathlib import Path

from ..errors import InputError

FORMAT = 1
MODELS = ("drlis", "drlis-large")
MANIFEST = "model.json"
TENSORS = "model.safetensors"
GRAPHS = {
    "look": ("pixels", 4),
    "judge": ("maps", 3),
    "value": ("state", 1),
    "learn": ("maps", 10),
    "tune": ("state", 2),
}
"""Each with its first input, and how many it has."""
SHIPPED = Path(__file__).parents[1] / "weights"


def folder_of(weights: str | Path) -> Path:
    """A model's name stands for the weights that the package ships."""
    return SHIPPED / weights if weights in MODELS else Path(weights).expanduser()


def model_in(folder: Path) -> str:
    """Which of MODELS the folder holds."""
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
