"""Lines 14 and 15 of Algorithm 1: one step for the critic, the actor and ψ, on a batch of experience."""

from __future__ import annotations

import copy

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..drlis.actor_critic import Model
from ..drlis.shapes import FC4
from ..tracker import Action
from .episodes import NO_ACTION, Experience
from .pair_loss import box_loss, weighted_mean
from .rewards import moved, overlap, rewards, shift_reward

RATE = 1e-3
PSI_RATE = 3e-6
"""μ of Eq. 5."""
TARGET_EVERY = 10
SHRINKAGE = 4.0
"""Pulls an action's estimated effect on later frames towards none, as few episodes bear on it."""
ENTROPY = 0.1
IMITATION = 0.02
AGREEMENT = 0.2
"""Eq. 14 hardly moves an action that the actor has ruled out, so the actor is also pulled to the critic's choice."""


def masked(values: Tensor, rows: Experience) -> Tensor:
    """Rules out *continue* where the frame's actions are used up."""
    return values - F.pad(1e4 * (1 - rows.may_shift[:, None]), (0, len(Action) - 1))


class Learner:
    def __init__(self, model: Model) -> None:
        self.model = model
        model.critic.aim.load_state_dict(model.predictor.shift.state_dict())
        self.target = copy.deepcopy(model).eval().requires_grad_(False)
        slow = [*model.predictor.shift.parameters(), *model.critic.aim.parameters()]
        heads = nn.ModuleList(
            [model.actor, model.critic.reward, model.critic.future, model.critic.gain, model.confidence]
        )
        self._heads = heads
        groups = [{"params": heads.parameters(), "peak": RATE}, {"params": slow, "peak": PSI_RATE, "weight_decay": 0}]
        self.optimiser = torch.optim.AdamW(groups, weight_decay=0.05, fused=True)

    def step(self, rows: Experience, following: Experience, count: int, rate: float, warm: bool) -> dict[str, float]:
        """While `warm`ing up, the actor imitates the thresholds and ψ stays as it is."""
        if count % TARGET_EVERY == 0:
            self.target.actor.load_state_dict(self.model.actor.state_dict())
            self.target.critic.load_state_dict(self.model.critic.state_dict())
        for group in self.optimiser.param_groups:
            group["lr"] = rate * group["peak"]
        self._heads.train()
        shift = self._shift(rows)
        losses = self._critic_losses(rows, following, shift.detach()) | self._actor_losses(rows, shift.detach(), warm)
        right = (overlap(rows) > 0.5).float()
        losses["confidence"] = F.binary_cross_entropy_with_logits(self.model.confidence(rows.state)[:, 0], right)
        if not warm:
            # Eq. 5, through the target critic, which takes no step. The pretraining loss keeps ψ off its errors.
            gain = self.target.critic.shift_value(rows.state, shift)[:, 0]
            miss = box_loss(moved(rows, shift), rows.truth)
            losses["psi"] = weighted_mean(10 * miss - gain, (overlap(rows) > 0.5).float())
        self.optimiser.zero_grad()
        torch.stack(list(losses.values())).sum().backward()  # type: ignore[no-untyped-call]
        self.optimiser.step()  # Eq. 17 and 18
        self._heads.eval()
        return {name: loss.item() for name, loss in losses.items()}

    def _shift(self, rows: Experience) -> Tensor:
        return self.model.predictor.predict_shift(rows.state[:, :FC4])

    def _critic_losses(self, rows: Experience, following: Experience, shift: Tensor) -> dict[str, Tensor]:
        critic, action = self.model.critic, rows.action.long().clamp(min=0)[:, None]
        with torch.no_grad():
            reward = rewards(rows, shift)
            best_next = masked(self.target.critic(following.state, self._shift(following)), following).amax(1)
            tried = shift + torch.randn_like(shift) * 0.06 * torch.rand_like(shift[:, :1])
        expected, shared, own = critic.parts(rows.state)
        # The reward term learns from all four rewards at once, and the δ term from perturbed shifts.
        tried_error = expected[:, 0] + critic.shift_value(rows.state, tried)[:, 0] - shift_reward(rows, tried)
        reward_loss = F.mse_loss(expected[:, 1:], reward[:, 1:]) + tried_error.square().mean()
        # Eq. 13, for the rest of Q: with r taken from both sides, what remains is γ Q(s', a' | ϕ⁻).
        error = (shared + own).gather(1, action)[:, 0] - rows.discount * best_next
        error = error.square() + SHRINKAGE * own.gather(1, action)[:, 0].square()
        return {"reward": reward_loss, "td": weighted_mean(error, (rows.action != NO_ACTION).float()) / 100}

    def _actor_losses(self, rows: Experience, shift: Tensor, warm: bool) -> dict[str, Tensor]:
        decided = (rows.action != NO_ACTION).float()
        log_policy = masked(self.model.actor(rows.state), rows).log_softmax(1)
        imitation = weighted_mean(F.nll_loss(log_policy, rows.advice.long(), reduction="none"), decided)
        if warm:
            return {"imitation": imitation}
        with torch.no_grad():
            q = self.target.critic(rows.state, shift)
            value = (masked(self.target.actor(rows.state), rows).softmax(1) * q).sum(1, keepdim=True)  # Eq. 16
            advantage = q - value  # Eq. 15
            policy = log_policy.exp()
            soft = advantage - ENTROPY * (log_policy - (policy * log_policy).sum(1, keepdim=True))
            weights = policy * soft + AGREEMENT * (masked(q, rows) / ENTROPY).softmax(1)
        # Eq. 14, with its expectation over the actions taken exactly.
        return {"actor": -weighted_mean((weights * log_policy).sum(1), decided) + IMITATION * imitation}
