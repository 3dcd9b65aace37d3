"""Lines 14 and 15 of Algorithm 1: one optimiser step for the critic, the actor and ψ, on a batch of experience."""

from __future__ import annotations

import copy

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ...core.tracker import Action
from ...trackers.drlis.nets.actor_critic import DrlisModel
from ...trackers.drlis.shapes import FC4
from .episodes import NO_ACTION, Experience
from .pair_loss import box_loss, weighted_mean
from .rewards import overlap, relative_boxes, rewards, shift_reward
from .tuning import ACTOR_CRITIC


def mask_shifts(values: Tensor, rows: Experience) -> Tensor:
    """Gives *continue* a very low value in the rows whose frame had no actions left for it."""
    return values - F.pad(1e4 * (1 - rows.may_shift[:, None]), (0, len(Action) - 1))


class ActorCriticLearner:
    """Holds the optimiser of the actor, the critic, the confidence and ψ's head, and the target networks ϕ⁻ and θ⁻."""

    def __init__(self, model: DrlisModel) -> None:
        self.model = model
        model.critic.aim.load_state_dict(model.predictor.shift.state_dict())
        self.target = copy.deepcopy(model).eval().requires_grad_(False)
        shift_parameters = [*model.predictor.shift.parameters(), *model.critic.aim.parameters()]
        heads = nn.ModuleList(
            [model.actor, model.critic.reward, model.critic.future, model.critic.gain, model.confidence]
        )
        self._heads = heads
        groups = [
            {"params": heads.parameters(), "peak": ACTOR_CRITIC.learning_rate},
            {"params": shift_parameters, "peak": ACTOR_CRITIC.shift_learning_rate, "weight_decay": 0},
        ]
        self.optimiser = torch.optim.AdamW(groups, weight_decay=ACTOR_CRITIC.weight_decay, fused=True)

    def step(
        self, rows: Experience, next_rows: Experience, steps_done: int, rate_factor: float, imitating: bool
    ) -> dict[str, float]:
        """Takes one step (Eq. 5, 17 and 18), and returns its losses.

        While `imitating`, the actor learns only to imitate the thresholds, and ψ stays as it is.
        """
        if steps_done % ACTOR_CRITIC.target_update_steps == 0:
            self.target.actor.load_state_dict(self.model.actor.state_dict())
            self.target.critic.load_state_dict(self.model.critic.state_dict())
        for group in self.optimiser.param_groups:
            group["lr"] = rate_factor * group["peak"]
        self._heads.train()
        shift = self._shift(rows)
        losses = self._critic_losses(rows, next_rows, shift.detach())
        losses |= self._actor_losses(rows, shift.detach(), imitating)
        is_on_target = (overlap(rows) > 0.5).float()
        losses["confidence"] = F.binary_cross_entropy_with_logits(self.model.confidence(rows.state)[:, 0], is_on_target)
        if not imitating:
            # This is Eq. 5, through the target critic so that the critic takes no step. The pretraining loss is added,
            # or ψ would learn to exploit the critic's errors.
            gain = self.target.critic.shift_value(rows.state, shift)[:, 0]
            box_error = box_loss(relative_boxes(rows, shift), rows.truth)
            losses["psi"] = weighted_mean(10 * box_error - gain, (overlap(rows) > 0.5).float())
        self.optimiser.zero_grad()
        torch.stack(list(losses.values())).sum().backward()  # type: ignore[no-untyped-call]
        self.optimiser.step()  # Eq. 17 and 18
        self._heads.eval()
        return {name: loss.item() for name, loss in losses.items()}

    def _shift(self, rows: Experience) -> Tensor:
        return self.model.predictor.predict_shift(rows.state[:, :FC4])

    def _critic_losses(self, rows: Experience, next_rows: Experience, shift: Tensor) -> dict[str, Tensor]:
        """The loss on the critic's predicted rewards, and its temporal-difference loss (Eq. 13)."""
        critic, action = self.model.critic, rows.action.long().clamp(min=0)[:, None]
        with torch.no_grad():
            reward = rewards(rows, shift)
            best_next = mask_shifts(self.target.critic(next_rows.state, self._shift(next_rows)), next_rows).amax(1)
            perturbed = shift + torch.randn_like(shift) * 0.06 * torch.rand_like(shift[:, :1])
        expected, shared, per_action = critic.terms(rows.state)
        # The reward term learns from all four rewards at once, and the δ term from perturbed shifts.
        perturbed_error = (
            expected[:, 0] + critic.shift_value(rows.state, perturbed)[:, 0] - shift_reward(rows, perturbed)
        )
        reward_loss = F.mse_loss(expected[:, 1:], reward[:, 1:]) + perturbed_error.square().mean()
        # Eq. 13 trains the rest of Q. With r subtracted from both sides, its goal is γ Q(s', a' | ϕ⁻).
        error = (shared + per_action).gather(1, action)[:, 0] - rows.discount * best_next
        error = error.square() + ACTOR_CRITIC.action_value_shrinkage * per_action.gather(1, action)[:, 0].square()
        return {"reward": reward_loss, "td": weighted_mean(error, (rows.action != NO_ACTION).float()) / 100}

    def _actor_losses(self, rows: Experience, shift: Tensor, imitating: bool) -> dict[str, Tensor]:
        """The actor's loss (Eq. 14 to 16), or while `imitating` its cross-entropy with the thresholds' actions."""
        decided = (rows.action != NO_ACTION).float()
        log_policy = mask_shifts(self.model.actor(rows.state), rows).log_softmax(1)
        imitation = weighted_mean(F.nll_loss(log_policy, rows.advice.long(), reduction="none"), decided)
        if imitating:
            return {"imitation": imitation}
        with torch.no_grad():
            q = self.target.critic(rows.state, shift)
            value = (mask_shifts(self.target.actor(rows.state), rows).softmax(1) * q).sum(1, keepdim=True)  # Eq. 16
            advantage = q - value  # Eq. 15
            policy = log_policy.exp()
            entropy_weight = ACTOR_CRITIC.entropy_weight
            soft_advantage = advantage - entropy_weight * (log_policy - (policy * log_policy).sum(1, keepdim=True))
            critic_choice = (mask_shifts(q, rows) / entropy_weight).softmax(1)
            weights = policy * soft_advantage + ACTOR_CRITIC.critic_choice_weight * critic_choice
        # This is Eq. 14. Its expectation over the actions is computed exactly, and not sampled.
        policy_loss = -weighted_mean((weights * log_policy).sum(1), decided)
        return {"actor": policy_loss + ACTOR_CRITIC.imitation_weight * imitation}
