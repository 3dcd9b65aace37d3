"""Reading the CPU time and memory of a process. This works only on Linux."""

from __future__ import annotations

import re
import time
from pathlib import Path


def cpu_seconds(pid: int) -> float:
    """Returns the CPU time that all threads of a process have used so far."""
    return time.clock_gettime(~pid << 3 | 2)  # This is the id from clock_getcpuclockid, which Python lacks.


def resident_mb(pid: int | str) -> float:
    """Returns the resident memory of a process in MB. `pid` may be "self"."""
    return int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024
