"""Creates trackers by name. This is the one place that assembles them from their parts.

Most imports are inside the functions, so that a program loads only the tracker that it asks for.
"""

from __future__ import annotations

import logging
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from .core.devices import choose_device, cpu_clock
from .core.errors import DeviceError, InputError
from .core.tracker import DEFAULT_FRAME_RATE
from .trackers.drlis import weights as weights_folder

if TYPE_CHECKING:
    from .core.frame import Frame
    from .core.geometry import Box
    from .core.tracker import BoxTracker, Tracker
    from .identity.networks import IdentityNetworks
    from .trackers.drlis.engine import Backend
    from .trackers.drlis.loop import DrlisTracker
    from .trackers.light.patches import MotionTracker
    from .trackers.selector.switch import TrackerSwitch
    from .trackers.selector.tracker import BudgetedTracker

MODELS = weights_folder.MODELS
LIGHT = ("lk", "flow", "ivt", "haar")
SELECTOR = "selector"
TRACKERS = (*MODELS, *LIGHT, SELECTOR)
"""The trackers that the node can run."""
ABLATIONS = ("shift", "shift-update", "shift-is", "thresholds", "online-psi")
"""Variants of DRL-IS with one part removed or replaced, for offline comparison."""
PEERS = ("nano", "vit", "csrt")
"""OpenCV's trackers, for offline comparison."""
NAMES = TRACKERS + ABLATIONS + PEERS

CPU_BUDGET = 0.25
"""The selector's default budget, as a share of one core."""

log = logging.getLogger(__name__)


def create_tracker(
    name: str = MODELS[0],
    device: str = "auto",
    threads: int = 1,
    weights: str | Path | None = None,
    budget_ms: float | None = None,
    policy: str | Path | None = None,
    costs: str | Path | None = None,
    identity: bool = True,
) -> Tracker:
    """Returns the tracker called `name`, which is one of `NAMES`, or raises an `InputError` that says what is wrong.

    `device` is "auto", "cpu" or "cuda", and `threads` is the number of CPU threads that the networks may use.
    `weights` is a folder made by `drlis train`, to use in place of the weights in the package.
    `identity` adds the check that the box holds the target and no other.

    The other options are for the selector alone. `budget_ms` is the mean CPU time that it may spend on a frame,
    by default a quarter of the time between frames.
    `policy` is a file made by `drlis train --model selector`. `costs` is a file made by `drlis costs`, whose figures
    are then used in place of the clock.
    """
    box_tracker = create_box_tracker(name, device, threads, weights, budget_ms, policy, costs)
    tracker = add_identity(box_tracker, identity, threads, weights)
    if name != SELECTOR:
        return tracker
    from .identity.limited import LimitedTracker

    return LimitedTracker(tracker, cast("BudgetedTracker", box_tracker), CPU_BUDGET if budget_ms is None else None)


def add_identity(box_tracker: BoxTracker, identity: bool, threads: int, weights: str | Path | None) -> Tracker:
    """Makes a `Tracker` of a box tracker. With `identity` it gets the identity check, which runs on the same device."""
    if not identity:
        from .identity.unchecked import UncheckedTracker

        return UncheckedTracker(box_tracker)
    from .identity.tracker import IdentityTracker
    from .trackers.selector.switch import TrackerSwitch

    switch = box_tracker if isinstance(box_tracker, TrackerSwitch) else getattr(box_tracker, "switch", None)
    return IdentityTracker(box_tracker, open_identity_networks(box_tracker.device, threads, weights), switch)


def open_identity_networks(device: str, threads: int, weights: str | Path | None) -> IdentityNetworks:
    """Returns the detector and the embedding on "cpu" or "cuda". If CUDA fails, now or later, they use the CPU."""
    from .identity.networks import IdentityNetworks
    from .identity.onnx_backend import IdentityOnnxBackend
    from .identity.weights import identity_folder, read_background
    from .trackers.drlis.cpu_fallback import give_up_cuda

    folder = identity_folder(weights_folder.folder_of(weights) if weights else None)
    background, on_cpu = read_background(folder), partial(IdentityOnnxBackend, folder, threads)
    cpu_networks = IdentityNetworks(on_cpu(), background, on_cpu)
    if device == "cuda":
        from .identity.cuda_backend import IdentityCudaBackend
        from .identity.device_check import check_device

        try:
            networks = IdentityNetworks(IdentityCudaBackend(folder), background, on_cpu)
            check_device(networks, cpu_networks, *_test_frame())
            return networks
        except DeviceError as error:
            give_up_cuda("the identity check", error)
    return cpu_networks


def create_box_tracker(
    name: str = MODELS[0],
    device: str = "auto",
    threads: int = 1,
    weights: str | Path | None = None,
    budget_ms: float | None = None,
    policy: str | Path | None = None,
    costs: str | Path | None = None,
) -> BoxTracker:
    """Returns the part of `create_tracker`'s result that follows the box."""
    if name not in NAMES:
        raise InputError(f"unknown tracker {name!r}; choose from {', '.join(NAMES)}")
    if threads < 1:
        raise InputError(f"threads must be 1 or more, not {threads}")
    if name == SELECTOR:
        from .trackers.selector.policy import read_policy
        from .trackers.selector.tracker import BudgetedTracker

        policies = read_policy(policy)
        budget = 1e3 * CPU_BUDGET / DEFAULT_FRAME_RATE if budget_ms is None else budget_ms
        return BudgetedTracker(build_switch(load_models(device, threads, weights), threads, costs), policies, budget)
    if budget_ms is not None or policy or costs:
        raise InputError(f"a budget, a policy and costs are for the {SELECTOR}, and not for {name}")
    if name in PEERS:
        from .trackers.opencv_peers import OpenCvTracker

        return OpenCvTracker(name, threads, weights)
    if name in LIGHT:
        from .trackers.light.tracker import LightTracker

        return LightTracker(name)
    return open_drlis(name, choose_device(device), threads, weights)


def build_switch(
    models: Mapping[str, DrlisTracker], threads: int, costs_file: str | Path | None = None
) -> TrackerSwitch:
    """Returns the selector's switch between `models` and the light trackers, after timing each of them briefly.

    With a `costs_file`, nothing is timed, and only the trackers that the file names take part.
    """
    from .trackers.selector.cost_meter import CostMeter
    from .trackers.selector.costs import read_costs
    from .trackers.selector.switch import TrackerSwitch
    from .trackers.selector.tuning import TUNING

    clock, motion_trackers = cpu_clock(threads), create_motion_trackers()
    if costs_file:
        costs = read_costs(Path(costs_file).expanduser(), (*MODELS, *LIGHT))
        if not costs.keys() & models.keys():
            raise InputError(f"{costs_file} gives no cost for {' or '.join(models)}")
    else:
        costs = measure_costs(models, clock, TUNING.startup_frames)
    return TrackerSwitch(
        {name: model for name, model in models.items() if name in costs},
        {name: tracker for name, tracker in motion_trackers.items() if name in costs},
        CostMeter(clock, costs, fixed=bool(costs_file)),
    )


def measure_costs(
    models: Mapping[str, DrlisTracker], clock: Callable[[], float], frames: int, pause: float = 0.0
) -> dict[str, float]:
    """Returns the CPU milliseconds a frame of `models` and of the light trackers, timed on the generated scene.

    Each tracker has `frames` frames, and waits `pause` seconds before each.
    """
    from .sim.pillar_scene import PillarScene
    from .trackers.light.tracker import LightTracker, available_names
    from .trackers.selector.costs import median_cost

    scene = PillarScene()
    images = [scene.image(index) for index in range(frames + 1)]
    trackers: list[BoxTracker] = [*models.values(), *map(LightTracker, available_names())]
    return {tracker.name: median_cost(tracker, images, scene.box(0), clock, pause) for tracker in trackers}


def create_motion_trackers() -> dict[str, MotionTracker]:
    """Returns the light trackers that can run here, in the form that the selector uses."""
    from .trackers.light.tracker import MOTION_TRACKERS, available_names

    return {name: MOTION_TRACKERS[name]() for name in available_names()}


def load_models(device: str, threads: int, weights: str | Path | None) -> dict[str, DrlisTracker]:
    """Returns the DRL-IS models that the selector chooses from: the one in `weights`, or else both in the package.

    The first is the one that runs until there is a plan: the small model on the CPU, and the large one on a GPU.
    """
    device, weights = choose_device(device), _model_weights(weights)
    names = [weights_folder.model_in(weights_folder.folder_of(weights))] if weights else MODELS
    return {name: open_drlis(name, device, threads, weights) for name in names[:: -1 if device == "cuda" else 1]}


def open_drlis(name: str, device: str, threads: int, weights: str | Path | None) -> DrlisTracker:
    """Returns a DRL-IS model or ablation on "cpu" or "cuda". If CUDA fails, now or later, it uses the CPU."""
    from .trackers.drlis import policies
    from .trackers.drlis.backends.onnx_backend import OnnxBackend
    from .trackers.drlis.cpu_fallback import FailsafeTracker, give_up_cuda
    from .trackers.drlis.device_check import check_device
    from .trackers.drlis.engine import Engine
    from .trackers.drlis.loop import DrlisTracker
    from .trackers.drlis.online_finetuning import FinetuningEngine

    folder = weights_folder.folder_of(_model_weights(weights) or (name if name in MODELS else MODELS[0]))
    weights_folder.model_in(folder)
    engine = FinetuningEngine if name == "online-psi" else Engine
    policy = policies.ABLATIONS.get(name, policies.likeliest)
    on_cpu = partial(_open_cpu, name, threads, folder)
    if device == "cuda":
        try:
            backend = _open_cuda(name, folder)
            check_device(engine(backend), engine(OnnxBackend(folder, threads)), *_test_frame())
            return FailsafeTracker(name, engine(backend), policy, on_cpu)
        except DeviceError as error:
            give_up_cuda(name, error)
    return DrlisTracker(name, engine(on_cpu()), policy)


def _test_frame() -> tuple[Frame, Box]:
    """A generated frame and the box of a person in it, on which a GPU is compared with the CPU."""
    from .core.frame import Frame
    from .sim.pillar_scene import PillarScene

    scene = PillarScene()
    return Frame(scene.image(0)), scene.box(0)


def _model_weights(weights: str | Path | None) -> str | Path | None:
    """Returns `weights`, or None if that folder replaces only the identity networks."""
    from .identity.weights import holds_only_identity

    return None if weights and holds_only_identity(weights_folder.folder_of(weights)) else weights


def _open_cuda(name: str, folder: Path) -> Backend:
    from .trackers.drlis.backends.cuda_backend import CudaBackend
    from .trackers.drlis.backends.torch_backend import load_model

    log.info("%s runs on cuda, in torch", name)
    return CudaBackend(load_model(folder))


def _open_cpu(name: str, threads: int, folder: Path) -> Backend:
    from .trackers.drlis.backends.onnx_backend import OnnxBackend

    log.info("%s runs on the cpu, in ONNX Runtime with %d thread(s)", name, threads)
    return OnnxBackend(folder, threads)
