import math
from types import SimpleNamespace

import numpy as np
import pytest

from drlis_tracker_ros.benchmark.following import loop
from drlis_tracker_ros.benchmark.following.scenarios import walk_through
from drlis_tracker_ros.benchmark.following.sensors import SimulatedCamera
from drlis_tracker_ros.registry import MODELS, create_tracker
from drlis_tracker_ros.settings import FollowerSettings
from drlis_tracker_ros.sim.contents import Obstacle
from drlis_tracker_ros.sim.world import BOARD_CROSSES, PERSON_HEIGHT, SPEED, World

DISTANCE = FollowerSettings.distance


@pytest.fixture
def tracker():
    return create_tracker("drlis", "cpu")


def follow(world, tracker, seconds, target_height=0.0, **limits):
    """Returns the truth on each frame, with the point, the command and the state that the loop produced."""
    return [
        SimpleNamespace(
            time=world.time,
            place=world.place,
            distance=world.distance,
            visible=view.visible,
            centre=view.centre,
            point=location and location.range and np.multiply(location.range, location.bearing),
            command=command,
            state=state,
        )
        for view, location, command, state in loop.follow(
            world, tracker, seconds, SimulatedCamera(), FollowerSettings(**limits), target_height
        )
    ]


def path(*corners):
    return walk_through(corners, SPEED)[0]


@pytest.mark.parametrize(("height", "camera_height"), [(0.2, 0.85), (0.7, 0.4)])
def test_it_stops_before_a_crate_and_goes_on_once_that_is_gone(tracker, height, camera_height):
    crate = Obstacle(lambda time: 2.5 if time < 4.5 else 2.5 + 5j, 0.25, height)
    world = World(lambda _: (5 + 0.5j, PERSON_HEIGHT), camera_height, board=False, people=[], obstacles=[crate])
    steps = follow(world, tracker, 9)
    assert 0.3 < steps[4 * 30].place.real < 2.5 - 0.6
    assert (steps[4 * 30].state, steps[4 * 30].command.speed) == ("waiting: an obstacle is in the way", 0)
    assert abs(steps[-1].distance - DISTANCE) < 0.3


def test_it_holds_its_distance_round_corners_and_when_the_target_stops(tracker):
    steps = follow(World(path(2.2, 5, 5 + 3j, 8 + 3j, 10 + 1j), board=False), tracker, 17)
    assert max(abs(step.distance - DISTANCE) for step in steps if step.time > 3) < 0.3
    assert max(math.dist(s.point, s.centre) / math.hypot(*s.centre) for s in steps if s.visible == 1) < 0.03


@pytest.mark.parametrize("model", MODELS)
def test_it_stops_for_a_full_occlusion_and_resumes(model):
    steps = follow(World(), create_tracker(model, "cpu"), BOARD_CROSSES + 6)
    hidden = [step for step in steps if not step.visible]
    assert len(hidden) > 15
    assert {step.command for step in hidden} <= {(0, 0), None}
    assert steps[-1].state == "following"
    assert abs(steps[-1].distance - DISTANCE) < 0.3


@pytest.mark.parametrize("distance", [1.0, 3.0])
@pytest.mark.parametrize(
    "walk",
    [
        pytest.param(lambda time: (4.5, PERSON_HEIGHT), id="fills the frame"),
        pytest.param(lambda time: (1.5 + distance_walked(time), PERSON_HEIGHT), id="overfills it from the start"),
        pytest.param(lambda time: (4.5, np.interp(time, (3, 4), (PERSON_HEIGHT, 0.9))), id="crouches"),
        pytest.param(lambda time: (4.5, np.interp(time, (0.5, 9), (PERSON_HEIGHT, 0.9))), id="crouches slowly"),
    ],
)
def test_a_low_camera_without_depth_never_comes_too_close(tracker, walk, distance):
    world = World(walk, camera_height=0.25, board=False)
    start = world.distance
    steps = follow(world, tracker, 10, PERSON_HEIGHT, distance=distance, externally_guarded=True)
    assert min(step.distance for step in steps) > min(distance - 0.3, start - 1e-6)
    assert start < 2 or steps[-1].distance < 3.4, "it does approach a target that it sees whole"


def distance_walked(time):
    return 0.3 * min(time, 5)
