"""The actor θ, the critic ϕ, and the whole model."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..tracker import Action
from .networks import Predictor, as_shift, head
from .shapes import FC4, STATE, Cues

VALUE_SCALE = 30.0
RESTARTED = FC4 + Cues._fields.index("restarted")


class StateHead(nn.Module):
    """Two hidden layers on the state. fc4 passes a narrow, noisy gate, or the few training clips are memorised."""

    def __init__(self, outputs: int, extra: int = 0) -> None:
        super().__init__()
        self.gate = nn.Sequential(nn.Dropout(0.3), nn.Linear(FC4, 4), nn.Tanh())
        self.layers = nn.Sequential(
            nn.Linear(4 + STATE - FC4 + extra, 100), nn.ReLU(), nn.Linear(100, 50), nn.ReLU(), nn.Linear(50, outputs)
        )

    def forward(self, state: Tensor) -> Tensor:
        seen = self.gate(0.25 * state[:, :FC4])
        out: Tensor = self.layers(torch.cat([seen, 3 * state[:, FC4:]], 1))
        return out


class Critic(nn.Module):
    """Q(s, a, δ): the reward of a, plus what follows it.

    Returns run to 200 while actions differ by about 1, so one regression of Q would bury the differences in its noise.
    What follows is therefore a value shared by all actions and a small term for each. A shift or a first restart
    leaves the frame open, so the best reward for ending it follows as well.
    """

    def __init__(self) -> None:
        super().__init__()
        self.reward = StateHead(len(Action))
        self.future = StateHead(1 + len(Action))
        self.aim = head(FC4, 4)
        self.gain = nn.Sequential(nn.Linear(8, 50), nn.ReLU(), nn.Linear(50, 1))

    def parts(self, state: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """For each action, at δ = 0: its reward, what follows whichever is taken, and its own effect on that."""
        rewards, future = 3 * self.reward(state), self.future(state)
        ending = rewards[:, 1:].amax(1, keepdim=True).detach()
        restarted = state[:, RESTARTED : RESTARTED + 1]
        closed = torch.zeros_like(ending)
        still_open = torch.cat([ending, closed, closed, (1 - restarted) * ending], 1)
        return rewards, still_open + VALUE_SCALE * future[:, :1], future[:, 1:]

    def shift_value(self, state: Tensor, shift: Tensor) -> Tensor:
        """What δ adds to the reward of continuing: it compares δ with the move that the critic would make."""
        value: Tensor = self.gain(self._misses(state, shift).abs())
        return value

    def slope(self, state: Tensor, shift: Tensor) -> Tensor:
        """∂Q/∂δ of Eq. 5, written out since ONNX Runtime has no autograd."""
        misses, weights = self._misses(state, shift), dict(self.gain.named_parameters())
        active = self.gain[0](misses.abs()) > 0
        slopes: Tensor = 10 * ((weights["2.weight"] * active) @ weights["0.weight"]) * misses.sign()
        return slopes[:, 4:]

    def _misses(self, state: Tensor, shift: Tensor) -> Tensor:
        aim = as_shift(self.aim(state[:, :FC4]))
        return 10 * torch.cat([aim, shift - aim], 1)

    def forward(self, state: Tensor, shift: Tensor | None = None) -> Tensor:
        """Q (K, 4). δ bears only on *continue*; the other actions have δ = 0 (Eq. 12)."""
        rewards, shared, own = self.parts(state)
        q = rewards + shared + own
        return q if shift is None else q + F.pad(self.shift_value(state, shift), (0, len(Action) - 1))


class Model(nn.Module):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.predictor = Predictor(name)
        self.actor = StateHead(len(Action))
        self.critic = Critic()
        self.confidence = StateHead(1)
