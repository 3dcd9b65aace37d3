import math

import numpy as np
import pytest
from simulation import follow

from drlis_tracker_ros.settings import FollowerSettings
from drlis_tracker_ros.sources.world import BOARD_CROSSES, SPEED, STATURE, World

DISTANCE = FollowerSettings.distance


def path(*corners):
    times = np.append(0, np.cumsum(abs(np.diff(corners)))) / SPEED
    return lambda time: (complex(np.interp(time, times, corners)), STATURE)


def test_it_holds_its_distance_round_corners_and_when_the_target_stops(tracker):
    moments = follow(World(path(2.2, 5, 5 + 3j, 8 + 3j, 10 + 1j), board=False), tracker, 17)
    assert max(abs(moment.distance - DISTANCE) for moment in moments if moment.time > 3) < 0.3
    assert max(math.dist(m.point, m.centre) / math.hypot(*m.centre) for m in moments if m.visible == 1) < 0.03


def test_it_stops_for_a_full_occlusion_and_resumes(each_model):
    moments = follow(World(), each_model, BOARD_CROSSES + 6)
    hidden = [moment for moment in moments if not moment.visible]
    assert len(hidden) > 15
    assert {moment.command for moment in hidden} <= {(0, 0), None}
    assert moments[-1].state == "following"
    assert abs(moments[-1].distance - DISTANCE) < 0.3


@pytest.mark.parametrize("distance", [1.0, 3.0])
@pytest.mark.parametrize(
    "walk",
    [
        pytest.param(lambda time: (4.5, STATURE), id="fills the frame"),
        pytest.param(lambda time: (1.5 + distance_walked(time), STATURE), id="overfills it from the start"),
        pytest.param(lambda time: (4.5, np.interp(time, (3, 4), (STATURE, 0.9))), id="crouches"),
        pytest.param(lambda time: (4.5, np.interp(time, (0.5, 9), (STATURE, 0.9))), id="crouches slowly"),
    ],
)
def test_a_low_camera_without_depth_never_comes_too_close(tracker, walk, distance):
    world = World(walk, camera_height=0.25, board=False)
    start, moments = world.distance, follow(world, tracker, 10, depth=False, target_height=STATURE, distance=distance)
    assert min(moment.distance for moment in moments) > min(distance - 0.3, start - 1e-6)
    assert start < 2 or moments[-1].distance < 3.4, "it does approach a target that it sees whole"


def distance_walked(time):
    return 0.3 * min(time, 5)
