"""Measures the CPU time that no process is using, from Linux's counters."""

from __future__ import annotations

import math
import os
import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .tuning import TUNING


class CpuQuota(NamedTuple):
    """A control group's limit on CPU time, and the file that counts what the group has used."""

    cores: float
    usage: Path

    def used(self) -> float:
        """Returns the CPU seconds used so far. cgroup v1 gives nanoseconds, and v2 a line of microseconds."""
        words = self.usage.read_text().split()
        return int(words[words.index("usage_usec") + 1]) / 1e6 if len(words) > 1 else int(words[0]) / 1e9


def quotas(root: Path) -> Iterator[CpuQuota]:
    """Yields the quotas of this process's control groups and of those above them, such as a container's."""
    groups = root / "sys/fs/cgroup"
    for line in (root / "proc/self/cgroup").read_text().splitlines():
        _, controllers, name = line.split(":", 2)
        for group in (Path(name.lstrip("/")), *Path(name.lstrip("/")).parents):
            if not controllers and (limit := groups / group / "cpu.max").exists():
                allowed, period, usage = *limit.read_text().split(), groups / group / "cpu.stat"
            elif "cpu" in controllers.split(",") and (limit := groups / "cpu" / group / "cpu.cfs_quota_us").exists():
                allowed, period = limit.read_text().strip(), limit.with_name("cpu.cfs_period_us").read_text()
                usage = groups / "cpuacct" / group / "cpuacct.usage"
            else:
                continue
            if allowed.isdigit() and usage.exists():
                yield CpuQuota(int(allowed) / int(period), usage)


class SpareCpu:
    """Watches the cores that this process may use, and its quotas. `root` is where /proc and /sys are found."""

    def __init__(self, root: Path = Path("/")) -> None:
        self._stat, self._quotas = root / "proc/stat", list(quotas(root))
        self._cores = {f"cpu{number}" for number in os.sched_getaffinity(0)}
        self._samples: deque[tuple[float, list[float]]] = deque()

    def measure(self, now: float | None = None) -> tuple[float, str]:
        """Returns how many cores were recently spare, and what limited that number.

        It is the least of the idle time and each unused quota. It is infinite until enough time has been observed.
        """
        now = time.monotonic() if now is None else now
        rows = (row for row in map(str.split, self._stat.read_text().splitlines()) if row[0] in self._cores)
        idle = sum(int(row[4]) + int(row[5]) for row in rows) / os.sysconf("SC_CLK_TCK")
        unused = [idle, *(quota.cores * now - quota.used() for quota in self._quotas)]
        self._samples.append((now, unused))
        while len(self._samples) > 1 and now - self._samples[1][0] >= TUNING.idle_seconds:
            self._samples.popleft()
        then, unused_then = self._samples[0]
        if now - then < TUNING.idle_seconds:
            return math.inf, ""
        rates = [(late - early) / (now - then) for early, late in zip(unused_then, unused, strict=True)]
        return max(min(rates), 0.0), "the container's quota" if rates.index(min(rates)) else "other processes"
