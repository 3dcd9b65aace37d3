"""Writes the trained detector and embedding as the `identity` folder of a weights folder."""

from __future__ import annotations

import io
import json
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save
from torch import Tensor, nn

from ...core.files import replacing
from ...core.frame import Frame
from ...identity import weights
from ...identity.nets import DetectorNet, EmbeddingNet
from ...identity.shapes import CROP_SIZE
from ..drlis.export import OPSET
from .embedding_samples import EmbeddingSamples, Subject

BACKGROUND_SAMPLES = 512
"""This many people, and as many other objects, are embedded as examples of what is not the target."""


def export_identity(
    detector: DetectorNet,
    embedding: EmbeddingNet,
    samples: EmbeddingSamples,
    folder: Path,
    recipe: Mapping[str, object],
) -> None:
    nets = nn.ModuleDict({"detector": detector, "embedding": embedding}).cpu().eval().requires_grad_(False)
    # The large tensors are stored in half precision. The ONNX files get the same rounded values, so that both agree.
    tensors = {name: value.half() if value.ndim > 1 else value for name, value in nets.state_dict().items()}
    nets.load_state_dict(tensors)
    background = io.BytesIO()
    np.save(background, np.stack([_embed(embedding, subjects) for subjects in (samples.people, samples.objects)]))
    files = {
        "detector.onnx": _to_onnx(detector, (96, 64), {1: "rows", 2: "columns"}),
        "embedding.onnx": _to_onnx(embedding, CROP_SIZE, {}),
        weights.TENSORS: save({name: value.contiguous() for name, value in tensors.items()}),
        weights.BACKGROUND: background.getvalue(),
        weights.MANIFEST: (json.dumps({"format": weights.FORMAT, **recipe}, indent=2) + "\n").encode(),
    }
    for name, data in files.items():
        with replacing(folder / name) as draft:
            draft.write_bytes(data)


def _embed(net: EmbeddingNet, subjects: Sequence[Subject]) -> np.ndarray:
    rng = np.random.default_rng(0)
    chosen = (subjects[index] for index in np.resize(rng.permutation(len(subjects)), BACKGROUND_SAMPLES).tolist())
    views = (subject[int(rng.integers(len(subject)))] for subject in chosen)
    crops = torch.from_numpy(np.stack([Frame(view.image).crop(view.box, CROP_SIZE) for view in views]))
    embeddings: Tensor = torch.cat([net(batch) for batch in crops.split(64)])
    return embeddings.half().numpy()


def _to_onnx(net: nn.Module, size: tuple[int, int], free_axes: dict[int, str]) -> bytes:
    stream = io.BytesIO()
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but its files open in the old runtimes that robots have.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            net,
            (torch.zeros(1, size[1], size[0], 3, dtype=torch.uint8),),
            stream,  # type: ignore[arg-type]
            input_names=["pixels"],
            dynamic_axes={"pixels": free_axes},
            opset_version=OPSET,
            dynamo=False,
        )
    return stream.getvalue()
