"""The engines' operations, written once. CUDA runs these modules, and a CPU their ONNX export."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from ..tracker import Action
from .actor_critic import Model
from .networks import as_shift, crop, normal_equations, peaks
from .shapes import FC4, FEATURES

SOLVER_STEPS = 4


class Graph(nn.Module):
    def __init__(self, model: Model) -> None:
        super().__init__()
        self.model = model


class Look(Graph):
    """One pass of the trunk over a window."""

    def forward(self, pixels: Tensor, size: Tensor, targets: Tensor, weights: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        seen = self.model.predictor.embed(pixels)
        found = self.model.predictor.compare(seen, targets, weights, size)
        return found.maps, seen.keys, peaks(found)[0]


class Judge(Graph):
    """For each row of box and cues: δ (Eq. 1), the actor's logits (Eq. 3), the confidence, and the state."""

    def forward(self, maps: Tensor, candidates: Tensor, targets: Tensor) -> tuple[Tensor]:
        predictor = self.model.predictor
        fc4, likeness = predictor.encode_state(maps, candidates[None, :, :4], targets)
        fc4, shift = fc4[0], predictor.predict_shift(fc4[0])
        readings = [torch.sigmoid(predictor.overlap(fc4)), 3 * shift.abs().sum(1, keepdim=True), likeness[0]]
        state = torch.cat([fc4, candidates[:, 4:], *readings], 1)
        return (torch.cat([shift, self.model.actor(state), torch.sigmoid(self.model.confidence(state)), state], 1),)


class Value(Graph):
    """Q(s, stop, δ = 0) of Eq. 6, less the value of later frames, whose noise would outweigh the rest."""

    def forward(self, state: Tensor) -> tuple[Tensor]:
        return (self.model.critic.parts(state)[0][:, int(Action.IGNORE)],)


class Tune(Graph):
    """δ with `change` added to the last layer of ψ, and the gradient of Q with respect to that change (Eq. 5)."""

    def forward(self, state: Tensor, change: Tensor) -> tuple[Tensor, Tensor]:
        first, activation, last = self.model.predictor.shift
        hidden = activation(first(state[:, :FC4]))
        shift = as_shift(last(hidden) + hidden @ change)
        return shift, hidden.T @ (self.model.critic.slope(state, shift) * 0.25 * (1 - shift**2))


class Learn(Graph):
    """Eq. 4 on f* and on the online filter's normal equations, whose solution is then brought up to date.

    `rates` weighs the model so far, the first frame's, and this frame's. With no weight on the model so far, this
    frame is the first.
    """

    def forward(
        self,
        maps: Tensor,
        keys: Tensor,
        box: Tensor,
        rates: Tensor,
        targets: Tensor,
        matrix: Tensor,
        side: Tensor,
        weights: Tensor,
        first_matrix: Tensor,
        first_side: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        def blend(old: Tensor, first: Tensor, new: Tensor) -> Tensor:
            return rates[0] * old + rates[1] * first + rates[2] * new

        features = crop(maps, box[None])[..., :FEATURES]
        target, first = targets[:, :1], targets[:, 1:]
        targets = torch.cat([blend(target, first, features), torch.where(rates[0] > 0, first, features)], 1)
        new_matrix, new_side = normal_equations(keys, box)
        matrix, side = blend(matrix, first_matrix, new_matrix), blend(side, first_side, new_side)
        ridge = self.model.predictor.log_ridge.exp()
        return targets, matrix, side, conjugate_gradient(matrix[0], ridge, side[..., 0], weights[..., 0])[..., None]


def conjugate_gradient(matrix: Tensor, ridge: Tensor, side: Tensor, weights: Tensor) -> Tensor:
    """A few steps from the last solution (a row). ONNX has no solver, and an update moves the solution little."""
    residual = direction = side - weights @ matrix - ridge * weights
    error = (residual * residual).sum().clamp(min=1e-20)
    for _ in range(SOLVER_STEPS):
        image = direction @ matrix + ridge * direction
        step = error / (direction * image).sum().clamp(min=1e-20)
        weights, residual = weights + step * direction, residual - step * image
        error, last_error = (residual * residual).sum().clamp(min=1e-20), error
        direction = residual + error / last_error * direction
    return weights


def graphs(model: Model) -> dict[str, Graph]:
    return {
        "look": Look(model),
        "judge": Judge(model),
        "value": Value(model),
        "learn": Learn(model),
        "tune": Tune(model),
    }
