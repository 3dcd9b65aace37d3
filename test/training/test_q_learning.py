import numpy as np
import pytest

from drlis_tracker_ros.selector.plan import state_of
from drlis_tracker_ros.training import q_learning
from drlis_tracker_ros.training.q_learning import Step, q_values

FRESH, DRIFTED = state_of(0, 0, 0, 1), state_of(0, 5, 0.5, 1)
COSTS = np.array([1.0, 0.0])
# The model is always right. The light tracker is right once, and wrong from then on.
STEPS = [
    Step(FRESH, 0, 0.0, 0.0, FRESH),
    Step(DRIFTED, 0, 0.0, 0.0, FRESH),
    Step(FRESH, 1, 0.0, 0.0, DRIFTED),
    Step(DRIFTED, 1, 0.3, 0.0, DRIFTED),
] * 15_000


@pytest.mark.parametrize(
    ("price", "discount", "choices"), [(0.1, 0.8, [1, 0]), (0.4, 0.8, [1, 0]), (0.4, 1e-4, [1, 1]), (0.9, 0.8, [1, 1])]
)
def test_the_price_and_the_discount_decide_when_the_model_looks(price, discount, choices):
    q = q_values(STEPS, COSTS, price, discount)[[list(FRESH), list(DRIFTED)], :].sum(1) - price * COSTS
    assert q.argmax(1).tolist() == choices


def test_the_values_solve_bellmans_equation(monkeypatch):
    for name in ("DOUBT", "DOUBT_PER_PRICE"):
        monkeypatch.setattr(q_learning, name, 0.0)
    values = q_values(STEPS, COSTS, 0.1, 0.8)
    assert values[list(FRESH), 1].sum() == pytest.approx(-0.8 * 0.1 / (1 - 0.8**2), abs=0.002)
