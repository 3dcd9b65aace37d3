"""Trackers by name."""

from __future__ import annotations

import logging
from pathlib import Path
from typing import TYPE_CHECKING

from .devices import choose_device
from .drlis import weights as weights_folder
from .errors import InputError

if TYPE_CHECKING:
    from .drlis.engine import Backend
    from .tracker import Tracker

TRACKERS = weights_folder.MODELS
"""What the node runs. The others are there to be compared with."""
ABLATIONS = ("shift", "shift-update", "shift-is", "thresholds", "online-psi")
PEERS = ("nano", "vit", "csrt")
NAMES = TRACKERS + ABLATIONS + PEERS

log = logging.getLogger(__name__)


def create_tracker(
    name: str = TRACKERS[0], device: str = "auto", threads: int = 1, weights: str | Path | None = None
) -> Tracker:
    """`weights` is a folder that `drlis train` made; by default, the one in the package."""
    if name not in NAMES:
        raise InputError(f"unknown tracker {name!r}; choose from {', '.join(NAMES)}")
    if threads < 1:
        raise InputError(f"threads must be 1 or more, not {threads}")
    if name in PEERS:
        from .peers import Peer

        return Peer(name, threads, weights)
    from .drlis import policies
    from .drlis.engine import Engine
    from .drlis.loop import DrlisTracker
    from .drlis.tuning import TuningEngine

    folder = weights_folder.folder_of(weights or (name if name in TRACKERS else TRACKERS[0]))
    engine = (TuningEngine if name == "online-psi" else Engine)(_open_backend(name, device, threads, folder))
    return DrlisTracker(name, engine, policies.ABLATIONS.get(name, policies.likeliest))


def _open_backend(name: str, device: str, threads: int, folder: Path) -> Backend:
    weights_folder.model_in(folder)
    if choose_device(device) == "cuda":
        from .drlis.torch_backend import TorchBackend, load_model

        log.info("%s runs on cuda, in torch", name)
        return TorchBackend(load_model(folder), "cuda")
    from .drlis.onnx_backend import OnnxBackend

    log.info("%s runs on the cpu, in ONNX Runtime with %d thread(s)", name, threads)
    return OnnxBackend(folder, threads)
