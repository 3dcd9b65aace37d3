"""The actor θ, the critic ϕ, and the model that holds all the networks."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ....core.tracker import Action
from ..shapes import FC4, STATE, CandidateContext
from .predictor import Predictor, as_shift, two_layer_head

VALUE_SCALE = 30.0
"""The factor from the critic's output to the value of later frames, which keeps that output of the order of 1."""
RESTARTED_INDEX = FC4 + CandidateContext._fields.index("restarted")


class StateHead(nn.Module):
    """A network with two hidden layers that reads the state s.

    fc4 first passes through dropout and a bottleneck of four units. Without that, the few training clips are memorised.
    """

    def __init__(self, outputs: int) -> None:
        super().__init__()
        self.gate = nn.Sequential(nn.Dropout(0.3), nn.Linear(FC4, 4), nn.Tanh())
        self.layers = nn.Sequential(
            nn.Linear(4 + STATE - FC4, 100), nn.ReLU(), nn.Linear(100, 50), nn.ReLU(), nn.Linear(50, outputs)
        )

    def forward(self, state: Tensor) -> Tensor:
        gated = self.gate(0.25 * state[:, :FC4])
        out: Tensor = self.layers(torch.cat([gated, 3 * state[:, FC4:]], 1))
        return out


class Critic(nn.Module):
    """The critic Q(s, a, δ) of Eq. 11 and 12: the reward of the action a, plus the value of what follows it.

    Returns run to 200 while actions differ by about 1, so a single regression of Q would bury the differences in its
    noise. What follows is therefore split into a value shared by all actions and a small term for each. A shift or a
    first restart does not end the frame, so the best reward for ending it is added to those actions as well.
    """

    def __init__(self) -> None:
        super().__init__()
        self.reward = StateHead(len(Action))
        self.future = StateHead(1 + len(Action))
        self.aim = two_layer_head(FC4, 4)  # The shift that the critic itself would make.
        self.gain = nn.Sequential(nn.Linear(8, 50), nn.ReLU(), nn.Linear(50, 1))  # What a shift adds to Q.

    def terms(self, state: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The three terms of Q at δ = 0: each action's reward, the shared value that follows, and each action's own."""
        rewards, future = 3 * self.reward(state), self.future(state)
        best_ending = rewards[:, 1:].amax(1, keepdim=True).detach()
        restarted = state[:, RESTARTED_INDEX : RESTARTED_INDEX + 1]
        zero = torch.zeros_like(best_ending)
        rest_of_frame = torch.cat([best_ending, zero, zero, (1 - restarted) * best_ending], 1)
        return rewards, rest_of_frame + VALUE_SCALE * future[:, :1], future[:, 1:]

    def shift_value(self, state: Tensor, shift: Tensor) -> Tensor:
        """What δ adds to the reward of *continue*, from comparing δ with the critic's own estimate of the shift."""
        value: Tensor = self.gain(self._shift_errors(state, shift).abs())
        return value

    def shift_gradient(self, state: Tensor, shift: Tensor) -> Tensor:
        """∂Q/∂δ of Eq. 5. It is written out by hand, since ONNX Runtime has no automatic differentiation."""
        errors, weights = self._shift_errors(state, shift), dict(self.gain.named_parameters())
        active = self.gain[0](errors.abs()) > 0
        gradients: Tensor = 10 * ((weights["2.weight"] * active) @ weights["0.weight"]) * errors.sign()
        return gradients[:, 4:]

    def _shift_errors(self, state: Tensor, shift: Tensor) -> Tensor:
        """The errors of not shifting and of `shift`, both against the critic's own estimate of the shift."""
        aim = as_shift(self.aim(state[:, :FC4]))
        return 10 * torch.cat([aim, shift - aim], 1)

    def forward(self, state: Tensor, shift: Tensor | None = None) -> Tensor:
        """Q (K, 4) of each action in K states. δ affects only *continue*; the other actions have δ = 0 (Eq. 12)."""
        rewards, shared, per_action = self.terms(state)
        q = rewards + shared + per_action
        return q if shift is None else q + F.pad(self.shift_value(state, shift), (0, len(Action) - 1))


class DrlisModel(nn.Module):
    """All the networks: the prediction network ψ, the actor θ, the critic ϕ, and a head for the confidence."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.predictor = Predictor(name)
        self.actor = StateHead(len(Action))
        self.critic = Critic()
        self.confidence = StateHead(1)
