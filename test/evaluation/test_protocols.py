import numpy as np
import pytest

from drlis_tracker_ros import Box, Estimate
from drlis_tracker_ros.evaluation import protocols
from drlis_tracker_ros.evaluation.cutaway import cut_away
from drlis_tracker_ros.evaluation.variants import Variant
from drlis_tracker_ros.frame import Frame
from drlis_tracker_ros.sources.footage import Shot
from drlis_tracker_ros.sources.playback import Moment


class Still:
    """The floor of all trackers: its box never moves. Each update takes 25 ms of its own clock."""

    now = 0.0

    def init(self, image, box):
        self.estimate = Estimate(Box(*box), False, 1.0, "still")
        return self.estimate

    def update(self, image):
        self.now += 0.025
        self.last_image = image
        return self.estimate


@pytest.fixture
def still(monkeypatch):
    tracker = Still()
    for clock in ("perf_counter", "thread_time"):
        monkeypatch.setattr(protocols.time, clock, lambda: tracker.now)
    return tracker


def moments(count, speed=0.0):
    """At 100 Hz."""
    for number in range(count):
        truth, frame = Box(10 + speed * number, 0, 20, 20), Frame(np.full((60, 300, 3), number, np.uint8))
        yield Moment(None, Shot(number, number * 10**7 + 1, frame), None if number else truth, True, truth)


def answered(runner, count):
    for moment in moments(count):
        runner.feed(moment)
    runner.finish()
    assert len(runner.trace.dropped) == count
    return np.flatnonzero(~runner.trace.dropped).tolist()


def test_in_real_time_a_free_tracker_takes_the_newest_frame(still):
    # It is free at 10, 36, 62 and 88 ms; the last frame is always answered.
    assert answered(protocols.RealTime(still, Variant("a", "still"), 1.04), 11) == [0, 1, 3, 6, 8, 10]
    assert answered(protocols.RealTime(still, Variant("a", "still"), 0.3), 11) == list(range(11))


def test_a_budget_is_kept_by_skipping_frames(still):
    runner = protocols.OnePass(still, Variant("a", "still", budget_ms=5))
    assert len(answered(runner, 201)) == pytest.approx(41, abs=1)
    assert np.nanmean(runner.trace.cpu_ms) == pytest.approx(5, rel=0.03)


def test_the_reset_protocol_counts_failures_and_skips_the_burn_in(still):
    reset = protocols.Reset(still)
    for moment in moments(51, speed=1):  # it fails on frames 20 and 45, and starts on 0, 25 and 50
        reset.feed(moment)
    assert (reset.score.failures, reset.score.frames) == (2, 20)
    assert reset.score.accuracy == pytest.approx(np.mean([(20 - d) / (20 + d) for d in range(10, 20)]))


def test_a_tracker_that_never_gives_up_fails_the_cut_away_test(still):
    assert cut_away(list(moments(55)), moments(30), {"a": still}) == {"a": (1.0, False, 0, pytest.approx(0.3))}
    assert still.now == pytest.approx(0.025 * (39 + 30 + 15))
    assert not cut_away(list(moments(54)), moments(30), {"a": still})
    assert not cut_away(list(moments(55)), moments(3), {"a": still})


def test_each_false_find_in_the_foreign_frames_counts_once(still):
    claims = iter([True] * 39 + [True, False, False, True, True, False, True, False, False, False] + [False] * 15)
    still.update = lambda image: Estimate(still.estimate.box, not next(claims), 1.0, "still")
    score = cut_away(list(moments(55)), moments(10), {"a": still})["a"]
    assert (score.claimed, score.false_reacquisitions) == (pytest.approx(3 / 7), 2)
