"""Q-learning (Eq. 1 and 2) on recorded transitions, with Q as a linear function of the state."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...trackers.selector.plan import STATE_PARTS, State
from .tuning import TUNING, SelectorTrainingTuning

Floats = NDArray[np.float64]


class SelectorTransition(NamedTuple):
    """One decision of the selector, and what came of it."""

    state: State
    choice: int
    error: float
    extra_cost: float
    """The cost beyond the choice's own, in frames of the model. It is 1 after a failed check, and otherwise 0."""
    next_state: State | None
    """None if the target was lost for good, which ends the episode."""


def q_values(
    transitions: Sequence[SelectorTransition],
    costs: Floats,
    price: float,
    discount: float,
    tuning: SelectorTrainingTuning = TUNING,
) -> Floats:
    """Returns the table of Q, with the plan's `ROWS` as rows and a column for each choice.

    `costs` has each choice's cost in frames of the model. The table leaves out the cost of the current frame, so that
    each machine can put in its own. Values are lowered by their standard errors, so no rare choice wins by luck.
    """
    state, choice, error, extra_cost = (np.array(column) for column in list(zip(*transitions, strict=True))[:4])
    next_state = np.array([one.next_state or one.state for one in transitions])
    continues = np.array([one.next_state is not None for one in transitions])
    basis, chosen = _basis(), np.eye(len(costs))[choice]
    features, next_features = basis[state].sum(1), basis[next_state].sum(1)
    ridge_inverses = np.linalg.inv([(features.T * mask) @ features + np.eye(basis.shape[1]) for mask in chosen.T])
    # Eq. 1. The error that ends an episode counts as if it lasted for ever.
    reward = -error / np.where(continues, 1, 1 - discount) - price * extra_cost
    deviation = tuning.return_deviation + tuning.return_deviation_per_price * price
    standard_error = deviation * np.sqrt(basis.shape[1] / (chosen.sum(0) + 1))
    weights = np.zeros((basis.shape[1], len(costs)))
    for _ in range(tuning.sweeps):
        best_next = (next_features @ weights - standard_error - price * costs).max(1)
        targets = features.T @ (chosen * (reward + discount * continues * best_next)[:, None])
        weights += tuning.learning_rate * (np.einsum("cij,jc->ic", ridge_inverses, targets) - weights)  # Eq. 2
    return np.asarray(basis @ weights - basis[:, :1] * standard_error)


def _basis() -> Floats:
    """Returns the features of each row of Q: a constant, and for each part of the state the root of the bin's bound.

    If each row had a free value, the values would level off as the IoU nears 0. At a high price the policy would then
    abandon a hard target, when it should only run the model on it less often.
    """
    roots = [np.sqrt([0, *bounds]) for bounds in STATE_PARTS.values()]
    part = np.repeat(np.arange(len(STATE_PARTS)), list(map(len, roots)))
    slopes = np.eye(len(STATE_PARTS))[part] * np.concatenate([root / root[-1] for root in roots])[:, None]
    return np.column_stack([part == 0, slopes])
