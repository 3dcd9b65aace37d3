"""The promise that no 10 s cost more than the budget and 5%."""

import random

import numpy as np
import pytest

from drlis_tracker_ros import create_tracker
from drlis_tracker_ros.trackers.selector.spending_limit import SpendingLimit


def worst_window(costs, frames):
    return np.convolve(costs, np.ones(frames), "valid").max() / frames


@pytest.mark.parametrize("seed", range(20))
def test_any_demand_is_held_to_the_budget_and_gets_most_of_it(seed):
    rng, limit, spent = random.Random(seed), SpendingLimit(), []
    rate, largest = rng.choice([8, 16, 32]), rng.uniform(4, 15)
    for index in range(60 * rate):
        spent.append(rng.uniform(0.3, 1) * largest if limit.allows(index / rate, largest) else 0.0)
        limit.add(index / rate, 1.0, spent[-1])
        assert not limit.is_exceeded
    assert worst_window(spent, 10 * rate) <= 1.05
    assert np.mean(spent) > 0.8


def test_a_frame_that_no_window_can_pay_for_still_runs_now_and_then_and_is_reported():
    limit, runs = SpendingLimit(), []
    for index in range(250):
        runs += [index] if (allowed := limit.allows(index / 8, 500)) else []
        limit.add(index / 8, 1.0, 500.0 * allowed)
    assert (runs, limit.is_exceeded) == ([0, 80, 160, 240], True)


def test_the_default_budget_is_a_quarter_of_a_core_at_any_frame_rate(scene, tmp_path):
    (tmp_path / "costs.json").write_text('{"drlis": 20, "lk": 0.5}')
    tracker = create_tracker("selector", "cpu", costs=tmp_path / "costs.json", identity=False)
    tracker.init(scene.image(0), scene.box(0), 5.0)
    estimates = [tracker.update(scene.image(index), 5 + index / 8) for index in range(1, 60)]
    assert {estimate.tracker for estimate in estimates[20:]} == {"drlis"}


@pytest.mark.parametrize("identity", [True, False])
def test_the_selector_keeps_an_eighth_of_the_models_cost_through_a_loss(scene, tmp_path, identity):
    (tmp_path / "costs.json").write_text('{"drlis": 8, "lk": 0.5}')
    tracker = create_tracker("selector", "cpu", budget_ms=1, costs=tmp_path / "costs.json", identity=identity)
    meter, readings, estimates = tracker.box_tracker.switch.meter, [], []
    tracker.init(scene.image(0), scene.box(0))
    for index in range(1, 580):
        estimates.append(tracker.update(scene.image(min(index, 580 - index))))
        readings.append(meter.spent_in_all)
    skipped = [estimate for estimate in estimates if estimate.tracker == "skipped"]
    assert 0.8 < worst_window(np.diff(readings), 300) <= 1.05
    assert skipped
    assert all(estimate.confidence <= 0.2 for estimate in skipped)
    assert all(
        one.lost
        for index, one in enumerate(estimates)
        if {e.tracker for e in estimates[index - 5 : index + 1]} == {"skipped"}
    )
