import math
import os

import pytest

from drlis_tracker_ros.trackers.selector.idle_cpu import SpareCpu


def write_counters(root, seconds, idle, files):
    """Writes /proc/stat under `root` as after `seconds` with `idle` cores unused, and the control groups' files."""
    cores = os.sched_getaffinity(0)
    ticks = round(seconds * idle * os.sysconf("SC_CLK_TCK") / len(cores))
    stat = "cpu 1 1 1 1 1\n" + "".join(f"cpu{core} 5 0 5 {ticks} 0\n" for core in cores) + "cpu9999 0 0 0 99999 0\n"
    for name, text in {"proc/stat": stat, **files}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def cgroup_v2(seconds, limit="50000"):
    return {
        "proc/self/cgroup": "0::/robot/app\n",
        "sys/fs/cgroup/robot/app/cpu.max": "max 100000\n",
        "sys/fs/cgroup/robot/cpu.max": f"{limit} 100000\n",
        "sys/fs/cgroup/robot/cpu.stat": f"usage_usec {seconds * 400_000}\nuser_usec 1\n",
    }


def cgroup_v1(seconds):
    return {
        "proc/self/cgroup": "4:memory:/x\n2:cpu,cpuacct:/docker/abc\n",
        "sys/fs/cgroup/cpu/cpu.cfs_quota_us": "50000\n",
        "sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000\n",
        "sys/fs/cgroup/cpuacct/cpuacct.usage": f"{seconds * 400_000_000}\n",
    }


@pytest.mark.parametrize(
    ("files", "spare", "cause"),
    [(cgroup_v1, 0.1, "quota"), (cgroup_v2, 0.1, "quota"), (lambda t: cgroup_v2(t, "max"), 0.8, "other processes")],
)
def test_spare_time_is_the_lesser_of_idle_cores_and_an_unused_quota(tmp_path, files, spare, cause):
    write_counters(tmp_path, 0, 0.8, files(0))
    spare_cpu = SpareCpu(tmp_path)
    assert spare_cpu.measure(0.0)[0] == math.inf
    write_counters(tmp_path, 100, 0.8, files(100))
    found = spare_cpu.measure(100.0)
    assert found[0] == pytest.approx(spare, abs=0.01)
    assert cause in found[1]


def test_this_machine_can_be_read():
    spare_cpu = SpareCpu()
    spare_cpu.measure(0.0)
    assert 0 <= spare_cpu.measure(1.0)[0] < math.inf
