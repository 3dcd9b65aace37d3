from types import SimpleNamespace

import cv2
import pytest
from images import header, raw

from drlis_tracker_ros import Box, InputError
from drlis_tracker_ros.core.frame import Frame, ReducedFrame
from drlis_tracker_ros.core.stamped_image import StampedImage
from drlis_tracker_ros.registry import create_tracker
from drlis_tracker_ros.streaming.session import TrackingSession

FRAME = 10**9 // 30


def stamp(index):
    return 10**12 + index * FRAME


def jpeg(data, index):
    return StampedImage(SimpleNamespace(header=header(stamp(index)), format="jpeg", data=data))


@pytest.fixture
def tracker():
    return create_tracker("drlis", "cpu")


@pytest.fixture
def warnings():
    return []


@pytest.fixture
def session(tracker, warnings):
    return TrackingSession(tracker, 48 * 2**20, warnings.append)


@pytest.fixture
def play(session, scene):
    return lambda indices: [session.process_image(StampedImage(raw(scene.image(i), stamp=stamp(i)))) for i in indices]


def test_a_zero_stamp_means_the_newest_frame(session, play, scene):
    assert play(range(5)) == [None] * 5
    assert session.request_target(scene.box(4), 0).box == pytest.approx(scene.box(4))
    assert play([5])[0].box.iou(scene.box(5)) > 0.8


def test_a_box_on_a_past_frame_catches_up(session, play, scene):
    play(range(50))
    assert scene.box(5).iou(scene.box(49)) == 0
    assert session.request_target(scene.box(5), stamp(5)).box.iou(scene.box(49)) > 0.6


def test_a_box_waits_for_its_frame(session, play, scene):
    assert session.request_target(scene.box(3), stamp(3)) is None
    estimates = play(range(4))
    assert estimates[:3] == [None] * 3
    assert estimates[3].box == pytest.approx(scene.box(3))


@pytest.mark.parametrize(
    ("box", "at", "cause"),
    [(Box(700, 0, 50, 50), 0, "outside"), (Box(9, 9, 50, 50), 5, "no recent frame"), (Box(9, 9, 0, 0), 0, "no area")],
)
def test_a_refused_box_leaves_the_old_target(session, play, scene, warnings, box, at, cause):
    session.request_target(scene.box(0), 0)
    play(range(3))
    assert session.request_target(box, at) is None
    assert cause in warnings[0]
    assert play([3])[0].box.iou(scene.box(3)) > 0.7


def test_history_is_bounded(session, play, scene, warnings):
    play(range(100))
    assert session.request_target(scene.box(0), stamp(0)) is None
    assert "history_mb" in warnings[0]


def test_tracking_goes_on_after_a_bad_frame_and_a_jump_back_in_time(session, play, scene):
    session.request_target(scene.box(10), 0)
    play(range(10, 14))
    with pytest.raises(InputError, match="bytes"):
        session.process_image(jpeg(b"short", 14))
    assert play(range(5, 9))[-1].box.iou(scene.box(8)) > 0.7


def test_nothing_is_decoded_until_there_is_a_target_or_the_size_is_asked_for(session, scene):
    with pytest.raises(InputError, match="no image has come"):
        session.newest()
    assert session.process_image(jpeg(b"damaged", 0)) is None
    with pytest.raises(InputError):
        session.newest()
    session.process_image(jpeg(cv2.imencode(".jpg", scene.image(1))[1].tobytes(), 1))
    assert session.frame is None
    assert session.newest()[1].size == (640, 480)


@pytest.mark.parametrize("box_index", [0, 2], ids=["a past image", "the newest image"])
@pytest.mark.parametrize("box_comes_first", [False, True])
def test_each_image_is_decoded_once(session, scene, monkeypatch, box_index, box_comes_first):
    files = [cv2.imencode(".jpg", scene.image(index))[1].tobytes() for index in range(6)]
    decoded, imdecode = [], cv2.imdecode

    def counting_imdecode(data, mode):
        decoded.append(files.index(data.tobytes()))
        return imdecode(data, mode)

    monkeypatch.setattr(cv2, "imdecode", counting_imdecode)
    if box_comes_first:
        session.request_target(scene.box(box_index), stamp(box_index))
    for index, data in enumerate(files):
        estimate = session.process_image(jpeg(data, index))
        if index == 2 and not box_comes_first:
            assert session.newest()[1].size == (640, 480)
            assert session.request_target(scene.box(box_index), stamp(box_index))
    assert estimate.box.iou(scene.box(5)) > 0.7
    assert sorted(decoded) == list(range(0 if box_comes_first else box_index, 6))


def test_a_large_target_in_a_jpeg_is_decoded_smaller_and_tracked_at_full_size(session, scene):
    def track(index, factor):
        data = cv2.imencode(".jpg", cv2.resize(scene.image(index), (640 * factor + 1, 480 * factor)))[1].tobytes()
        estimate = session.process_image(jpeg(data, index))
        return estimate.box.iou(Box(*(factor * value for value in scene.box(index)))), type(session.frame)

    session.request_target(Box(*(4 * value for value in scene.box(0))), 0)
    overlaps, kinds = zip(*map(track, range(8), [4] * 5 + [2] * 3), strict=True)
    assert min(overlaps) > 0.75
    assert kinds == (Frame, *[ReducedFrame] * 4, Frame, ReducedFrame, ReducedFrame)
    assert session.frame.bgr().shape == (960, 1281, 3)


def test_a_box_on_a_frame_just_before_the_history_is_refused(tracker, warnings, scene):
    session = TrackingSession(tracker, 7 * scene.image(0).nbytes, warnings.append)
    for index in range(20):
        session.process_image(StampedImage(raw(scene.image(index), stamp=stamp(index))))
    assert session.request_target(scene.box(1), stamp(1)) is None
    assert "history_mb" in warnings[0]
