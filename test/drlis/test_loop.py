import random
import shutil
from statistics import fmean

import cv2
import numpy as np
import pytest

from drlis_tracker_ros import Action, Box, InputError, create_tracker
from drlis_tracker_ros.drlis.loop import MAX_ACTIONS, MERGED
from drlis_tracker_ros.drlis.policies import cues_of
from drlis_tracker_ros.drlis.weights import SHIPPED
from drlis_tracker_ros.drlis.window import CELLS
from drlis_tracker_ros.sources.scene import FRAMES


def follow(tracker, scene, indices, convert=np.asarray):
    tracker.init(convert(scene.image(indices[0])), scene.box(indices[0]))
    return {index: tracker.update(convert(scene.image(index))) for index in indices[1:]}


def test_it_follows_loses_and_finds_the_target_with_all_four_actions(each_model, scene):
    estimates = follow(each_model, scene, range(FRAMES))
    in_view = {i: e for i, e in estimates.items() if scene.visible_share(i) > 0.99}
    hidden = [e for i, e in estimates.items() if not scene.visible_share(i)]
    assert fmean(e.box.iou(scene.box(i)) for i, e in in_view.items()) > 0.7
    assert fmean(e.lost for e in in_view.values()) < 0.03
    assert len(hidden) > 20
    assert fmean(e.lost for e in hidden) > 0.9
    assert max(e.confidence for e in hidden) < 0.5 < fmean(e.confidence for e in in_view.values())
    assert estimates[FRAMES - 1].box.iou(scene.box(FRAMES - 1)) > 0.6
    assert {action for e in estimates.values() for action in e.actions} == set(Action)


def test_grey_images_are_tracked(each_model, scene):
    estimates = follow(each_model, scene, range(40), lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2GRAY))
    assert estimates[39].box.iou(scene.box(39)) > 0.7


def test_a_new_init_repeats_the_run(tracker, scene):
    indices = range(150, 260, 2)
    assert follow(tracker, scene, indices) == follow(tracker, scene, indices)


def test_while_lost_it_keeps_its_box_and_model_and_searches_the_whole_frame(tracker, scene):
    last = follow(tracker, scene, range(10))[9]
    model = tracker.engine.appearance
    for _ in range(10):
        estimate = tracker.update(np.zeros((480, 640, 3), np.uint8))
        assert (estimate.lost, estimate.box, estimate.action) == (True, last.box, Action.RESTART)
    assert tracker.engine.appearance is model
    far = [tracker.update(scene.image(index)) for index in range(285, 297)][-1]
    assert not far.lost
    assert far.box.iou(scene.box(296)) > 0.6


@pytest.mark.parametrize(("action", "changes"), [(Action.UPDATE, True), (Action.IGNORE, False)])
def test_only_update_changes_the_feature_and_the_filter(tracker, scene, action, changes):
    tracker.policy = lambda verdict, allowed: action
    follow(tracker, scene, range(1 + MERGED))
    first, now = tracker.engine.first, tracker.engine.appearance
    assert (not np.array_equal(first.targets, now.targets)) == changes
    assert (not np.array_equal(first.weights, now.weights)) == changes


def test_no_policy_takes_more_than_ten_actions(tracker, scene):
    rng = random.Random(3)
    tracker.policy = lambda verdict, allowed: rng.choice([*allowed, *[allowed[0]] * 12])
    estimates = follow(tracker, scene, range(80)).values()
    assert max(len(e.actions) for e in estimates) == MAX_ACTIONS
    assert all(e.lost == (e.actions.count(Action.RESTART) == 2) for e in estimates)


def test_a_change_of_resolution_keeps_the_target(tracker, scene):
    follow(tracker, scene, range(5))
    estimate = tracker.update(cv2.resize(scene.image(5), (1280, 960)))
    assert estimate.box.iou(Box(*(2 * value for value in scene.box(5)))) > 0.7


@pytest.mark.parametrize("box", [(0, 0, 640, 480), (0, 200, 640, 4), (636, 476, 4, 4), (-50, -50, 90, 90)])
def test_extreme_boxes_stay_finite(tracker, scene, box):
    tracker.init(scene.image(0), box)
    for image in (scene.image(1), np.zeros((480, 640), np.uint8), scene.image(200), np.zeros((2, 2), np.uint8)):
        estimate = tracker.update(image)
        assert np.isfinite(estimate.box).all()
        assert 0 <= estimate.confidence <= 1


def test_update_needs_a_target(tracker, scene):
    with pytest.raises(InputError, match="call init"):
        tracker.update(scene.image(0))


def test_a_far_target_is_found_within_three_frames(each_model, scene):
    follow(each_model, scene, range(20))
    assert [each_model.update(np.full((480, 640, 3), 90, np.uint8)) for _ in range(9)][-1].lost
    found = [each_model.update(scene.image(index)) for index in range(290, 293)][-1]
    assert not found.lost
    assert found.box.iou(scene.box(292)) > 0.5


def test_a_steady_frame_takes_half_a_window_and_none_more_than_two(tracker, scene, monkeypatch):
    follow(tracker, scene, range(2))
    windows, look, costs = [], tracker.engine.look, []
    monkeypatch.setattr(tracker.engine, "look", lambda *given: windows.append(given[1]) or look(*given))
    for index in range(2, FRAMES, 2):
        windows.clear()
        tracker.update(scene.image(index))
        costs.append(sum((window.cells / CELLS) ** 2 for window in windows))
    assert sorted(costs)[len(costs) // 2] < 0.5
    assert 1.9 < max(costs) <= 2


def test_weights_that_take_only_the_whole_window_still_track(tracker, scene, tmp_path):
    """Earlier exports have fixed shapes."""
    onnx, fix = pytest.importorskip("onnx"), pytest.importorskip("onnxruntime.tools.onnx_model_utils")
    shutil.copytree(SHIPPED / "drlis", tmp_path / "fixed")
    for path in (tmp_path / "fixed").glob("*.onnx"):
        graph = onnx.load(path)
        fix.make_dim_param_fixed(graph.graph, "cells", CELLS)
        fix.make_dim_param_fixed(graph.graph, "pixels", 8 * CELLS)
        onnx.save(graph, path)
    fixed = create_tracker("drlis", "cpu", weights=tmp_path / "fixed")
    assert (tracker.engine.backend.any_window, fixed.engine.backend.any_window) == (True, False)
    fixed.init(scene.image(0), scene.box(0))
    assert min(fixed.update(scene.image(index)).box.iou(scene.box(index)) for index in range(1, 20)) > 0.7


def test_it_stays_on_its_target_while_a_double_in_other_colours_crosses(each_model, scene):
    x, y, width, height = map(round, box := scene.box(0))
    double = scene.image(0)[y : y + height, x : x + width, [1, 2, 0]]
    each_model.init(scene.image(0), box)
    for left in range(x + 2 * width, max(x - width, 0), -4):
        image = scene.image(0).copy()
        image[y : y + height, left : left + width] = double
        estimate = each_model.update(image)
    assert not estimate.lost
    assert estimate.box.iou(box) > 0.6


def test_online_tuning_changes_the_shifts_of_one_target_only(scene):
    tuned, plain = (create_tracker(name, device="cpu") for name in ("online-psi", "drlis"))
    for each in (tuned, plain):
        each.policy = lambda verdict, allowed: Action.UPDATE if cues_of(verdict).shifts else Action.CONTINUE
    first, again, untuned = (follow(each, scene, range(20)) for each in (tuned, tuned, plain))
    assert first == again
    assert first[1].box == pytest.approx(untuned[1].box, abs=1e-3)
    assert 0.8 < first[19].box.iou(untuned[19].box) < 0.9999
