"""Trackers by name."""

from __future__ import annotations

import logging
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from .devices import choose_device
from .drlis import weights as weights_folder
from .errors import DeviceError, InputError

if TYPE_CHECKING:
    from .drlis.engine import Backend
    from .drlis.loop import DrlisTracker
    from .tracker import Tracker

MODELS = weights_folder.MODELS
LIGHT = ("lk", "flow", "ivt", "haar")
SELECTOR = "selector"
TRACKERS = (*MODELS, *LIGHT, SELECTOR)
"""What the node runs. The others are there to be compared with."""
ABLATIONS = ("shift", "shift-update", "shift-is", "thresholds", "online-psi")
PEERS = ("nano", "vit", "csrt")
NAMES = TRACKERS + ABLATIONS + PEERS

CPU_BUDGET = 0.25
"""The selector's share of one core."""
RATE = 30
"""The frames a second at which that share becomes a budget for each frame, where there is no camera."""

log = logging.getLogger(__name__)


def create_tracker(
    name: str = MODELS[0],
    device: str = "auto",
    threads: int = 1,
    weights: str | Path | None = None,
    budget_ms: float | None = None,
    policy: str | Path | None = None,
    costs: str | Path | None = None,
) -> Tracker:
    """`drlis train` makes `weights` and `policy`, and `drlis costs` makes `costs`. The last three need `selector`."""
    if name not in NAMES:
        raise InputError(f"unknown tracker {name!r}; choose from {', '.join(NAMES)}")
    if threads < 1:
        raise InputError(f"threads must be 1 or more, not {threads}")
    if name == SELECTOR:
        from .selector.assembly import assemble
        from .selector.policy import read_policy
        from .selector.tracker import BudgetedTracker

        ladders, budget = read_policy(policy), 1e3 * CPU_BUDGET / RATE if budget_ms is None else budget_ms
        return BudgetedTracker(assemble(open_models(device, threads, weights), threads, costs), ladders, budget)
    if budget_ms is not None or policy or costs:
        raise InputError(f"a budget, a policy and costs are for the {SELECTOR}, and not for {name}")
    if name in PEERS:
        from .peers import Peer

        return Peer(name, threads, weights)
    if name in LIGHT:
        from .light.tracker import LightTracker

        return LightTracker(name)
    return open_drlis(name, choose_device(device), threads, weights)


def open_models(device: str, threads: int, weights: str | Path | None) -> dict[str, DrlisTracker]:
    """Those that the selector chooses from: the user's own, or else both. The first runs where there is no plan."""
    device = choose_device(device)
    names = [weights_folder.model_in(weights_folder.folder_of(weights))] if weights else MODELS
    return {name: open_drlis(name, device, threads, weights) for name in names[:: -1 if device == "cuda" else 1]}


def open_drlis(name: str, device: str, threads: int, weights: str | Path | None) -> DrlisTracker:
    from .drlis import policies
    from .drlis.engine import Engine
    from .drlis.failsafe import FailsafeTracker, give_up_cuda
    from .drlis.loop import DrlisTracker
    from .drlis.tuning import TuningEngine

    folder = weights_folder.folder_of(weights or (name if name in MODELS else MODELS[0]))
    weights_folder.model_in(folder)
    engine, policy = TuningEngine if name == "online-psi" else Engine, policies.ABLATIONS.get(name, policies.likeliest)
    on_cpu = partial(_open_cpu, name, threads, folder)
    if device == "cuda":
        try:
            return FailsafeTracker(name, engine(_open_cuda(name, folder)), policy, on_cpu)
        except DeviceError as error:
            give_up_cuda(name, error)
    return DrlisTracker(name, engine(on_cpu()), policy)


def _open_cuda(name: str, folder: Path) -> Backend:
    from .drlis.cuda_backend import CudaBackend
    from .drlis.torch_backend import load_model

    log.info("%s runs on cuda, in torch", name)
    return CudaBackend(load_model(folder))


def _open_cpu(name: str, threads: int, folder: Path) -> Backend:
    from .drlis.onnx_backend import OnnxBackend

    log.info("%s runs on the cpu, in ONNX Runtime with %d thread(s)", name, threads)
    return OnnxBackend(folder, threads)
