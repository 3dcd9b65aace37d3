import math
import random
from collections import Counter
from itertools import pairwise
from statistics import fmean

import cv2
import numpy as np
import pytest

from drlis_tracker_ros import Action, Box, InputError
from drlis_tracker_ros.registry import create_box_tracker
from drlis_tracker_ros.sim.pillar_scene import FRAMES
from drlis_tracker_ros.trackers.drlis.weights import MODELS, SHIPPED
from drlis_tracker_ros.trackers.selector.plan import ROWS, SelectionPlan, state_of
from drlis_tracker_ros.trackers.selector.tuning import TUNING

MAX_LIGHT_FRAMES = TUNING.max_light_frames
BLACK = np.zeros((480, 640, 3), np.uint8)
ONLY_LK = SelectionPlan(["drlis", "lk"], [[0.0, 1.0]] * len(ROWS), [0.0, 0.0], 0.001)


def track_scene(tracker, scene, indices):
    tracker.init(scene.image(indices[0]), scene.box(indices[0]))
    return [tracker.update(scene.image(index)) for index in indices[1:]]


def mean_cost(estimates, costs):
    passes = [3 if Action.RESTART in e.actions else int(bool(e.actions) or not e.lost) for e in estimates]
    return fmean(count * costs[e.tracker] for count, e in zip(passes, estimates, strict=True))


@pytest.mark.parametrize("budget", [4, 6, 15, 40])
def test_it_keeps_the_budget_and_the_target_through_an_occlusion(selector, costs, scene, budget):
    estimates = track_scene(selector(budget), scene, range(FRAMES))
    assert 0.45 * budget < mean_cost(estimates, costs) <= 1.1 * budget
    assert fmean(e.lost for i, e in enumerate(estimates, 1) if not scene.visible_share(i)) > 0.8
    assert not estimates[-1].lost
    assert estimates[-1].box.iou(scene.box(FRAMES - 1)) > 0.55
    assert all(after.tracker in MODELS for before, after in pairwise(estimates) if before.lost != after.lost)


def test_a_restart_behind_the_pillar_does_not_take_up_the_passer_by(tmp_path, scene):
    (tmp_path / "costs.json").write_text('{"drlis": 2.094, "drlis-large": 2.975, "lk": 0.425, "flow": 0.533}')
    tracker = create_box_tracker("selector", "cpu", budget_ms=1.047, costs=tmp_path / "costs.json")
    assert min(estimate.box.x for estimate in track_scene(tracker, scene, range(100, FRAMES, 3))) > 200


def test_a_generous_budget_takes_the_large_model_for_every_frame(selector, scene):
    assert {e.tracker for e in track_scene(selector(100), scene, range(20))} == {"drlis-large"}


def test_a_run_with_fixed_costs_repeats(selector, scene):
    tracker = selector(5)
    assert track_scene(tracker, scene, range(120, 200)) == track_scene(tracker, scene, range(120, 200))


def test_a_switch_of_model_does_not_move_the_box(selector, scene):
    tracker = selector(100)
    estimates = track_scene(tracker, scene, range(2))
    for index in range(2, 120):
        tracker.budget_ms = 3.5 if 30 < index < 80 else 100
        tracker.switch.plan = SelectionPlan([MODELS[index // 10 % 2]]) if index > 90 else tracker.switch.plan
        estimates.append((tracker.switch if index > 90 else tracker).update(scene.image(index)))
    assert {*MODELS, "lk"} <= {e.tracker for e in estimates}
    assert not any(e.lost for e in estimates)
    assert min(a.box.iou(b.box) for a, b in pairwise(estimates)) > 0.65


def test_light_frames_do_not_update_the_model_and_can_only_lower_the_confidence(selector, scene):
    switch = selector(5).switch
    switch.plan = ONLY_LK
    track_scene(switch, scene, range(1))
    model = switch.models["drlis"]
    appearance, colours = model.engine.appearance, model.track.mean_descriptor
    light = [switch.update(scene.image(index)) for index in range(1, MAX_LIGHT_FRAMES + 1)]
    assert {e.tracker for e in light} == {"lk"}
    assert (model.engine.appearance is appearance, model.track.mean_descriptor is colours) == (True, True)
    by_model, after = (switch.update(scene.image(MAX_LIGHT_FRAMES + index)) for index in (1, 2))
    assert (by_model.tracker, after.tracker) == ("drlis", "lk")
    assert 0 < after.confidence <= by_model.confidence


def test_a_failed_check_calls_drlis_on_the_same_frame(selector, scene):
    switch = selector(5).switch
    switch.plan = ONLY_LK
    assert track_scene(switch, scene, range(4))[-1].tracker == "lk"
    estimate = switch.update(BLACK)
    assert (estimate.tracker, estimate.lost) == ("drlis", True)


def test_while_lost_searches_become_rare_until_the_old_surroundings_return(selector, costs, scene):
    tracker = selector(2)
    track_scene(tracker, scene, range(10))
    lost = [tracker.update(BLACK) for _ in range(300)]
    assert all(e.lost for e in lost)
    assert 0 < mean_cost(lost[40:], costs) <= 1.05 * 2
    while not tracker.update(BLACK).actions:
        pass
    assert not [tracker.update(scene.image(10)) for _ in range(8)][-1].lost


def test_a_change_of_resolution_or_a_refused_box_keeps_the_target(selector, scene):
    tracker = selector(4)
    track_scene(tracker, scene, range(5))
    with pytest.raises(InputError, match="outside"):
        tracker.init(scene.image(5), (900, 0, 50, 50))
    boxes = [tracker.update(cv2.resize(scene.image(index), (1280, 960))).box for index in (5, 6, 7)]
    assert min(box.iou(Box(*(2 * value for value in scene.box(6)))) for box in boxes) > 0.65


def test_with_the_users_weights_only_that_model_is_loaded():
    assert list(create_box_tracker("selector", "cpu", weights=SHIPPED / "drlis").switch.models) == ["drlis"]


def test_choices_are_drawn_by_softmax_and_the_flow_is_read_only_when_it_matters():
    rng, flows = random.Random(0), []
    plan = SelectionPlan(["a", "b", "c"], [[0.0, 0.3 / 4, 9.0]] * len(ROWS), [0.0, 0.2, math.inf], 0.1)
    counts = Counter(plan.draw(lambda: flows.append(0) or 0.0, 2, 0.1, 0.9, rng) for _ in range(4000))
    assert (counts["b"] / counts["a"], counts["c"], flows) == (pytest.approx(math.e, rel=0.1), 0, [])

    values = [[0.0, 1.0] for _ in ROWS]
    values[state_of(0.1, 2, 0.1, 0.9)[0]] = [9.0, 0.0]
    plan = SelectionPlan(["a", "b"], values, [0.0, 0.0], 0.001)
    assert [plan.draw(lambda flow=flow: flow, 2, 0.1, 0.9, rng) for flow in (0.0, 0.03, 0.1)] == ["b", "b", "a"]
