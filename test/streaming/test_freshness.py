import numpy as np
import pytest
from images import raw

from drlis_tracker_ros.streaming.freshness import DelayMonitor, ImageFreshness

NOW = 1.8e9
TIMES = np.arange(300) / 30


def problems(pictures):
    freshness, found = ImageFreshness(0.5), []
    for time, picture in zip(TIMES, pictures, strict=False):
        freshness.add(raw(picture, stamp=round(1e9 * (NOW + time))), NOW + time, time)
        found.append(freshness.problem)
    return found


@pytest.mark.parametrize("buffers", [1, 4])
def test_a_driver_that_repeats_its_buffers_is_frozen_within_a_second(buffers):
    pictures = np.random.default_rng(0).integers(100, 102, (10, 120, 160, 3), np.uint8)
    found = problems([*pictures[:5], *(pictures[4 - index % buffers] for index in range(28)), pictures[9]])
    assert (set(found[:20]), found[-2:]) == ({""}, ["the camera is frozen", ""])


def delays(stamp_of, sent_of=lambda _: None):
    """The delay that is found at each of `TIMES`, given the stamp and the sender's time at each."""
    monitor = DelayMonitor()
    return np.array([monitor.delay(stamp_of(time), NOW + time, time, sent_of(time)) for time in TIMES])


def test_on_one_clock_the_delay_is_known_from_the_first_image():
    assert delays(lambda time: NOW + time - 2) == pytest.approx(2)


@pytest.mark.parametrize("offset", [-3600, -2, 2, 3600])
def test_the_senders_own_clock_tells_late_images_from_another_clock(offset):
    def sent(time):
        return NOW + offset + time

    assert delays(lambda time: sent(time) - 0.05, sent) == pytest.approx(0.05, abs=1e-3)
    assert delays(lambda time: sent(time) - 2, sent) == pytest.approx(2, abs=1e-3)


@pytest.mark.parametrize("has_sent_time", [False, True])
@pytest.mark.parametrize("lag", [lambda time: 2 * (time > 3), lambda time: np.clip(time / 2 - 1, 0, 2)])
def test_a_delay_that_builds_up_is_found_on_any_clock(lag, has_sent_time):
    def stamp(time):
        return 1000 + time - lag(time)

    found = delays(stamp, stamp if has_sent_time else lambda _: None)
    assert found == pytest.approx([lag(time) for time in TIMES], abs=0.02)


@pytest.mark.parametrize(
    "stamp", [lambda time: 50 + time / 2, lambda time: 50 + time % 7, lambda _: 0], ids=["slow", "looping", "zero"]
)
def test_a_clock_that_is_not_real_time_shows_no_delay(stamp):
    assert delays(stamp).max() < 0.01
