"""Obstacles from ray-cast depth images, at any mounting, and from scans."""

import math
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest

from drlis_tracker_ros.control.mounting import Mounting
from drlis_tracker_ros.control.obstacles import ObstacleMonitor
from drlis_tracker_ros.localization.camera_model import camera_model_from_fov
from drlis_tracker_ros.localization.depth import DepthImage
from drlis_tracker_ros.localization.point_cloud import point_cloud
from drlis_tracker_ros.localization.report import TargetReport
from drlis_tracker_ros.settings import FollowerSettings

SIZE = 320, 240
CAMERA = camera_model_from_fov(70, SIZE)
FULL_SPEED = FollowerSettings.max_speed
WALL, PERSON = ((7, -20, 0), (8, 20, 20)), ((3, -0.25, 0), (3.3, 0.25, 1.7))


def block(ahead, height, left=0.0, width=0.4, bottom=0.0):
    """The two opposite corners of a block, as forward, left and up from the floor below the camera."""
    return (ahead, left - width / 2, bottom), (ahead + 0.4, left + width / 2, height)


def depth_of(blocks, height, pitch, seed=0):
    """A depth image of the floor and the blocks, with noise, holes and speckles."""
    rng, pixels = np.random.default_rng(seed), np.dstack(np.meshgrid(*map(np.arange, SIZE))).reshape(-1, 2) + 0.5
    rays = np.column_stack([CAMERA.rays(pixels), np.ones(len(pixels))]) @ Mounting.looking_ahead(pitch).rotation.T
    metres = np.where(rays[:, 2] < 0, -height / rays[:, 2], np.inf)
    for corners in blocks:
        crossings = (np.array(corners)[:, None] - [0, 0, height]) / rays
        enters, leaves = crossings.min(0).max(1), crossings.max(0).min(1)
        metres = np.where((enters < leaves) & (enters > 0), np.minimum(metres, enters), metres)
    metres *= rng.normal(1, 0.005, len(metres))
    metres[rng.random(len(metres)) < 0.05] = 0
    metres[rng.random(len(metres)) < 0.0005] = 0.5
    return metres.reshape(SIZE[::-1]).astype(np.float32)


class Rig:
    def __init__(self, height=0.8, pitch=0.0, mounting=None, **settings):
        self.monitor, self.settings, self._pose = ObstacleMonitor(), FollowerSettings(**settings), (height, pitch)
        self._mounting, self._seed = mounting or Mounting.looking_ahead(), 0

    def see(self, *blocks, spoil=lambda metres: metres):
        self._seed += 1
        cloud = point_cloud(DepthImage(spoil(depth_of([WALL, *blocks], *self._pose, self._seed)), 1.0), CAMERA, SIZE)
        self.monitor.add_depth(TargetReport(**cloud._asdict()), self._mounting, self.settings, 0.0)
        return self.limit()

    def scan(self, ranges, rotation=None, offset=(0, 0, 0)):
        fields = {"angle_min": -math.pi, "angle_increment": math.tau / 360, "range_min": 0.15, "range_max": 12.0}
        scan = SimpleNamespace(ranges=ranges, **fields)
        self.monitor.add_scan(scan, np.eye(3) if rotation is None else rotation, np.array(offset), 0.0, 0.0)
        return self.limit()

    def limit(self):
        return 0.0 if self.monitor.problem(0.0) else self.monitor.speed_limit(self.settings, 0.0, 0.0)


def ranges_with(metres, degrees=0):
    ranges = np.full(360, math.inf)
    ranges[(np.arange(-2, 3) + 180 + degrees) % 360] = metres
    return ranges


@pytest.mark.parametrize(
    ("height", "pitch"), [*product([0.15, 0.4, 0.9, 1.6], [-35, -15, 0, 15, 35]), (0.9, 60), (1.6, 60), (2.2, 70)]
)
def test_the_floor_is_no_obstacle_at_any_unknown_mounting_and_someone_who_steps_in_is(height, pitch):
    rig = Rig(height, pitch)
    assert min(rig.see(PERSON) for _ in range(3)) > (FULL_SPEED if pitch > -30 else 0.5)
    assert rig.see(PERSON, block(0.55, 1.7)) == 0
    assert rig.see(PERSON) > 0.5


@pytest.mark.parametrize("seed", range(10))
def test_the_robot_can_always_stop_before_its_margin(seed):
    rng = np.random.default_rng(seed)
    ahead, deceleration, latency = rng.uniform((0.9, 0.3, 0.0), (2.5, 3.0, 0.6)).tolist()
    speed = Rig(0.4, deceleration=deceleration, latency=latency).see(block(ahead, 1.0))
    assert ahead - 0.75 < speed * latency + speed**2 / (2 * deceleration) < ahead - 0.6


@pytest.mark.parametrize(
    ("thing", "settings", "blocks"),
    [
        (block(0.6, 1.0, left=0.52), {"robot_width": 0.5}, False),
        (block(0.6, 1.0, left=0.52), {"robot_width": 0.9}, True),
        (block(0.62, 1.0, width=0.03), {}, True),
        (block(0.6, 0.7, bottom=0.62), {"robot_height": 0.5}, False),
        (block(0.6, 0.7, bottom=0.62), {}, True),
        (block(0.6, 0.02), {}, False),
        (block(1.0, 1.0), {"obstacle_margin": 1.0}, True),
    ],
    ids=["beside", "beside a wide robot", "a pole", "above a low robot", "a table", "a mat", "a larger margin"],
)
def test_what_counts_as_in_the_path(thing, settings, blocks):
    assert (Rig(0.45, 5, **settings).see(thing) == 0) is blocks


def test_it_stops_while_it_can_still_see_a_low_obstacle():
    rig = Rig(1.0)
    assert rig.see(block(2.6, 0.2)) > 0.8
    assert rig.see(block(1.65, 0.2)) == 0


def test_the_top_of_a_crate_that_fills_the_view_does_not_become_the_floor():
    rig = Rig(0.8, 45)
    assert rig.see() > FULL_SPEED
    assert rig.see(((0.1, -3, 0), (5, 3, 0.3))) == 0


def test_the_floor_is_found_again_after_a_glitch_in_the_depth():
    rig = Rig(0.5)
    rig.see()
    rig.see(spoil=lambda metres: 3 * metres)
    assert rig.see() > FULL_SPEED


def test_it_remembers_a_door_frame_that_has_left_the_image():
    rig = Rig()
    assert rig.see(block(0.9, 2.0, left=0.58)) > FULL_SPEED
    rig.monitor.move(0.8, 0.0)
    assert rig.see() > FULL_SPEED
    rig.monitor.move(0.0, 0.6)
    assert rig.see() == 0


def test_a_hole_over_the_path_may_be_something_too_near_to_measure():
    def with_hole(metres):
        metres[110:, 90:230] = 0
        return metres

    assert Rig().see(spoil=with_hole) == 0
    assert Rig(externally_guarded=True).see(spoil=with_hole) > FULL_SPEED


def test_depth_that_is_nearly_all_holes_is_no_guard():
    assert (
        Rig().see(PERSON, spoil=lambda metres: metres * (abs(metres - 3) < 0.03) * (np.arange(240) < 150)[:, None])
        == 0.3
    )


@pytest.mark.parametrize("source", ["depth", "scan"])
def test_a_source_that_goes_stale_is_a_problem(source):
    rig = Rig()
    assert (rig.see() if source == "depth" else rig.scan(ranges_with(5.0))) > FULL_SPEED
    assert not rig.monitor.problem(0.2)
    assert "stale" in rig.monitor.problem(0.25)


@pytest.mark.parametrize(
    ("ranges", "stops"),
    [
        (ranges_with(0.5), True),
        (ranges_with(-math.inf), True),
        (np.full(360, math.nan), True),
        (ranges_with(0.5, 90), False),
        (ranges_with(0.5, 180), False),
        (ranges_with(0.0), False),
        (ranges_with(math.nan), False),
    ],
    ids=["ahead", "too near", "no readings", "beside", "behind", "zeros", "not numbers"],
)
def test_a_scan(ranges, stops):
    assert Rig().scan(ranges) == (0 if stops else math.inf)


def test_a_scanners_mounting_counts():
    assert Rig().scan(ranges_with(0.5, 180), rotation=np.diag([-1.0, -1, 1])) == 0
    assert Rig().scan(ranges_with(0.9), offset=(-0.4, 0, 0)) == 0 < Rig().scan(ranges_with(0.9))
