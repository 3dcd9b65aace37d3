"""The folder that holds one trained model."""

from __future__ import annotations

import json
from pathlib import Path

from ..errors import InputError

FORMAT = 1
MANIFEST = "model.json"
TENSORS = "model.safetensors"
GRAPHS = ("look", "judge", "value", "learn")
SHIPPED = Path(__file__).parents[1] / "weights"


def check(folder: Path) -> None:
    try:
        version = json.loads((folder / MANIFEST).read_bytes())["format"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder} is not a weights folder from `drlis train`: bad {MANIFEST} ({error})") from None
    if version != FORMAT:
        raise InputError(f"{folder} has weights format {version}, and this release reads {FORMAT}: upgrade the package")
