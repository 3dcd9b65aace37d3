import math
import random
from itertools import pairwise

import pytest

from drlis_tracker_ros import InputError
from drlis_tracker_ros.control.follow_controller import (
    FollowController,
    TargetObservation,
    optical_to_base,
    project_to_ground,
)
from drlis_tracker_ros.control.tuning import TUNING
from drlis_tracker_ros.settings import FollowerSettings

RATE = TUNING.command_rate
STOP = [(0, 0)] * TUNING.stop_commands


class Rig:
    """Feeds a controller one observation a frame, on a clock of its own."""

    def __init__(self, **settings):
        self.controller, self.now, self.stamp = FollowController(FollowerSettings(**settings)), 50.0, 10**9
        self.controller.set_target_number(1)

    def run(self, frames, distance=4.0, angle=0.3, confidence=0.9, step=10**9 // RATE, seen=True):
        commands = []
        for _ in range(frames):
            self.now, self.stamp = self.now + 1 / RATE, self.stamp + step
            if seen:
                self.controller.observe(TargetObservation(self.stamp, self.now, confidence, angle, distance))
            commands.append(self.controller.command(self.now))
        return commands


@pytest.fixture
def rig():
    """A rig whose robot is following at full speed."""
    rig = Rig()
    rig.controller.arm(rig.now)
    assert rig.run(40)[-1].speed > 0.9
    return rig


def test_it_is_silent_until_it_is_armed_and_sure():
    rig = Rig()
    assert rig.run(20) == [None] * 20
    rig.controller.arm(rig.now)
    assert rig.run(20, confidence=0.5) == [None] * 20
    *waiting, first = rig.run(TUNING.start_frames)
    assert (waiting, first.speed > 0, first.turn > 0) == ([None] * (TUNING.start_frames - 1), True, True)


@pytest.mark.parametrize("seed", range(5))
def test_commands_keep_to_the_limits(seed):
    rig, rng = Rig(max_speed=0.6, max_acceleration=0.5, max_turn_rate=0.4, max_turn_acceleration=1), random.Random(seed)
    rig.controller.arm(rig.now)
    phases = [rng.uniform(0, 7), rng.uniform(0, 7)]
    positions = [(3 + 2 * math.sin(phases[0] + i / 40), 0.6 * math.sin(phases[1] + i / 15)) for i in range(600)]
    commands = [rig.run(1, distance + rng.gauss(0, 0.03), angle)[0] for distance, angle in positions][
        TUNING.start_frames :
    ]
    assert (min(c.speed for c in commands), max(abs(c.turn) for c in commands)) == (0, 0.4)
    assert 0.5 < max(c.speed for c in commands) <= 0.6
    assert max(abs(a.speed - b.speed) for a, b in pairwise(commands)) <= 0.5 / RATE + 1e-9
    assert max(abs(a.turn - b.turn) for a, b in pairwise(commands)) <= 1 / RATE + 1e-9


def test_without_a_range_it_only_turns(rig):
    assert {(command.speed, command.turn > 0) for command in rig.run(10, distance=None)} == {(0, True)}


@pytest.mark.parametrize("trouble", [{"confidence": 0.1}, {"step": -1000}])
def test_a_stop_is_a_burst_of_zeros_and_then_silence(rig, trouble):
    assert rig.run(TUNING.stop_commands + 3, **trouble) == [*STOP, None, None, None]
    assert next(filter(None, rig.run(TUNING.start_frames))).speed == pytest.approx(1.5 / RATE)


@pytest.mark.parametrize("trouble", [{"seen": False}, {"step": 0}])
def test_stale_input_stops_it_in_time(rig, trouble):
    commands = rig.run(30, **trouble)
    stopped = commands.index((0, 0))
    assert (stopped + 1) / RATE <= 0.3
    assert commands[stopped:] == STOP + [None] * (30 - stopped - TUNING.stop_commands)


def test_a_distractor_elsewhere_is_never_followed_and_it_disarms(rig):
    rig.run(3, seen=False)
    assert set(rig.run(6 * RATE, distance=8.0, angle=-0.5)) == {(0, 0), None}
    assert rig.controller.state == "disarmed: no target for 5 s"
    assert set(rig.run(20)) == {None}


def test_it_resumes_where_the_target_could_have_walked(rig):
    rig.run(2 * RATE, seen=False)
    assert rig.run(TUNING.start_frames, distance=5.5, angle=-0.2)[-1].turn < 0


@pytest.mark.parametrize("number", [0, 2])
def test_it_follows_only_the_target_that_it_was_armed_for(rig, number):
    rig.controller.set_target_number(number)
    assert rig.run(10) == STOP + [None] * 5


def test_a_required_heartbeat_must_come_and_go_on():
    rig = Rig(heartbeat_timeout=0.5)
    with pytest.raises(InputError, match="heartbeat"):
        rig.controller.arm(rig.now)
    rig.controller.heartbeat = rig.now
    rig.controller.arm(rig.now)
    commands = rig.run(30)
    assert (commands[12].speed > 0, commands[16], commands[-1], rig.controller.armed) == (True, (0, 0), None, False)


@pytest.mark.parametrize("pitch", [-20, 0, 35])
def test_the_distance_is_over_the_ground(pitch):
    forward, left, up, tilt = 2.0, 1.0, -1.5, math.radians(pitch)
    down, ahead = -up * math.cos(tilt) - forward * math.sin(tilt), forward * math.cos(tilt) - up * math.sin(tilt)
    metres = math.hypot(forward, left, up)
    bearing = optical_to_base((-left / metres, down / metres, ahead / metres), pitch)
    assert project_to_ground(bearing, metres) == pytest.approx((math.atan2(1, 2), 5**0.5))
