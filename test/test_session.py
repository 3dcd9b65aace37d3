from types import SimpleNamespace

import cv2
import pytest
from images import header, raw

from drlis_tracker_ros import Box, InputError
from drlis_tracker_ros.frame import Frame, ShrunkFrame
from drlis_tracker_ros.session import Session

FRAME = 10**9 // 30


def stamp(index):
    return 10**12 + index * FRAME


@pytest.fixture
def warnings():
    return []


@pytest.fixture
def session(tracker, warnings):
    return Session(tracker, 48 * 2**20, warnings.append)


@pytest.fixture
def play(session, scene):
    return lambda indices: [session.take_image(raw(scene.image(i), stamp=stamp(i))) for i in indices]


def test_a_zero_stamp_means_the_newest_frame(session, play, scene):
    assert play(range(5)) == [None] * 5
    assert session.take_box(scene.box(4), 0).box == pytest.approx(scene.box(4))
    assert play([5])[0].box.iou(scene.box(5)) > 0.8


def test_a_box_on_a_past_frame_catches_up(session, play, scene):
    play(range(50))
    assert scene.box(5).iou(scene.box(49)) == 0
    assert session.take_box(scene.box(5), stamp(5)).box.iou(scene.box(49)) > 0.6


def test_a_box_waits_for_its_frame(session, play, scene):
    assert session.take_box(scene.box(3), stamp(3)) is None
    estimates = play(range(4))
    assert estimates[:3] == [None] * 3
    assert estimates[3].box == pytest.approx(scene.box(3))


@pytest.mark.parametrize(
    ("box", "at", "cause"),
    [(Box(700, 0, 50, 50), 0, "outside"), (Box(9, 9, 50, 50), 5, "no recent frame"), (Box(9, 9, 0, 0), 0, "no area")],
)
def test_a_refused_box_leaves_the_old_target(session, play, scene, warnings, box, at, cause):
    session.take_box(scene.box(0), 0)
    play(range(3))
    assert session.take_box(box, at) is None
    assert cause in warnings[0]
    assert play([3])[0].box.iou(scene.box(3)) > 0.7


def test_history_is_bounded(session, play, scene, warnings):
    play(range(100))
    assert session.take_box(scene.box(0), stamp(0)) is None
    assert "history_mb" in warnings[0]


def test_tracking_goes_on_after_a_bad_frame_and_a_jump_back_in_time(session, play, scene):
    session.take_box(scene.box(10), 0)
    play(range(10, 14))
    with pytest.raises(InputError, match="bytes"):
        session.take_image(raw(scene.image(14), data=b"short"))
    assert play(range(5, 9))[-1].box.iou(scene.box(8)) > 0.7


def test_a_large_target_in_a_jpeg_is_decoded_smaller_and_tracked_at_full_size(session, scene):
    def take(index, factor):
        data = cv2.imencode(".jpg", cv2.resize(scene.image(index), (640 * factor + 1, 480 * factor)))[1].tobytes()
        estimate = session.take_image(SimpleNamespace(header=header(stamp(index)), format="jpeg", data=data))
        return estimate.box.iou(Box(*(factor * value for value in scene.box(index)))), type(session.frame)

    session.take_box(Box(*(4 * value for value in scene.box(0))), 0)
    overlaps, kinds = zip(*map(take, range(8), [4] * 5 + [2] * 3), strict=True)
    assert min(overlaps) > 0.75
    assert kinds == (Frame, *[ShrunkFrame] * 4, Frame, ShrunkFrame, ShrunkFrame)
    assert session.frame.bgr().shape == (960, 1281, 3)
