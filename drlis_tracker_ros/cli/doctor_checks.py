"""The checks of `drlis doctor`. Each runs in a process of its own, because a faulty library may abort its process."""

from __future__ import annotations

import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import NamedTuple

from ..core.devices import INSTALL, NVIDIA_FILES
from ..core.errors import InputError

TIMEOUT_SECONDS = 120
TRACKED_FRAMES = 20
MIN_SHARED_MEMORY_BYTES = 200 * 2**20
APT_INSTALL_ROS = "sudo apt install ros-$ROS_DISTRO-"


class Check(NamedTuple):
    """One part of the installation that the doctor checks."""

    run: Callable[[], str]
    """Returns a line that describes the success, or raises an error that describes the failure."""
    remedy: str
    """What the user can do about a failure."""
    required: bool = False
    """Whether a failure means that the installation is broken, and not only that an optional feature is missing."""


def _track(name: str, device: str) -> str:
    """Tracks through the start of the generated scene, checks the last box, and gives the median time of a frame."""
    from ..registry import create_tracker
    from ..sim.pillar_scene import PillarScene

    if device == "cuda" and not any(path.exists() for path in NVIDIA_FILES):
        raise InputError("there is no NVIDIA device, so the CPU is used")
    tracker, scene = create_tracker(name, device), PillarScene()
    images = list(map(scene.image, range(TRACKED_FRAMES)))
    tracker.init(images[0], scene.box(0))
    times, overlap = [], 0.0
    for image in images[1:]:
        started = time.perf_counter()
        overlap = tracker.update(image).box.iou(scene.box(TRACKED_FRAMES - 1))
        times.append(1e3 * (time.perf_counter() - started))
    if tracker.device != device:
        raise InputError("CUDA failed, and the CPU took over")
    if overlap < 0.5:
        raise InputError(f"it runs, but its box is wrong (IoU {overlap:.2f})")
    return f"{sorted(times)[len(times) // 2]:.1f} ms a frame"


def _ros() -> str:
    from ..ros.self_test import check_ros

    return check_ros()


def _imports(*modules: str) -> str:
    for module in modules:
        import_module(module, __package__)
    return "installed"


def _program(name: str) -> str:
    if not (path := shutil.which(name)):
        raise InputError(f"{name} is not on the PATH")
    return path


def _haar() -> str:
    from ..trackers.light.tracker import LightTracker

    return f"{LightTracker('haar').name} loads"


def _shared_memory() -> str:
    if (free := shutil.disk_usage("/dev/shm").free) < MIN_SHARED_MEMORY_BYTES:
        raise InputError(f"/dev/shm has only {free >> 20} MB free, and each camera with the image profile takes 32")
    return f"{free >> 20} MB free"


ONNX_RUNTIME_REMEDY = (
    "run `pip install --no-deps onnxruntime`; if it aborts, as on some Arm boards, try another release of it"
)
CHECKS = {
    "drlis on the CPU": Check(partial(_track, "drlis", "cpu"), ONNX_RUNTIME_REMEDY, required=True),
    "drlis-large on the CPU": Check(partial(_track, "drlis-large", "cpu"), ONNX_RUNTIME_REMEDY, required=True),
    "drlis-large on CUDA": Check(partial(_track, "drlis-large", "cuda"), f"with a GPU, {INSTALL}"),
    "the face tracker": Check(_haar, "the selector does well without it"),
    "bags": Check(partial(_imports, "..datasets.bags.topics", "mcap"), "run `pip install rosbags mcap`"),
    "windows": Check(partial(_imports, "tkinter"), "sudo apt install python3-tk"),
    "the nodes": Check(_ros, "source ROS 2 and this package's workspace, or install it with the extra [ros]"),
    "the page": Check(partial(_imports, "..web.server"), "run `pip install aiohttp psutil qrcode`"),
    "shared memory": Check(_shared_memory, "in Docker, add --shm-size=256m"),
    "launch files": Check(partial(_imports, "launch_ros"), f"{APT_INSTALL_ROS}ros2launch"),
    "TF frames": Check(partial(_imports, "tf2_ros"), f"{APT_INSTALL_ROS}tf2-ros-py"),
    "detections": Check(partial(_imports, "vision_msgs.msg"), f"{APT_INSTALL_ROS}vision-msgs"),
    "rviz": Check(partial(_program, "rviz2"), f"{APT_INSTALL_ROS}rviz2 ros-$ROS_DISTRO-compressed-image-transport"),
}


def run_check(name: str) -> tuple[bool, str]:
    """Runs one check in a new process. Returns whether it passed, and the last line that it printed."""
    try:
        done = subprocess.run(
            [sys.executable, "-m", __name__, name], capture_output=True, text=True, timeout=TIMEOUT_SECONDS
        )
    except subprocess.TimeoutExpired:
        return False, f"it hung for {TIMEOUT_SECONDS} s"
    if done.returncode < 0:
        return False, f"it crashed its process ({signal.Signals(-done.returncode).name})"
    lines = (done.stderr if done.returncode else done.stdout).strip().splitlines() or ["it gave no reason"]
    return not done.returncode, lines[-1]


if __name__ == "__main__":
    try:
        print(CHECKS[sys.argv[1]].run())
    except (InputError, ImportError) as error:
        sys.exit(str(error))
