"""The identity check around each tracker, with the shipped weights, on generated footage."""

import itertools
import math
from statistics import fmean

import cv2
import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from drlis_tracker_ros import Action, Box, InputError, create_tracker
from drlis_tracker_ros.control.tuning import TUNING as FOLLOWING
from drlis_tracker_ros.identity.tuning import TUNING
from drlis_tracker_ros.sim.contents import PERSON_HEIGHT, Person
from drlis_tracker_ros.sim.pillar_scene import FRAMES
from drlis_tracker_ros.sim.textures import TARGET
from drlis_tracker_ros.sim.world import World

EVERY_TRACKER = ["drlis", "drlis-large", "selector", "lk", "flow", "ivt"]


def started(name, scene, frames=10, **options):
    tracker = create_tracker(name, "cpu", **options)
    tracker.init(scene.image(0), scene.box(0))
    for index in range(1, frames):
        tracker.update(scene.image(index))
    return tracker


@pytest.mark.parametrize("name", EVERY_TRACKER)
def test_the_target_is_lost_behind_the_pillar_and_found_after_it(name, scene):
    tracker = started(name, scene, 1)
    estimates = {index: tracker.update(scene.image(index), index / 30) for index in range(2, FRAMES, 2)}
    hidden = [estimate for index, estimate in estimates.items() if not scene.visible_share(index)]
    shown = [not e.lost and e.box.iou(scene.box(i)) > 0.5 for i, e in estimates.items() if scene.visible_share(i) == 1]
    assert fmean(estimate.lost for estimate in hidden) > 0.8
    assert all(e.confidence <= 0.2 and e.identity_confidence <= 0.5 for e in estimates.values() if e.lost)
    assert fmean(shown) > 0.9
    assert all(e.box.iou(scene.box(index)) > 0.1 for index, e in estimates.items() if not e.lost)


@pytest.mark.parametrize("name", EVERY_TRACKER)
def test_nothing_is_claimed_after_a_pan_away_from_the_target(name, scene):
    tracker, first = started(name, scene, 1), scene.image(0)
    moves = (np.array([[1.0, 0, -5 * step], [0, 1, 0]]) for step in range(1, 70))
    estimates = [tracker.update(cv2.warpAffine(first, m, (640, 480), borderMode=cv2.BORDER_REPLICATE)) for m in moves]
    gone_at = math.ceil((scene.box(0).x + scene.box(0).width) / 5)
    assert not estimates[3].lost
    assert all(estimate.lost for estimate in estimates[gone_at + 6 :])


@pytest.mark.parametrize("name", ["drlis", "lk"])
def test_the_box_does_not_leave_with_someone_who_passes_in_front(name):
    passer_by = Person(lambda time: (complex(4.0, 1.3 - 0.65 * time), PERSON_HEIGHT))
    world = World(lambda _: (complex(4.6, 0), PERSON_HEIGHT), board=False, people=[passer_by])
    tracker, target = create_tracker(name, "cpu"), world.target_box(0)
    tracker.init(world.image(0), target, 0.0)
    estimates = [tracker.update(world.image(time), time) for time in np.arange(0.1, 4.5, 0.1)]
    assert all(estimate.box.iou(target) > 0.1 for estimate in estimates if not estimate.lost)
    assert not estimates[-1].lost
    assert estimates[-1].box.iou(target) > 0.6


def test_the_target_is_found_after_minutes_in_other_light_and_nothing_is_learned_meanwhile(scene):
    tracker = started("drlis", scene, 40)
    tracker.update(scene.image(40), 0.0)
    crops, others = tracker.verifier.model.crops(), tracker.verifier.model.others
    hidden = [index for index in range(FRAMES) if not scene.visible_share(index)]
    assert all(tracker.update(scene.image(index), 10.0 * step).lost for step, index in enumerate(hidden, 1))
    assert np.array_equal(tracker.verifier.model.crops(), crops)
    assert np.array_equal(tracker.verifier.model.others, others)
    for index in range(270, 290):
        estimate = tracker.update(cv2.convertScaleAbs(scene.image(index), alpha=0.7), 1000 + index / 30)
    assert not estimate.lost
    assert estimate.box.iou(scene.box(289)) > 0.5


@pytest.mark.parametrize("part", [(0.25, 0, 0.55, 0.22), (0.05, 0.15, 0.9, 0.42)], ids=["face", "torso"])
def test_a_part_of_a_person_keeps_its_size(part, scene):
    def part_of(box):
        return Box(box.x + part[0] * box.width, box.y + part[1] * box.height, part[2] * box.width, part[3] * box.height)

    tracker = create_tracker(device="cpu")
    tracker.init(scene.image(0), part_of(scene.box(0)))
    estimates = [tracker.update(scene.image(index)) for index in range(1, 45)]
    assert not any(estimate.lost for estimate in estimates)
    assert estimates[-1].box.height < 1.4 * part_of(scene.box(44)).height


def test_the_actors_decisions_are_still_reported(scene):
    estimate = started("drlis", scene).update(scene.image(10))
    assert estimate.actions[0] is Action.CONTINUE
    assert estimate.identity_confidence > 0.9
    assert started("drlis", scene, identity=False).update(scene.image(10)).identity_confidence is None


def test_the_models_memory_is_bounded(scene):
    tracker = started("lk", scene, 1)
    for step in range(1, 150):
        tracker.update(scene.image(abs(step % 20 - 10)), step / 2)
    model = tracker.verifier.model
    assert model.learned_views > 2 * TUNING.gallery
    assert (len(model.views), len(model.others)) == (TUNING.gallery + 3, TUNING.max_others)


def test_a_change_of_resolution_keeps_the_target(scene):
    tracker = started("drlis", scene)
    for index in range(10, 25):
        estimate = tracker.update(cv2.resize(scene.image(index), (960, 720)))
    assert not estimate.lost
    assert estimate.box.iou(scene.box(24).rescaled((640, 480), (960, 720))) > 0.5


@pytest.mark.parametrize("stamps", [[5.0] * 12, [100 - step for step in range(12)], [None] * 12])
def test_stamps_that_do_not_advance_count_as_30_a_second(stamps, scene):
    plain, stamped = started("drlis", scene, 1), started("drlis", scene, 1)
    for index, stamp in enumerate(stamps, 1):
        assert stamped.update(scene.image(index), stamp) == plain.update(scene.image(index))


@pytest.mark.parametrize("stamp", [math.nan, math.inf, "soon"])
def test_a_bad_stamp_is_refused_and_the_target_stays(stamp, scene):
    tracker = started("lk", scene)
    with pytest.raises(InputError, match="finite number of seconds"):
        tracker.init(scene.image(10), (400, 10, 40, 40), stamp)
    assert tracker.update(scene.image(10)).box.iou(scene.box(10)) > 0.5


def test_the_selector_pays_for_the_checks_and_slows_them_last(scene, tmp_path):
    (tmp_path / "costs.json").write_text('{"drlis": 10, "lk": 0.3}')
    outcomes = {}
    for budget in (40, 9, 3):
        tracker = started("selector", scene, 1, budget_ms=budget, costs=tmp_path / "costs.json").unlimited
        work_before = tracker.networks.work
        estimates = [tracker.update(scene.image(abs(index % 200 - 100))) for index in range(101, 500)]
        model_share = fmean(bool(estimate.actions) for estimate in estimates)
        checks_ms = 10 * (tracker.networks.work - work_before) / len(estimates)
        assert 10 * model_share + checks_ms < 1.25 * budget
        assert not any(estimate.lost for estimate in estimates)
        outcomes[budget] = model_share, checks_ms
    assert outcomes[9][0] < 0.8 * outcomes[40][0]
    assert outcomes[9][1] > 0.9 * outcomes[40][1]
    assert outcomes[3][1] < 0.8 * outcomes[40][1]


def test_checks_use_one_blas_thread_and_leave_the_programs_setting_alone(scene, monkeypatch):
    def blas_threads():
        return [pool["num_threads"] for pool in threadpool_info() if "numpy" in pool["filepath"]]

    solve, seen = np.linalg.solve, []
    monkeypatch.setattr(np.linalg, "solve", lambda *arrays: (seen.extend(blas_threads()), solve(*arrays))[1])
    with threadpool_limits(2):
        started("lk", scene)
        assert blas_threads() == [2]
    assert set(seen) == {1}


def test_a_loose_box_around_a_person_gets_the_check_for_people(scene):
    tracker = create_tracker(device="cpu")
    tracker.init(scene.image(0), scene.box(0).scaled(1.5))
    assert tracker.verifier.is_person


def test_after_a_long_absence_only_the_target_earns_the_confidence_to_drive():
    def confidences(clothes, frames):
        world = World(lambda _: (4, PERSON_HEIGHT), board=False, people=[], clothes=clothes)
        return [tracker.update(world.image(index / 10), next(stamps)).confidence for index in range(frames)]

    tracker, stamps = create_tracker(device="cpu"), itertools.count(0.1, 0.1)
    alone = World(lambda _: (4, PERSON_HEIGHT), board=False)
    tracker.init(alone.image(0), alone.target_box(0), 0.0)
    confidences(TARGET, 30)
    empty = World(lambda _: (-4, PERSON_HEIGHT), board=False, people=[]).image(0)
    for clothes, is_target in [((TARGET[0], (40, 40, 40)), False), (TARGET, True)]:
        assert [tracker.update(empty, next(stamps)) for _ in range(25)][-1].lost
        assert (max(confidences(clothes, 40)) > FOLLOWING.start_confidence) == is_target
