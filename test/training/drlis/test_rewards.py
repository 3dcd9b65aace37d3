"""The rewards of Eq. 7 to 10, and this project's additions to them."""

import pytest

from drlis_tracker_ros import Action
from drlis_tracker_ros.trackers.drlis.shapes import CONTEXT_SLICE, STATE, CandidateContext
from drlis_tracker_ros.training.drlis.tuning import ACTOR_CRITIC

torch = pytest.importorskip("torch")
rewards = pytest.importorskip("drlis_tracker_ros.training.drlis.rewards")


def row(offset, visible=True, restarted=False):
    """One row of experience, whose ground truth lies `offset` box widths to the right of its box."""
    state = torch.zeros(1, STATE)
    state[0, CONTEXT_SLICE.start + CandidateContext._fields.index("restarted")] = restarted
    one = torch.ones(1)
    return rewards.Experience(state, torch.tensor([[offset, 0.0, 1, 1]]), one * visible, one, one, one, one)


def reward(rows, action, dx=0.0):
    return rewards.rewards(rows, torch.tensor([[dx, 0, 0, 0]]))[0, action].item()


@pytest.mark.parametrize(("dx", "expected"), [(0.2, 1), (0.001, 0), (-0.2, -1)])
def test_eq_7_rewards_a_shift_by_its_change_in_iou(dx, expected):
    assert reward(row(0.3), Action.CONTINUE, dx) == pytest.approx(expected - ACTOR_CRITIC.shift_cost)


@pytest.mark.parametrize(("offset", "stop", "restart"), [(0.1, 10, -1), (0.3, 0, 0), (1.1, -5, 1)])
def test_eq_9_and_10_reward_stopping_on_the_target_and_restarting_off_it(offset, stop, restart):
    assert reward(row(offset), Action.IGNORE) == stop
    assert reward(row(offset), Action.RESTART) == restart - ACTOR_CRITIC.restart_cost


def test_a_loose_box_is_worth_more_than_a_wrong_one():
    assert reward(row(1.1), Action.IGNORE) < reward(row(0.6), Action.IGNORE) < reward(row(0.3), Action.IGNORE)


def test_lost_pays_only_when_the_box_is_off_the_target():
    for rows, right in [(row(0.0, False, True), True), (row(2.0, True, True), True), (row(0.5, True, True), False)]:
        assert (reward(rows, Action.RESTART) > reward(rows, Action.IGNORE)) == right


def test_an_update_on_the_wrong_thing_is_the_worst_stop():
    assert reward(row(0.9), Action.UPDATE) < reward(row(0.9), Action.IGNORE)
