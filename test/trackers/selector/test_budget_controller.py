import pytest

from drlis_tracker_ros.trackers.selector.budget_controller import BudgetController, Load
from drlis_tracker_ros.trackers.selector.policy import read_policy

FAST = {"drlis": 2.0, "drlis-large": 4.0, "lk": 0.15, "flow": 0.2}


def selections(controller, seconds, spare, costs=FAST, cpu_budget=0.25, decoding_ms=0.0):
    """Returns the selections for a 30 Hz tracker that spends its whole budget, or what its model needs if less."""
    found, share = [], 0.12
    for _ in range(round(10 * seconds)):
        load = Load(0.1, 3, 3, 100 * share, 3 * decoding_ms, 100 * share + 4, costs)
        found.append(controller.select(load, cpu_budget, spare, "other processes"))
        share = min(found[-1].budget, 0.03 * costs[found[-1].plan.model])
    return found


def test_the_budget_falls_within_a_second_of_load_and_recovers_within_three():
    controller = BudgetController(read_policy())
    free = selections(controller, 2, 1.5)[-1]
    assert (free.plan.model, free.budget, free.receiving) == ("drlis-large", 0.25, pytest.approx(0.04, abs=1e-3))
    busy = selections(controller, 5, 0.0)
    assert busy[9].budget < 0.04
    assert {(s.budget, s.frame_every, s.plan.model) for s in busy[20:]} == {(0.025, 1, busy[-1].plan.model)}
    assert "because of other processes" in busy[-1].reason
    assert selections(controller, 3, 1.5)[-1].plan == free.plan


def test_a_short_idle_period_does_not_raise_the_budget():
    controller = BudgetController(read_policy())
    selections(controller, 3, 0.0)
    assert max(s.budget for s in selections(controller, 1, 2.0)) == 0.025


@pytest.mark.parametrize(
    ("options", "every"),
    [
        ({"spare": 2, "decoding_ms": 20}, 1),
        ({"spare": 0, "decoding_ms": 20}, 3),
        ({"spare": 2, "cpu_budget": 0.002}, 4),
    ],
)
def test_frames_are_skipped_only_when_decoding_or_the_lightest_tracker_is_too_much(options, every):
    assert selections(BudgetController(read_policy()), 3, **options)[-1].frame_every == every
