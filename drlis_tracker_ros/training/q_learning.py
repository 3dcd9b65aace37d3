"""Eq. 1 and 2 of the selector's paper, on recorded steps."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..selector.plan import PARTS, State

LEARNING_RATE = 0.5
SWEEPS = 120
DOUBT, DOUBT_PER_PRICE = 0.3, 3.0
"""The spread of one step's return. A value is lowered by its standard error, so that luck does not get it chosen."""

Floats = NDArray[np.float64]


class Step(NamedTuple):
    state: State
    choice: int
    error: float
    cost: float
    """Beyond the choice's own, in frames of the model: for a failed check."""
    next_state: State | None
    """None where the target was lost for good."""


def q_values(steps: Sequence[Step], costs: Floats, price: float, discount: float) -> Floats:
    """The terms of Q (ROWS, choices) without each choice's own cost, so that another machine can put in its own."""
    state, choice, error, extra = (np.array(column) for column in list(zip(*steps, strict=True))[:4])
    following = np.array([step.next_state or step.state for step in steps])
    goes_on = np.array([step.next_state is not None for step in steps])
    basis, taken = _basis(), np.eye(len(costs))[choice]
    features, next_features = basis[state].sum(1), basis[following].sum(1)
    fits = np.linalg.inv([(features.T * mask) @ features + np.eye(basis.shape[1]) for mask in taken.T])
    # Eq. 1. An error that ends an episode would have gone on.
    reward = -error / np.where(goes_on, 1, 1 - discount) - price * extra
    doubt = (DOUBT + DOUBT_PER_PRICE * price) * np.sqrt(basis.shape[1] / (taken.sum(0) + 1))
    weights = np.zeros((basis.shape[1], len(costs)))
    for _ in range(SWEEPS):
        best = (next_features @ weights - doubt - price * costs).max(1)
        targets = features.T @ (taken * (reward + discount * goes_on * best)[:, None])
        weights += LEARNING_RATE * (np.einsum("cij,jc->ic", fits, targets) - weights)  # Eq. 2
    return np.asarray(basis @ weights - basis[:, :1] * doubt)


def _basis() -> Floats:
    """Each part's rows go with the square root of its bounds.

    Left free, they level off where the IoU does, and a high price then abandons a hard target in place of looking at
    it less often.
    """
    lines = [np.sqrt([0, *bounds]) for bounds in PARTS.values()]
    part = np.repeat(np.arange(len(PARTS)), list(map(len, lines)))
    slopes = np.eye(len(PARTS))[part] * np.concatenate([line / line[-1] for line in lines])[:, None]
    return np.column_stack([part == 0, slopes])
