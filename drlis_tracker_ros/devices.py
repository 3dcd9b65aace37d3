"""Choosing between the CPU and CUDA, and the clock for what either costs the CPU."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable
from pathlib import Path

from .errors import InputError

DEVICES = ("auto", "cpu", "cuda")
NVIDIA_FILES = tuple(map(Path, ("/dev/nvidiactl", "/dev/nvhost-gpu", "/dev/nvgpu", "/usr/lib/wsl/lib/libcuda.so")))
"""One of these exists with a desktop GPU, on a Jetson, and under WSL."""
INSTALL = "run `pip install torch safetensors` (the extra [gpu]); on a Jetson, take torch from NVIDIA's wheels"

log = logging.getLogger(__name__)


def choose_device(device: str) -> str:
    """`cpu` or `cuda`. Torch takes seconds to import, so `auto` asks it only where there is an NVIDIA device."""
    if device not in DEVICES:
        raise InputError(f"unknown device {device!r}; choose from {', '.join(DEVICES)}")
    if device == "cpu" or (device == "auto" and not any(path.exists() for path in NVIDIA_FILES)):
        return "cpu"
    obstacle = _cuda_obstacle()
    if obstacle is None:
        return "cuda"
    if device == "cuda":
        raise InputError(f"device cuda cannot be used, as {obstacle}: {INSTALL}")
    log.warning("using the CPU although there is an NVIDIA device, as %s: %s", obstacle, INSTALL)
    return "cpu"


def cpu_clock(threads: int) -> Callable[[], float]:
    """One thread is timed alone, as the process's time would also count the threads of a decoder or of DDS."""
    return time.thread_time if threads == 1 else time.process_time


def _cuda_obstacle() -> str | None:
    try:
        import safetensors  # noqa: F401
        import torch
    except (ImportError, OSError) as error:
        return f"an import failed ({error})"
    return None if torch.cuda.is_available() else f"torch {torch.__version__} finds no CUDA device"
