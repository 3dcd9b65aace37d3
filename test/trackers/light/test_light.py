import cv2
import numpy as np
import pytest

from drlis_tracker_ros import Box, InputError
from drlis_tracker_ros.core.frame import Frame
from drlis_tracker_ros.registry import create_box_tracker
from drlis_tracker_ros.trackers.light import ivt
from drlis_tracker_ros.trackers.light.haar import HaarTracker, cascade_file
from drlis_tracker_ros.trackers.light.horn_schunck import horn_schunck
from drlis_tracker_ros.trackers.light.patches import TARGET_SIDE, PatchVerifier

FOR_ANY_TARGET = ("lk", "flow", "ivt")


def texture(rng, side=240, cells=16):
    return cv2.resize(
        rng.integers(256, size=(cells, cells, 3), dtype=np.uint8), (side, side), None, 0, 0, cv2.INTER_CUBIC
    )


def moved(image, x, y):
    return cv2.warpAffine(
        image, np.array([[1, 0, x], [0, 1, y]], float), image.shape[1::-1], borderMode=cv2.BORDER_REFLECT
    )


def test_the_flow_measures_the_move_of_the_target():
    rng, misses = np.random.default_rng(0), []
    for _ in range(40):
        image, (x, y), box = texture(rng, cells=7), rng.uniform(-4, 4, 2), Box(80, 80, *rng.uniform(50, 80, 2).tolist())
        flow = PatchVerifier(Frame(image), box).patches(Frame(moved(image, x, y)), box).flow
        misses.append(np.hypot(flow.real * box.width / TARGET_SIDE - x, flow.imag * box.height / TARGET_SIDE - y))
    assert np.median(misses) < 0.7


def test_horn_schunck_tells_two_motions_apart():
    image = texture(np.random.default_rng(1), 48, 8)[..., 0].astype(np.float32)
    after = np.hstack([moved(image, 0, 0.5)[:, :24], moved(image, 0, -0.5)[:, 24:]])
    down = horn_schunck(image, after)[0].imag
    assert down[4:-4, 4:18].mean() > 0.25 > -0.25 > down[4:-4, 30:-4].mean()


@pytest.mark.parametrize("name", FOR_ANY_TARGET)
def test_it_tracks_repeatably_and_reports_a_loss(name, scene):
    tracker, runs = create_box_tracker(name), []
    for _ in range(2):
        tracker.init(scene.image(0), scene.box(0))
        runs.append([tracker.update(scene.image(index)) for index in range(1, 16)])
    assert runs[0] == runs[1]
    last = runs[0][-1]
    assert (last.tracker, last.lost) == (name, False)
    assert last.box.iou(scene.box(15)) > max(0.55, scene.box(0).iou(scene.box(15)))
    gone = tracker.update(np.zeros((480, 640), np.uint8))
    assert (gone.lost, gone.box, gone.confidence) == (True, last.box, 0)


@pytest.mark.parametrize("name", FOR_ANY_TARGET)
@pytest.mark.parametrize("box", [(0, 0, 640, 480), (636, 476, 4, 4), (-50, -50, 90, 90)])
def test_extreme_boxes_and_frames_stay_finite(name, box, scene):
    tracker = create_box_tracker(name)
    tracker.init(scene.image(0), box)
    for image in (scene.image(1), np.zeros((480, 640), np.uint8), scene.image(200), *[np.zeros((2, 2), np.uint8)] * 7):
        assert np.isfinite(tracker.update(image).box).all()


def test_the_incremental_subspace_equals_one_fitted_to_all_rows_at_once():
    rng = np.random.default_rng(2)
    rows = (rng.normal(size=(31, 6)) @ rng.normal(size=(6, 40)) + 3).astype(np.float32)
    subspace = ivt.Subspace(rows[0])
    for block in rows[1:].reshape(6, 5, 40):
        subspace.add(block, forgetting=1.0)
    np.testing.assert_allclose(subspace.mean, rows.mean(0), atol=1e-4)
    np.testing.assert_allclose(subspace.singular_values, np.linalg.svd(rows - rows.mean(0))[1][:6], rtol=1e-3)
    assert subspace.distances(rows).max() < 0.01


def test_more_flow_makes_ivt_draw_more_samples_further_apart(monkeypatch):
    image, box, drawn, sample_rows = texture(np.random.default_rng(3)), Box(80, 80, 64, 64), [], ivt._sample_rows
    tracker = create_box_tracker("ivt")
    monkeypatch.setattr(
        ivt, "_sample_rows", lambda patch, moves, warps: drawn.append(moves) or sample_rows(patch, moves, warps)
    )
    for step in (0, 5):
        tracker.init(image, box)
        tracker.update(moved(image, step, 0))
    _, still, _, fast = drawn
    assert len(fast) > 1.5 * len(still)
    assert fast.std() > 1.5 * still.std()
    assert fast.mean().real > 0.7


@pytest.mark.skipif(bool(cascade_file()), reason="this OpenCV has the detector")
def test_without_the_detector_haar_says_what_to_install():
    with pytest.raises(InputError, match="install opencv-contrib-python-headless"):
        create_box_tracker("haar")


@pytest.mark.skipif(not cascade_file(), reason="needs OpenCV 4, or the contrib modules of 5")
def test_haar_follows_a_face_and_only_a_face(scene):
    image = np.full((240, 240), 90, np.uint8)
    cv2.ellipse(image, (120, 120), (42, 56), 0, 0, 360, 190, -1)
    for x, y, width, height, shade in [(102, 108, 10, 5, 50), (138, 108, 10, 5, 50), (120, 148, 16, 4, 80)]:
        cv2.ellipse(image, (x, y), (width, height), 0, 0, 360, shade, -1)
    cv2.ellipse(image, (120, 133), (8, 3), 0, 0, 360, 130, -1)
    image, box = cv2.cvtColor(cv2.GaussianBlur(image, (0, 0), 3), cv2.COLOR_GRAY2BGR), Box(78, 70, 84, 105)
    assert HaarTracker().start(Frame(image), box)
    assert not HaarTracker().start(Frame(scene.image(0)), Box(370, 100, 80, 80))
    tracker = create_box_tracker("haar")
    tracker.init(image, box)
    assert tracker.update(moved(image, 20, 10)).box.iou(box._replace(x=98, y=80)) > 0.7
