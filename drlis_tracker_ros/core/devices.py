"""Choosing between the CPU and CUDA, and choosing the clock that measures a tracker's CPU time."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable
from pathlib import Path

from .errors import InputError

DEVICES = ("auto", "cpu", "cuda")
NVIDIA_FILES = tuple(map(Path, ("/dev/nvidiactl", "/dev/nvhost-gpu", "/dev/nvgpu", "/usr/lib/wsl/lib/libcuda.so")))
"""One of these files exists on a machine with an NVIDIA GPU: a desktop, a Jetson or WSL."""
INSTALL = "run `pip install torch safetensors` (the extra [gpu]); on a Jetson, take torch from NVIDIA's wheels"

log = logging.getLogger(__name__)


def choose_device(device: str) -> str:
    """Resolves a device option to `cpu` or `cuda`.

    Importing torch takes seconds, so `auto` imports it only on a machine that has an NVIDIA device.
    """
    if device not in DEVICES:
        raise InputError(f"unknown device {device!r}; choose from {', '.join(DEVICES)}")
    if device == "cpu" or (device == "auto" and not any(path.exists() for path in NVIDIA_FILES)):
        return "cpu"
    problem = _cuda_problem()
    if problem is None:
        return "cuda"
    if device == "cuda":
        raise InputError(f"device cuda cannot be used, as {problem}: {INSTALL}")
    log.warning("using the CPU although there is an NVIDIA device, as %s: %s", problem, INSTALL)
    return "cpu"


def cpu_clock(threads: int) -> Callable[[], float]:
    """Returns the clock that measures the CPU seconds of a tracker with this many threads.

    A single-threaded tracker is timed on its own thread, because the process's clock would also count the threads of a
    video decoder or of DDS.
    """
    return time.thread_time if threads == 1 else time.process_time


def _cuda_problem() -> str | None:
    """Returns the reason why CUDA cannot be used, or `None` if it can."""
    try:
        import safetensors  # noqa: F401
        import torch
    except (ImportError, OSError) as error:
        return f"an import failed ({error})"
    return None if torch.cuda.is_available() else f"torch {torch.__version__} finds no CUDA device"


def is_camera(source: str) -> bool:
    """Whether `source` is a camera's index or a device, by any of its names, and so cannot be a recording."""
    return source.isdecimal() or Path(source).expanduser().is_char_device()
