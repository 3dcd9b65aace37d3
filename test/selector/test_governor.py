import math
import os

import pytest

from drlis_tracker_ros.selector.governor import Governor, Load
from drlis_tracker_ros.selector.policy import read_policy
from drlis_tracker_ros.selector.spare import SpareCpu

FAST = {"drlis": 2.0, "drlis-large": 4.0, "lk": 0.15, "flow": 0.2}


def selections(governor, seconds, spare, costs=FAST, cpu_budget=0.25, decoding_ms=0.0):
    """At 30 Hz, for a tracker that spends what it is given, or all that it can."""
    found, share = [], 0.12
    for _ in range(round(10 * seconds)):
        load = Load(0.1, 3, 3, 100 * share, 3 * decoding_ms, 100 * share + 4, costs)
        found.append(governor.select(load, cpu_budget, spare, "other processes"))
        share = min(found[-1].budget, 0.03 * costs[found[-1].plan.model])
    return found


def test_it_yields_within_a_second_and_comes_back_within_three():
    governor = Governor(read_policy())
    free = selections(governor, 2, 1.5)[-1]
    assert (free.plan.model, free.budget, free.receiving) == ("drlis-large", 0.25, pytest.approx(0.04, abs=1e-3))
    busy = selections(governor, 5, 0.0)
    assert busy[9].budget < 0.04
    assert {(s.budget, s.frame_every, s.plan.model) for s in busy[20:]} == {(0.025, 1, busy[-1].plan.model)}
    assert "because of other processes" in busy[-1].reason
    assert selections(governor, 3, 1.5)[-1].plan == free.plan


def test_a_short_lull_is_not_taken():
    governor = Governor(read_policy())
    selections(governor, 3, 0.0)
    assert max(s.budget for s in selections(governor, 1, 2.0)) == 0.025


@pytest.mark.parametrize(
    ("options", "every"),
    [
        ({"spare": 2, "decoding_ms": 20}, 1),
        ({"spare": 0, "decoding_ms": 20}, 3),
        ({"spare": 2, "cpu_budget": 0.002}, 4),
    ],
)
def test_frames_are_skipped_only_when_decoding_or_the_lightest_tracker_is_too_much(options, every):
    assert selections(Governor(read_policy()), 3, **options)[-1].frame_every == every


def machine(root, seconds, idle, files):
    cores = os.sched_getaffinity(0)
    ticks = round(seconds * idle * os.sysconf("SC_CLK_TCK") / len(cores))
    stat = "cpu 1 1 1 1 1\n" + "".join(f"cpu{core} 5 0 5 {ticks} 0\n" for core in cores) + "cpu9999 0 0 0 99999 0\n"
    for name, text in {"proc/stat": stat, **files}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def version_2(seconds, limit="50000"):
    return {
        "proc/self/cgroup": "0::/robot/app\n",
        "sys/fs/cgroup/robot/app/cpu.max": "max 100000\n",
        "sys/fs/cgroup/robot/cpu.max": f"{limit} 100000\n",
        "sys/fs/cgroup/robot/cpu.stat": f"usage_usec {seconds * 400_000}\nuser_usec 1\n",
    }


def version_1(seconds):
    return {
        "proc/self/cgroup": "4:memory:/x\n2:cpu,cpuacct:/docker/abc\n",
        "sys/fs/cgroup/cpu/cpu.cfs_quota_us": "50000\n",
        "sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000\n",
        "sys/fs/cgroup/cpuacct/cpuacct.usage": f"{seconds * 400_000_000}\n",
    }


@pytest.mark.parametrize(
    ("files", "spare", "cause"),
    [(version_1, 0.1, "quota"), (version_2, 0.1, "quota"), (lambda t: version_2(t, "max"), 0.8, "other processes")],
)
def test_spare_time_is_the_lesser_of_idle_cores_and_an_unused_quota(tmp_path, files, spare, cause):
    machine(tmp_path, 0, 0.8, files(0))
    watch = SpareCpu(tmp_path)
    assert watch.measure(0.0)[0] == math.inf
    machine(tmp_path, 100, 0.8, files(100))
    found = watch.measure(100.0)
    assert found[0] == pytest.approx(spare, abs=0.01)
    assert cause in found[1]


def test_this_machine_can_be_read():
    watch = SpareCpu()
    watch.measure(0.0)
    assert 0 <= watch.measure(1.0)[0] < math.inf
