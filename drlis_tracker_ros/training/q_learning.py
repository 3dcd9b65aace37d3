"""Eq. 1 and 2 of the selector's paper, on recorded steps."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..selector.plan import STATES

LEARNING_RATE = 0.5
SWEEPS = 300
OWN_SHARE = 0.02
"""How far a state may differ from the sum of its three parts. One needs some thousand steps to go its own way."""
DOUBT, DOUBT_PER_PRICE = 0.3, 3.0
"""The spread of one step's return. A value is lowered by its standard error, so that luck does not get it chosen."""

Floats = NDArray[np.float64]


class Step(NamedTuple):
    state: int
    choice: int
    error: float
    cost: float
    """Beyond the choice's own, in frames of the model: for a failed check, or a restart."""
    next_state: int
    """-1 where the target was lost for good."""


def q_values(steps: Sequence[Step], costs: Floats, price: float, discount: float) -> Floats:
    """Q (states, choices) without each choice's own cost, so that another machine can put in its own."""
    state, choice, error, extra, following = map(np.array, zip(*steps, strict=True))
    cell, shape = state * len(costs) + choice, (len(STATES), len(costs))
    tried = np.bincount(cell, minlength=np.prod(shape)).reshape(shape)
    spreads = np.array([_spread(counts) for counts in tried.T])
    # Eq. 1. An error that ends an episode would have gone on.
    reward = -error / np.where(following < 0, 1 - discount, 1) - price * extra
    doubt = (DOUBT + DOUBT_PER_PRICE * price) * np.sqrt(np.einsum("cii->ic", spreads))
    values = np.zeros(shape)
    for _ in range(SWEEPS):
        best = np.append((values - doubt - price * costs).max(1), 0.0)
        targets = np.bincount(cell, reward + discount * best[following], np.prod(shape)).reshape(shape)
        values += LEARNING_RATE * (np.einsum("cij,jc->ic", spreads, targets) - values)  # Eq. 2
    return np.asarray(values - doubt)


def _spread(counts: NDArray[np.int64]) -> Floats:
    """The map from each state's summed targets to its value: a step also teaches the states that share a part."""
    parts = np.array(STATES)
    features = np.hstack([*(part[:, None] == np.unique(part) for part in parts.T), OWN_SHARE * np.eye(len(parts))])
    normal = features.T @ (counts[:, None] * features) + np.eye(features.shape[1])
    return np.asarray(features @ np.linalg.solve(normal, features.T))
