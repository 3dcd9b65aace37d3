"""A stopwatch, and the type of the benchmark's result tables."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any, TypeVar

from ..core.devices import cpu_clock

T = TypeVar("T")

Table = dict[str, dict[str, Any]]
"""Maps the name of each row to its figures by name."""


class Stopwatch:
    """Records the CPU and wall milliseconds of each call that is made through `time`."""

    def __init__(self, threads: int = 1) -> None:
        self._clock = cpu_clock(threads)
        self.cpu: list[float] = []
        self.wall: list[float] = []

    def time(self, work: Callable[..., T], *arguments: object) -> T:
        wall, cpu = time.perf_counter(), self._clock()
        result = work(*arguments)
        self.cpu.append(1e3 * (self._clock() - cpu))
        self.wall.append(1e3 * (time.perf_counter() - wall))
        return result
