import math
import struct
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from images import header
from simulation import camera_info, depth_image

from drlis_tracker_ros import Box, Estimate, InputError
from drlis_tracker_ros.localization.depth import read_depth, target_depth
from drlis_tracker_ros.localization.depth_images import TopicNames
from drlis_tracker_ros.localization.locator import TargetLocator
from drlis_tracker_ros.localization.tuning import TUNING
from drlis_tracker_ros.settings import TrackerSettings
from drlis_tracker_ros.sim.textures import TARGET, draw_person
from drlis_tracker_ros.sim.world import FOCAL
from drlis_tracker_ros.streaming.session import FrameResult, SelectedTarget

SIZE, BOX = (640, 480), Box(260, 90, 120, 300)
FRAME = 1 / 30


def person(metres=2.0, behind=6.0, box=BOX):
    depth = np.full(SIZE[::-1], behind, np.float32)
    draw_person(depth, box, 1.5, TARGET, (metres,))
    return depth


def depth_in(samples, box=BOX, **fields):
    return target_depth(read_depth(depth_image(samples, **fields)), box, SIZE)


@pytest.mark.parametrize("kind", ["<f4", ">f4", "<u2", ">u2"])
@pytest.mark.parametrize("size", [SIZE, (160, 120), (1280, 960)])
def test_every_unit_and_resolution_gives_metres(kind, size):
    samples = cv2.resize(person(), size, interpolation=cv2.INTER_NEAREST) * (1000 if "u" in kind else 1)
    padded = np.pad(samples, ((0, 0), (0, 7))).astype(kind)
    assert depth_in(padded, width=size[0]) == pytest.approx(2.0)


@pytest.mark.parametrize("seed", range(20))
def test_holes_noise_and_background_leave_the_targets_depth(seed):
    rng = np.random.default_rng(seed)
    metres, box = rng.uniform(0.5, 8), Box(*rng.uniform((-20, -40, 60, 150), (560, 250, 160, 400)))
    samples = (person(metres, metres * rng.uniform(1.3, 4), box) * rng.normal(1, 0.01, SIZE[::-1])).astype("f4")
    samples[rng.random(samples.shape) < rng.uniform(0, 0.6)] = rng.choice([0, np.nan, np.inf, -np.inf])
    assert depth_in(samples, box.scaled(rng.uniform(0.9, 1.4))) == pytest.approx(metres, rel=0.02)


def test_the_middle_of_the_box_need_not_be_the_target():
    assert depth_in(person(), Box(260, 270, 120, 120)) == 2.0  # between the legs


def test_something_in_front_or_a_wall_around_does_not_mislead():
    samples = person()
    samples[:, 240:295] = 1.0
    assert (depth_in(samples), depth_in(person(behind=2.0))) == (2.0, 2.0)


@pytest.mark.parametrize("behind", [6.0, 0.0])
def test_a_target_without_readings_has_no_depth_and_not_that_of_the_background(behind):
    assert depth_in(person(0.0, behind)) is None


@pytest.mark.parametrize("loosening", [1.0, 1.3, 1.6])
@pytest.mark.parametrize("walls", [1.7, 1.9, 2.0])
def test_someone_in_a_doorway_is_not_given_the_range_of_the_room_behind(walls, loosening):
    box = Box(240, 30, 160, 420)
    samples = person(1.9, 6.0, box)
    samples[:, :223] = samples[:, 417:] = walls
    assert depth_in(samples, box.scaled(loosening)) == pytest.approx(1.9, abs=0.21)
    samples[samples == np.float32(1.9)] = 0
    assert depth_in(samples, box) in (None, pytest.approx(walls))


def compressed_depth(samples, encoding, terms=(0, 0), codec="compressedDepth png"):
    data = struct.pack("<i2f", 0, *terms) + cv2.imencode(".png", samples.astype(np.uint16))[1].tobytes()
    return SimpleNamespace(format=f"{encoding}; {codec}", data=data)


def test_compressed_depth_gives_metres_in_both_encodings():
    metres, terms = person(), (10100.0, -1009.0)
    metres[0] = np.inf
    inverse = np.where(metres < 10, terms[0] / metres + terms[1], 0)
    for message in (
        compressed_depth(np.nan_to_num(1000 * metres, posinf=0), "16UC1"),
        compressed_depth(inverse, "32FC1", terms),
    ):
        samples, unit = read_depth(message)
        assert samples * unit == pytest.approx(np.nan_to_num(metres, posinf=0), rel=1e-3)


@pytest.mark.parametrize(
    ("codec", "length", "cause"), [("compressedDepth rvl", None, "png"), ("compressedDepth", 9, "no data")]
)
def test_compressed_depth_that_cannot_be_read_names_the_cause(codec, length, cause):
    message = compressed_depth(person(), "16UC1", codec=codec)
    with pytest.raises(InputError, match=cause):
        read_depth(SimpleNamespace(format=message.format, data=message.data[:length]))


class Rig:
    """Feeds a locator boxes and depth images, on a clock of its own."""

    def __init__(self, **settings):
        self.warnings, self.now = [], 0.0
        self.locator = TargetLocator(
            TrackerSettings(**settings), TopicNames("/rgb", "/depth", "/info"), self.warnings.append
        )
        self.locator.info, self.first = camera_info(), BOX

    def depth(self, samples, offset=0.0, **fields):
        self.locator.depths.add(depth_image(samples, round(1e9 * (100 + self.now + offset)), **fields), self.now)
        return list(self.locator.ready_locations(self.now))

    def frame(self, box=BOX, lost=False):
        self.now += FRAME
        stamp, target = round(1e9 * (100 + self.now)), SelectedTarget(1, self.first, SIZE)
        self.locator.add_result(FrameResult(header(stamp), SIZE, self.now, target, Estimate(box, lost, 0.9, "drlis")))
        return list(self.locator.ready_locations(self.now))

    def ranges(self, depths, offset=0.0, **fields):
        locations = [
            location for samples in depths for location in (*self.frame(), *self.depth(samples, offset, **fields))
        ]
        return [location.range for location in locations]


def test_a_box_waits_for_the_depth_of_its_own_frame_but_not_for_ever():
    rig = Rig()
    rig.depth(person(2.2))
    assert rig.frame() == []
    assert [location.range for location in rig.depth(person(2.0), 0.004)] == [2.0]
    locations = [location for _ in range(12) for location in rig.frame()]
    assert len(locations) >= 12 - math.ceil(TUNING.max_wait / FRAME)
    assert (locations[0].range, locations[-1].range, locations[-1].bearing) == (2.0, None, (0, 0, 1))


def test_a_loss_discards_the_boxes_that_wait():
    rig = Rig()
    rig.depth(person())
    rig.frame()
    assert [(location.result.estimate.lost, location.bearing) for location in rig.frame(lost=True)] == [(True, None)]


def test_the_filter_damps_noise_keeps_up_and_rejects_a_brief_jump():
    truth, noise = 2 + 0.8 * FRAME * np.arange(90), np.random.default_rng(0).normal(0, 0.03, 90)
    errors = Rig().ranges(map(person, truth + noise))[20:] - truth[20:]
    assert errors.std() < 0.75 * noise.std()
    assert abs(errors.mean()) < 0.01
    ranges = Rig().ranges(map(person, [2, 2, 2, 4, 2, 2, 4, 4, 4, 4]))
    assert ranges == [None, 2, 2, None, 2, 2, None, None, None, 4]


@pytest.mark.parametrize(
    ("offset", "fields", "cause"),
    [
        (0, {"frame_id": "depth_optical"}, "align_depth.enable"),
        (0, {"height": 360}, "640x360"),
        (0, {"encoding": "rgb8"}, "not depth"),
        (0, {"data": b"short"}, "but it has 5"),
        (7, {}, "/depth and /rgb"),
        (-7, {}, "/depth and /rgb"),
    ],
)
def test_unusable_depth_gives_no_range_and_the_cause(offset, fields, cause):
    rig = Rig()
    assert rig.ranges([person()] * 30, offset, **fields)[:25] == [None] * 25
    assert cause in rig.warnings[-1]


def test_depth_that_freezes_gives_no_range_and_its_age_grows():
    rig = Rig()
    rig.ranges(person(2 + 0.001 * index) for index in range(20))
    assert rig.ranges([person(2.019)] * 40)[-1] is None
    assert rig.locator.report(rig.frame()[-1], rig.now).depth_age > 1
    assert "frozen" in rig.warnings[-1]


def test_depth_without_noise_may_stay_the_same_until_the_target_moves():
    rig = Rig()
    assert rig.ranges([person()] * 40)[-1] == 2.0
    for _ in range(20):
        locations = rig.frame(BOX.scaled(1.3)) + rig.depth(person())
    assert locations[-1].range is None


def test_frames_that_coincide_can_be_declared_registered():
    assert Rig(depth_is_registered=True).ranges([person()] * 2, frame_id="other")[-1] == 2.0


def test_without_a_calibration_only_a_field_of_view_gives_a_bearing():
    uncalibrated, with_fov = Rig(), Rig(horizontal_fov=90)
    uncalibrated.locator.info = with_fov.locator.info = camera_info(k=[0] * 9)
    assert uncalibrated.frame()[0].bearing is None
    assert "horizontal_fov" in uncalibrated.warnings[0]
    assert with_fov.frame(Box.around(640, 240, 50, 50))[0].bearing == pytest.approx((0.5**0.5, 0, 0.5**0.5))


def test_a_range_without_depth_needs_a_height_and_a_whole_upright_target():
    def range_of(box, first=BOX, **settings):
        rig = Rig(**settings)
        rig.first = first
        return rig.frame(box)[0].range

    upright = 1.7 * FOCAL / BOX.height
    assert range_of(BOX) is None
    assert range_of(BOX, target_height=1.7) == pytest.approx(upright)
    assert range_of(Box.around(*BOX.centre, 120, 240), target_height=1.7) < 1.06 * upright
    for box in (BOX._replace(y=2), BOX._replace(y=178), BOX._replace(height=180)):
        assert range_of(box, target_height=1.7) is None
    assert range_of(BOX, first=BOX._replace(y=0), target_height=1.7) is None
