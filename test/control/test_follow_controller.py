import math
import random
from itertools import pairwise

import numpy as np
import pytest

from drlis_tracker_ros import InputError
from drlis_tracker_ros.control.follow_controller import FollowController
from drlis_tracker_ros.control.mounting import Mounting
from drlis_tracker_ros.control.tuning import TUNING
from drlis_tracker_ros.localization.report import TargetReport
from drlis_tracker_ros.settings import FollowerSettings

RATE = TUNING.command_rate
STOP = [(0, 0)] * TUNING.stop_commands


class Rig:
    """Feeds a controller one observation a frame, on a clock of its own."""

    def __init__(self, **settings):
        self.controller = FollowController(FollowerSettings(**{"externally_guarded": True, **settings}))
        self.now, self.stamp, self.mounting = 50.0, 10**9, Mounting.looking_ahead()

    def run(self, frames, distance=4.0, angle=0.3, confidence=0.9, step=10**9 // RATE, seen=True, **fields):
        commands = []
        for _ in range(frames):
            self.now, self.stamp = self.now + 1 / RATE, self.stamp + step
            if seen:
                place = {"bearing": (-math.sin(angle), 0, math.cos(angle)), "range": distance or 0.0}
                report = TargetReport(self.stamp, confidence=confidence, **{"number": 1, **place, **fields})
                self.controller.take(report, self.mounting, self.now)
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


@pytest.mark.parametrize(
    "trouble", [{"confidence": 0.1}, {"step": -1000}, {"problem": "the camera is frozen"}, {"distance": math.nan}]
)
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


def test_frames_without_a_range_do_not_hide_a_jump_in_range():
    rig = Rig()
    rig.controller.arm(rig.now)
    rig.run(20, distance=1.8)
    rig.run(3, distance=None)
    assert set(rig.run(4 * RATE, distance=8.0)) == {(0, 0), None}
    assert rig.controller.state == "waiting: the target cannot have got there"


OTHER_TARGETS = [{"number": 0}, {"number": 2}, {"session": 7}, {"recorded": True}]


@pytest.mark.parametrize("other", OTHER_TARGETS)
def test_it_follows_only_the_target_that_it_was_armed_for(rig, other):
    assert rig.run(10, **other) == STOP + [None] * 5
    assert not rig.controller.is_dry_run, "the stop must reach the base that was moving"


@pytest.mark.parametrize("other", OTHER_TARGETS)
def test_arming_while_the_target_is_lost_does_not_pass_to_the_next_target(other):
    rig = Rig()
    rig.run(3, lost=True)
    rig.controller.arm(rig.now)
    assert set(rig.run(30, lost=True) + rig.run(30, **other)) == {None}
    assert not rig.controller.armed


def test_without_any_guard_it_drives_at_a_walking_safe_speed():
    rig = Rig(externally_guarded=False)
    rig.controller.arm(rig.now)
    assert max(command.speed for command in rig.run(60) if command) == 0.3


def test_a_camera_that_looks_backward_does_not_move_it():
    rig = Rig()
    rig.mounting = Mounting(np.diag([-1, -1, 1]) @ rig.mounting.rotation)
    rig.controller.arm(rig.now)
    assert set(rig.run(30)) == {None}
    assert "looks backward" in rig.controller.state


@pytest.mark.parametrize(
    ("settings", "fields", "forecast"),
    [
        ({}, {}, "the robot will follow"),
        ({}, {"seen": False}, "the robot will not move: nothing comes from the tracker"),
        ({}, {"number": 0}, "the robot will not move yet: there is no target"),
        ({}, {"lost": True}, "the robot will not move yet: the target is lost"),
        ({}, {"confidence": 0.4}, "the robot will not move yet: the tracker is unsure"),
        ({}, {"problem": "the images arrive late"}, "the robot will not move yet: the images arrive late"),
        ({}, {"distance": None}, "the robot will only turn: there is no range"),
        ({"max_speed": 0}, {}, "the robot will only turn: max_speed is 0"),
        ({}, {"distance": 1.5}, "the robot will not drive until the target is further away than the set distance"),
        ({"externally_guarded": False}, {}, "the robot will follow at 0.3 m/s at most, as it cannot see obstacles"),
    ],
)
def test_the_forecast_before_arming_comes_true(settings, fields, forecast):
    rig = Rig(**settings)
    rig.run(10, **fields)
    assert rig.controller.forecast(rig.now) == forecast
    rig.controller.arm(rig.now)
    commands = [command for command in rig.run(20, **fields) if command]
    assert (any(command.speed for command in commands), not commands) == ("follow" in forecast, "not move" in forecast)


def test_a_required_heartbeat_must_come_and_go_on():
    rig = Rig(heartbeat_timeout=0.5)
    with pytest.raises(InputError, match="heartbeat"):
        rig.controller.arm(rig.now)
    rig.controller.heartbeat = rig.now
    rig.controller.arm(rig.now)
    commands = rig.run(30)
    assert (commands[12].speed > 0, commands[16], commands[-1], rig.controller.armed) == (True, (0, 0), None, False)
