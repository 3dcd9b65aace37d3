"""The tuned numbers of the selector's training."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

_PRICES = (0.003, 0.012, 0.025, 0.04, 0.055, 0.07, 0.085, 0.1, 0.115, 0.13, 0.145, 0.16, 0.18, 0.21, 0.26, 0.4)


@dataclass(frozen=True)
class SelectorTrainingTuning:
    """An error is 1 - IoU. A price is the error that is accepted to save the cost of one frame of the model."""

    # The training sequences (sequences.py).
    sequence_frames: int = 90
    """The most frames in a sequence. Three seconds hold several runs of light frames."""
    face_share: float = 0.1
    """The share of the sequences that are animated photos of faces, so that the Haar tracker has targets."""
    min_face_size: float = 30
    """In pixels. A smaller face has too little detail for the detector."""

    # Recording transitions under random plans (policy_training.py).
    model_shares: tuple[float, ...] = (0.06, 0.12, 0.25, 0.5)
    """Each sequence is played once for each of these chances that the model gets a frame, to vary the run lengths."""
    light_odds: Mapping[str, float] = field(default_factory=lambda: {"lk": 8.0, "flow": 1.0, "ivt": 1.0, "haar": 4.0})
    """The light trackers' relative odds. `lk` is chosen most in practice, and `haar` can run on few sequences."""
    off_target_error: float = 0.9
    """A box with a larger error is off the target."""
    off_target_frames: int = 10
    """An episode ends where the box is off the target for this many frames in a row."""

    # Q-learning (q_learning.py).
    prices: tuple[float, ...] = _PRICES
    """One level is learned at each price. They are closest together where the model's share changes fastest."""
    typical_costs: Mapping[str, float] = field(
        default_factory=lambda: {"drlis": 1.3, "drlis-large": 2.6, "lk": 0.06, "flow": 0.1, "ivt": 0.33, "haar": 2.0}
    )
    """Milliseconds a frame. Their ratios price future frames in Q. The current frame is priced at run time."""
    learning_rate: float = 0.5
    """The step of Eq. 2. It can be large, because each step averages over all transitions."""
    sweeps: int = 120
    """Passes over the transitions, which are enough for Q to converge at the default discount."""
    return_deviation: float = 0.3
    return_deviation_per_price: float = 3.0
    """The assumed deviation of one return, and its rise with the price. They give each choice's standard error."""
    softness: float = 0.002
    """The softmax temperature β, as an error. It is small, so that only near ties are decided by chance."""

    # Evaluating the learned levels (policy_training.py).
    evaluation_share: float = 0.25
    """The share of the sequences on which each level is evaluated. Every level plays each of them, which is slow."""
    search_every: int = 8
    """The most frames between two searches for a lost target, as under a tight budget."""


TUNING = SelectorTrainingTuning()
