"""What this machine can run. Each trial has a process of its own, since an engine may abort the one that it is in."""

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

from .devices import INSTALL, NVIDIA_FILES
from .errors import InputError

SECONDS = 120
FRAMES = 20
SHARED_MEMORY = 200 * 2**20
APT = "sudo apt install ros-$ROS_DISTRO-"


class Trial(NamedTuple):
    run: Callable[[], str]
    remedy: str
    needed: bool = False


def _track(name: str, device: str) -> str:
    from .registry import create_tracker
    from .sources.scene import Scene

    if device == "cuda" and not any(path.exists() for path in NVIDIA_FILES):
        raise InputError("there is no NVIDIA device, so the CPU is used")
    tracker, scene = create_tracker(name, device), Scene()
    images = list(map(scene.image, range(FRAMES)))
    tracker.init(images[0], scene.box(0))
    times, overlap = [], 0.0
    for image in images[1:]:
        started = time.perf_counter()
        overlap = tracker.update(image).box.iou(scene.box(FRAMES - 1))
        times.append(1e3 * (time.perf_counter() - started))
    if tracker.device != device:
        raise InputError("CUDA failed, and the CPU took over")
    if overlap < 0.5:
        raise InputError(f"it runs, but its box is wrong (IoU {overlap:.2f})")
    return f"{sorted(times)[len(times) // 2]:.1f} ms a frame"


def _ros() -> str:
    from .ros.children import own_graph
    from .ros.ports import Ports
    from .ros.pump import Pump

    rclpy, messages = import_module("rclpy"), import_module(".msg", __package__)
    for name in ("tracker", "selector", "follower"):
        import_module(f".ros.{name}_node", __package__)
    with own_graph():
        ports, heard = Ports(rclpy.create_node("doctor")), list[object]()
        ports.subscribe(messages.Box, "box", heard.append)
        pump = Pump(ports.node, partial(ports.publisher(messages.Box, "box").publish, messages.Box()), 0.05)
        for _ in range(100):
            pump.spin_once()
            if heard:
                return f"a message came back through {rclpy.get_rmw_implementation_identifier()}"
    raise InputError("a message to itself did not arrive")


def _imports(*modules: str) -> str:
    for module in modules:
        import_module(module, __package__)
    return "installed"


def _program(name: str) -> str:
    if not (path := shutil.which(name)):
        raise InputError(f"{name} is not on the PATH")
    return path


def _haar() -> str:
    from .light.tracker import LightTracker

    return f"{LightTracker('haar').name} loads"


def _shared_memory() -> str:
    if (free := shutil.disk_usage("/dev/shm").free) < SHARED_MEMORY:
        raise InputError(f"/dev/shm has only {free >> 20} MB free, and each camera with the image profile takes 32")
    return f"{free >> 20} MB free"


ENGINE = "run `pip install --no-deps onnxruntime`; if it aborts, as on some Arm boards, try another release of it"
TRIALS = {
    "drlis on the CPU": Trial(partial(_track, "drlis", "cpu"), ENGINE, needed=True),
    "drlis-large on the CPU": Trial(partial(_track, "drlis-large", "cpu"), ENGINE, needed=True),
    "drlis-large on CUDA": Trial(partial(_track, "drlis-large", "cuda"), f"with a GPU, {INSTALL}"),
    "the face tracker": Trial(_haar, "the selector does well without it"),
    "bags": Trial(partial(_imports, ".sources.bags.topics", "mcap"), "run `pip install rosbags mcap`"),
    "windows": Trial(partial(_imports, "tkinter"), "sudo apt install python3-tk"),
    "the nodes": Trial(_ros, "source ROS 2 and this package's workspace, or install it with the extra [ros]"),
    "shared memory": Trial(_shared_memory, "in Docker, add --shm-size=256m"),
    "launch files": Trial(partial(_imports, "launch_ros"), f"{APT}ros2launch"),
    "TF frames": Trial(partial(_imports, "tf2_ros"), f"{APT}tf2-ros-py"),
    "detections": Trial(partial(_imports, "vision_msgs.msg"), f"{APT}vision-msgs"),
    "rviz": Trial(partial(_program, "rviz2"), f"{APT}rviz2 ros-$ROS_DISTRO-compressed-image-transport"),
}


def attempt(name: str) -> tuple[bool, str]:
    """Whether the trial passed, and its last word."""
    try:
        done = subprocess.run([sys.executable, "-m", __name__, name], capture_output=True, text=True, timeout=SECONDS)
    except subprocess.TimeoutExpired:
        return False, f"it hung for {SECONDS} s"
    if done.returncode < 0:
        return False, f"it crashed its process ({signal.Signals(-done.returncode).name})"
    lines = (done.stderr if done.returncode else done.stdout).strip().splitlines() or ["it gave no reason"]
    return not done.returncode, lines[-1]


if __name__ == "__main__":
    try:
        print(TRIALS[sys.argv[1]].run())
    except (InputError, ImportError) as error:
        sys.exit(str(error))
