import math

import numpy as np
import pytest
from simulation import follow

from drlis_tracker_ros.registry import MODELS, create_tracker
from drlis_tracker_ros.settings import FollowerSettings
from drlis_tracker_ros.sim.world import BOARD_CROSSES, PERSON_HEIGHT, SPEED, World

DISTANCE = FollowerSettings.distance


@pytest.fixture
def tracker():
    return create_tracker("drlis", "cpu")


def path(*corners):
    """Returns a walk through these points on the floor, at the scene's walking speed."""
    times = np.append(0, np.cumsum(abs(np.diff(corners)))) / SPEED
    return lambda time: (complex(np.interp(time, times, corners)), PERSON_HEIGHT)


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
    steps = follow(world, tracker, 10, depth=False, target_height=PERSON_HEIGHT, distance=distance)
    assert min(step.distance for step in steps) > min(distance - 0.3, start - 1e-6)
    assert start < 2 or steps[-1].distance < 3.4, "it does approach a target that it sees whole"


def distance_walked(time):
    return 0.3 * min(time, 5)
