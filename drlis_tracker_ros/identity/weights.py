"""The folder that holds the identity networks. It is called `identity`, and lies inside a weights folder."""

from __future__ import annotations

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..core.errors import InputError
from ..trackers.drlis.weights import MANIFEST as MODEL_MANIFEST
from ..trackers.drlis.weights import SHIPPED
from .shapes import EMBEDDING_LENGTH

FORMAT = 1
FOLDER = "identity"
MANIFEST = "identity.json"
NETWORKS = ("detector", "embedding")
TENSORS = "identity.safetensors"
"""Both networks, for CUDA. A CPU reads `detector.onnx` and `embedding.onnx`."""
BACKGROUND = "background.npy"
"""Embeddings (2, N, length) of people and of other objects from the training data, which are never the target."""


def identity_folder(weights: Path | None) -> Path:
    """Returns the identity networks of a weights folder if it has any, and otherwise those in the package."""
    folder = weights / FOLDER if weights and (weights / FOLDER).is_dir() else SHIPPED / FOLDER
    try:
        version = json.loads((folder / MANIFEST).read_bytes())["format"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder} is not from `drlis train --model identity`: bad {MANIFEST} ({error})") from None
    if version != FORMAT:
        raise InputError(
            f"{folder} has identity format {version}, and this release reads {FORMAT}: upgrade the package"
        )
    return folder


def holds_only_identity(weights: Path) -> bool:
    """Whether a weights folder is from `drlis train --model identity`, and has no model of DRL-IS."""
    return (weights / FOLDER).is_dir() and not (weights / MODEL_MANIFEST).exists()


def read_background(folder: Path) -> NDArray[np.float32]:
    try:
        background = np.load(folder / BACKGROUND, allow_pickle=False)
        return np.asarray(background, np.float32).reshape(2, -1, EMBEDDING_LENGTH)
    except (OSError, ValueError, EOFError) as error:
        raise InputError(f"cannot load the weights file {folder / BACKGROUND}: {error}") from None
