import io
from functools import partial

import numpy as np
import pytest

from drlis_tracker_ros import Box, Estimate
from drlis_tracker_ros.core.frame import Frame
from drlis_tracker_ros.datasets.frames import DecodedFrame, FrameEntry
from drlis_tracker_ros.datasets.playback import LabelledFrame
from drlis_tracker_ros.evaluation import protocols
from drlis_tracker_ros.evaluation.cutaway import cut_away
from drlis_tracker_ros.evaluation.sequence import FrameSpool
from drlis_tracker_ros.evaluation.variants import Variant


class StationaryTracker:
    """A tracker whose box never moves. Each update advances its own clock by 25 ms."""

    now = 0.0

    def init(self, image, box, stamp):
        self.stamps = [stamp]
        self.estimate = Estimate(Box(*box), False, 1.0, "still")
        return self.estimate

    def update(self, image, stamp):
        self.stamps.append(stamp)
        self.now += 0.025
        self.last_image = image
        return self.estimate


@pytest.fixture
def stationary(monkeypatch):
    tracker = StationaryTracker()
    for clock in ("perf_counter", "thread_time"):
        monkeypatch.setattr(protocols.time, clock, lambda: tracker.now)
    return tracker


def samples(count, speed=0.0):
    """Yields frames at 100 Hz, in which the target moves `speed` pixels a frame."""
    for number in range(count):
        truth, frame = Box(10 + speed * number, 0, 20, 20), Frame(np.full((60, 300, 3), number, np.uint8))
        yield LabelledFrame(
            None, DecodedFrame(number, number * 10**7 + 1, frame), None if number else truth, True, truth
        )


def processed_frames(runner, count):
    """Runs a protocol, and returns the numbers of the frames that it did not drop."""
    for sample in samples(count):
        runner.feed(sample)
    runner.finish()
    assert len(runner.trace.dropped) == count
    return np.flatnonzero(~runner.trace.dropped).tolist()


def test_in_real_time_a_free_tracker_takes_the_newest_frame(stationary):
    # It is free at 10, 36, 62 and 88 ms; the last frame is always answered.
    assert processed_frames(protocols.RealTimeProtocol(stationary, Variant("a", "still"), 1.04), 11) == [
        0,
        1,
        3,
        6,
        8,
        10,
    ]
    assert processed_frames(protocols.RealTimeProtocol(stationary, Variant("a", "still"), 0.3), 11) == list(range(11))


def test_the_tracker_gets_the_stamps_of_the_frames_that_it_processes(stationary):
    processed = processed_frames(protocols.OnePassProtocol(stationary, Variant("a", "still", budget_ms=10)), 20)
    assert stationary.stamps == pytest.approx(np.array(processed) / 100, abs=1e-6)


def test_time_moves_forwards_in_a_backward_pass():
    spool = FrameSpool(io.BytesIO())
    for sample in samples(3):
        number, stamp, frame, _ = sample.decoded
        spool.add(sample._replace(entry=FrameEntry(number, stamp, partial(Frame, frame.bgr()))))
    assert [(one.decoded.number, one.decoded.seconds) for one in spool.backward()] == [(2, 0), (1, 0.01), (0, 0.02)]


def test_a_budget_is_kept_by_skipping_frames(stationary):
    runner = protocols.OnePassProtocol(stationary, Variant("a", "still", budget_ms=5))
    assert len(processed_frames(runner, 201)) == pytest.approx(41, abs=1)
    assert np.nanmean(runner.trace.cpu_ms) == pytest.approx(5, rel=0.03)


def test_the_reset_protocol_counts_failures_and_skips_the_burn_in(stationary):
    reset = protocols.ResetProtocol(stationary)
    for sample in samples(51, speed=1):  # it fails on frames 20 and 45, and starts on 0, 25 and 50
        reset.feed(sample)
    assert (reset.score.failures, reset.score.frames) == (2, 20)
    assert reset.score.accuracy == pytest.approx(np.mean([(20 - d) / (20 + d) for d in range(10, 20)]))


def test_a_tracker_that_never_gives_up_fails_the_cut_away_test(stationary):
    assert cut_away(list(samples(55)), samples(30), {"a": stationary}) == {"a": (1.0, False, 0, pytest.approx(0.3))}
    assert stationary.now == pytest.approx(0.025 * (39 + 30 + 15))
    assert stationary.stamps == pytest.approx(np.arange(40 + 30 + 15) / 100, abs=1e-6)
    assert not cut_away(list(samples(54)), samples(30), {"a": stationary})
    assert not cut_away(list(samples(55)), samples(3), {"a": stationary})


def test_each_false_reacquisition_in_the_foreign_frames_counts_once(stationary):
    claims = iter([True] * 39 + [True, False, False, True, True, False, True, False, False, False] + [False] * 15)
    stationary.update = lambda image, stamp: Estimate(stationary.estimate.box, not next(claims), 1.0, "still")
    score = cut_away(list(samples(55)), samples(10), {"a": stationary})["a"]
    assert (score.claimed, score.false_reacquisitions) == (pytest.approx(3 / 7), 2)
