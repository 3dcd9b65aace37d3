from dataclasses import replace

import numpy as np
import pytest

from drlis_tracker_ros.trackers.selector.plan import state_of
from drlis_tracker_ros.training.selector.q_learning import SelectorTransition, q_values
from drlis_tracker_ros.training.selector.tuning import TUNING

FRESH, DRIFTED = state_of(0, 0, 0, 1), state_of(0, 5, 0.5, 1)
COSTS = np.array([1.0, 0.0])
# The model is always right. The light tracker is right once, and wrong from then on.
TRANSITIONS = [
    SelectorTransition(FRESH, 0, 0.0, 0.0, FRESH),
    SelectorTransition(DRIFTED, 0, 0.0, 0.0, FRESH),
    SelectorTransition(FRESH, 1, 0.0, 0.0, DRIFTED),
    SelectorTransition(DRIFTED, 1, 0.3, 0.0, DRIFTED),
] * 15_000


@pytest.mark.parametrize(
    ("price", "discount", "choices"), [(0.1, 0.8, [1, 0]), (0.4, 0.8, [1, 0]), (0.4, 1e-4, [1, 1]), (0.9, 0.8, [1, 1])]
)
def test_the_price_and_the_discount_decide_when_the_model_runs(price, discount, choices):
    q = q_values(TRANSITIONS, COSTS, price, discount)[[list(FRESH), list(DRIFTED)], :].sum(1) - price * COSTS
    assert q.argmax(1).tolist() == choices


def test_the_values_solve_bellmans_equation():
    without_standard_error = replace(TUNING, return_deviation=0.0, return_deviation_per_price=0.0)
    values = q_values(TRANSITIONS, COSTS, 0.1, 0.8, without_standard_error)
    assert values[list(FRESH), 1].sum() == pytest.approx(-0.8 * 0.1 / (1 - 0.8**2), abs=0.002)
