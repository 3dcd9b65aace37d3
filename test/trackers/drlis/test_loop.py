"""The behaviour of the tracking loop with the shipped weights, on a generated scene."""

import random
from statistics import fmean

import cv2
import numpy as np
import pytest

from drlis_tracker_ros import Action, Box, InputError
from drlis_tracker_ros.registry import create_box_tracker
from drlis_tracker_ros.sim.pillar_scene import FRAMES
from drlis_tracker_ros.trackers.drlis.policies import context_in
from drlis_tracker_ros.trackers.drlis.search_region import CELLS
from drlis_tracker_ros.trackers.drlis.tuning import TUNING


def track_through(tracker, scene, indices, convert=np.asarray):
    """Starts on the first of the scene's frames `indices`, and returns the estimates of the others by index."""
    tracker.init(convert(scene.image(indices[0])), scene.box(indices[0]))
    return {index: tracker.update(convert(scene.image(index))) for index in indices[1:]}


def test_it_follows_loses_and_finds_the_target_with_all_four_actions(each_model, scene):
    estimates = track_through(each_model, scene, range(FRAMES))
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
    estimates = track_through(each_model, scene, range(40), lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2GRAY))
    assert estimates[39].box.iou(scene.box(39)) > 0.7


def test_a_new_init_repeats_the_run(tracker, scene):
    indices = range(150, 260, 2)
    assert track_through(tracker, scene, indices) == track_through(tracker, scene, indices)


def test_while_lost_it_keeps_its_box_and_model_and_searches_the_whole_frame(tracker, scene):
    last = track_through(tracker, scene, range(10))[9]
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
    tracker.policy = lambda score, allowed: action
    track_through(tracker, scene, range(1 + TUNING.merged_updates))
    first, now = tracker.engine.first_appearance, tracker.engine.appearance
    assert (not np.array_equal(first.templates, now.templates)) == changes
    assert (not np.array_equal(first.filter_weights, now.filter_weights)) == changes


def test_no_policy_takes_more_than_ten_actions(tracker, scene):
    rng = random.Random(3)
    tracker.policy = lambda score, allowed: rng.choice([*allowed, *[allowed[0]] * 12])
    estimates = track_through(tracker, scene, range(80)).values()
    assert max(len(e.actions) for e in estimates) == TUNING.max_actions
    assert all(e.lost == (e.actions.count(Action.RESTART) == 2) for e in estimates)


def test_a_change_of_resolution_keeps_the_target(tracker, scene):
    track_through(tracker, scene, range(5))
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
    track_through(each_model, scene, range(20))
    assert [each_model.update(np.full((480, 640, 3), 90, np.uint8)) for _ in range(9)][-1].lost
    found = [each_model.update(scene.image(index)) for index in range(290, 293)][-1]
    assert not found.lost
    assert found.box.iou(scene.box(292)) > 0.5


def test_a_steady_frame_takes_half_a_search_region_and_none_more_than_two(tracker, scene, monkeypatch):
    track_through(tracker, scene, range(2))
    regions, extract_features, costs = [], tracker.engine.extract_features, []
    monkeypatch.setattr(
        tracker.engine,
        "extract_features",
        lambda *arguments: regions.append(arguments[1]) or extract_features(*arguments),
    )
    for index in range(2, FRAMES, 2):
        regions.clear()
        tracker.update(scene.image(index))
        costs.append(sum((region.cells / CELLS) ** 2 for region in regions))
    assert sorted(costs)[len(costs) // 2] < 0.5
    assert 1.9 < max(costs) <= 2


def test_it_stays_on_its_target_while_a_copy_in_other_colours_crosses(each_model, scene):
    x, y, width, height = map(round, box := scene.box(0))
    distractor = scene.image(0)[y : y + height, x : x + width, [1, 2, 0]]
    each_model.init(scene.image(0), box)
    for left in range(x + 2 * width, max(x - width, 0), -4):
        image = scene.image(0).copy()
        image[y : y + height, left : left + width] = distractor
        estimate = each_model.update(image)
    assert not estimate.lost
    assert estimate.box.iou(box) > 0.6


def test_online_finetuning_changes_the_shifts_of_one_target_only(scene):
    tuned, plain = (create_box_tracker(name, device="cpu") for name in ("online-psi", "drlis"))
    for each in (tuned, plain):
        each.policy = lambda score, allowed: Action.UPDATE if context_in(score).shifts else Action.CONTINUE
    first, again, untuned = (track_through(each, scene, range(20)) for each in (tuned, tuned, plain))
    assert first == again
    assert first[1].box == pytest.approx(untuned[1].box, abs=1e-3)
    assert 0.8 < first[19].box.iou(untuned[19].box) < 0.9999
