"""The benchmark's arithmetic, checked with trackers whose cost is known because they advance the clocks themselves."""

import itertools
from types import SimpleNamespace

import numpy as np
import pytest

from drlis_tracker_ros import Box, Estimate
from drlis_tracker_ros.benchmark import footage, timing, trackers
from drlis_tracker_ros.evaluation.variants import Variant

TARGET, ELSEWHERE = Box(0, 0, 10, 10), Box(50, 50, 10, 10)
INIT_MS = 6


class FixedCostTracker:
    """Keeps its first box. An update takes `cost(image, box)` milliseconds of CPU time, and twice that of wall time."""

    def __init__(self, clock, cost):
        self._clock, self._cost = clock, cost

    def init(self, image, box):
        self._clock.seconds += INIT_MS / 1e3
        self._estimate = Estimate(box, False, 1.0, "fixed")
        return self._estimate

    def update(self, image):
        self._clock.seconds += self._cost(image, self._estimate.box) / 1e3
        return self._estimate


@pytest.fixture
def timed(monkeypatch):
    """Returns a function that makes a `TimedTracker` of a given cost. `name` must be a tracker that can be loaded."""
    clock = SimpleNamespace(seconds=0.0)
    monkeypatch.setattr(timing, "cpu_clock", lambda threads: lambda: clock.seconds)
    monkeypatch.setattr(timing, "time", SimpleNamespace(perf_counter=lambda: 2 * clock.seconds))

    def make(name, cost):
        result = trackers.TimedTracker(Variant(name, name, device="cpu"))
        result.tracker = FixedCostTracker(clock, cost)
        return result

    return make


def clip(truths):
    """Each image is its own frame number."""
    return enumerate(truths)


def test_the_figures_of_a_tracker_with_known_costs(timed):
    tracker = timed("lk", lambda number, box: 12 if number % 10 == 0 else 2)
    row = trackers.compare_trackers([tracker], [clip([TARGET] * 121)])["lk"]
    assert len(tracker.updates.cpu) == 120
    expected = {"cpu_ms": 3, "wall_ms": 6, "p99_ms": 24, "p99_to_mean": 4, "init_to_frame": INIT_MS / 2}
    assert {name: row[name] for name in expected} == pytest.approx(expected)


def test_the_auc_is_a_mean_over_clips_that_leaves_out_hidden_frames(timed):
    clips = [clip([TARGET] * 60 + [None] * 9), clip([TARGET, ELSEWHERE, None, ELSEWHERE, ELSEWHERE])]
    row = trackers.compare_trackers([timed("lk", lambda *_: 1)], clips)["lk"]
    assert row["auc"] == pytest.approx((1 + 1 / 4) / 2 * 20 / 21)  # A perfect box passes 20 of the 21 thresholds.


def test_costs_are_compared_with_the_cheapest_peer(timed, monkeypatch):
    monkeypatch.setattr(trackers, "NEURAL_PEERS", ("flow", "ivt"))  # The real peers need weights that are not shipped.
    compared = [timed("lk", lambda *_: 1), timed("flow", lambda *_: 8), timed("ivt", lambda *_: 4)]
    table = trackers.compare_trackers(compared, [clip([TARGET] * 3)])
    assert {name: row["cpu_to_peer"] for name, row in table.items()} == pytest.approx({"lk": 0.25, "flow": 2, "ivt": 1})


def test_sizes_are_ratios_to_the_cost_at_vga(timed):
    def cost(image, box):
        fills_the_frame = box.width * box.height > 0.4 * image.shape[0] * image.shape[1]
        return image.shape[1] / 320 * (5 if fills_the_frame else 1)

    expected = {"vga_ms": 2, "1080p_to_vga": 3, "filling_to_vga": 5, "1080p_filling_to_vga": 15}
    assert trackers.sizes([timed("lk", cost)]) == {"lk": pytest.approx(expected)}


def test_playing_forwards_and_backwards_visits_every_frame_and_never_jumps():
    indices = [0, *itertools.islice(footage.to_and_fro(), 200)]
    assert set(indices) == set(range(len(footage.walk(footage.VGA))))
    assert set(np.diff(indices)) == {-1, 1}
