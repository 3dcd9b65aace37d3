"""The five computations that an engine asks of a backend, each as a torch module.

CUDA runs these modules, and a CPU runs their ONNX export. weights.py lists the names of the exported files.
"""

from __future__ import annotations

import torch
from torch import Tensor, nn

from ....core.tracker import Action
from ..shapes import FC4, FEATURES
from .actor_critic import DrlisModel
from .predictor import as_shift, crop_features, find_peaks, normal_equations

SOLVER_STEPS = 4
"""The conjugate-gradient steps in one update. The exported graph has them unrolled."""


class ModelGraph(nn.Module):
    """A computation on some of the model's networks."""

    def __init__(self, model: DrlisModel) -> None:
        super().__init__()
        self.model = model


class ExtractFeatures(ModelGraph):
    """Runs the backbone on one search region. Returns its feature maps, its key map and the peaks of its score map."""

    def forward(
        self, pixels: Tensor, last_size: Tensor, templates: Tensor, filter_weights: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        features = self.model.predictor.extract_features(pixels)
        score_maps = self.model.predictor.compare(features, templates, filter_weights, last_size)
        return score_maps.maps, features.keys, find_peaks(score_maps)[0]


class ScoreCandidates(ModelGraph):
    """Maps each row of box and context to a row of δ (Eq. 1), the actor's logits (Eq. 3), confidence and state."""

    def forward(self, maps: Tensor, candidates: Tensor, templates: Tensor) -> tuple[Tensor]:
        predictor = self.model.predictor
        fc4, similarity = predictor.encode_state(maps, candidates[None, :, :4], templates)
        fc4, shift = fc4[0], predictor.predict_shift(fc4[0])
        # These are the fields of `PredictorOutputs`.
        outputs = [torch.sigmoid(predictor.overlap(fc4)), 3 * shift.abs().sum(1, keepdim=True), similarity[0]]
        state = torch.cat([fc4, candidates[:, 4:], *outputs], 1)
        return (torch.cat([shift, self.model.actor(state), torch.sigmoid(self.model.confidence(state)), state], 1),)


class StopValue(ModelGraph):
    """Computes Q(s, stop, δ = 0) of Eq. 6 without the value of later frames, whose noise would outweigh the rest."""

    def forward(self, state: Tensor) -> tuple[Tensor]:
        return (self.model.critic.terms(state)[0][:, int(Action.IGNORE)],)


class FinetuneShift(ModelGraph):
    """Computes δ with `weight_change` added to the last layer of ψ, and the gradient of Q for that change (Eq. 5)."""

    def forward(self, state: Tensor, weight_change: Tensor) -> tuple[Tensor, Tensor]:
        first, activation, last = self.model.predictor.shift
        hidden = activation(first(state[:, :FC4]))
        shift = as_shift(last(hidden) + hidden @ weight_change)
        # The factor after ∂Q/∂δ is the derivative of `as_shift`.
        return shift, hidden.T @ (self.model.critic.shift_gradient(state, shift) * 0.25 * (1 - shift**2))


class UpdateAppearance(ModelGraph):
    """Applies Eq. 4 to f* and to the online filter's normal equations, and then refits the filter.

    `rates` holds the weights of the current model, of the first frame's model, and of this frame. A weight of zero on
    the current model marks this frame as the first.
    """

    def forward(
        self,
        maps: Tensor,
        keys: Tensor,
        box: Tensor,
        rates: Tensor,
        templates: Tensor,
        matrix: Tensor,
        right_side: Tensor,
        filter_weights: Tensor,
        first_matrix: Tensor,
        first_right_side: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        def blend(current: Tensor, first: Tensor, new: Tensor) -> Tensor:
            return rates[0] * current + rates[1] * first + rates[2] * new

        features = crop_features(maps, box[None])[..., :FEATURES]
        current, first = templates[:, :1], templates[:, 1:]
        templates = torch.cat([blend(current, first, features), torch.where(rates[0] > 0, first, features)], 1)
        new_matrix, new_right_side = normal_equations(keys, box)
        matrix = blend(matrix, first_matrix, new_matrix)
        right_side = blend(right_side, first_right_side, new_right_side)
        ridge = self.model.predictor.log_ridge.exp()
        solution = conjugate_gradient(matrix[0], ridge, right_side[..., 0], filter_weights[..., 0])
        return templates, matrix, right_side, solution[..., None]


def conjugate_gradient(matrix: Tensor, ridge: Tensor, right_side: Tensor, solution: Tensor) -> Tensor:
    """Improves `solution`, a row vector, of the ridge regression's normal equations by a few steps.

    ONNX has no linear solver, and a few steps are enough because an update moves the solution little.
    """
    residual = direction = right_side - solution @ matrix - ridge * solution
    error = (residual * residual).sum().clamp(min=1e-20)
    for _ in range(SOLVER_STEPS):
        product = direction @ matrix + ridge * direction
        step = error / (direction * product).sum().clamp(min=1e-20)
        solution, residual = solution + step * direction, residual - step * product
        error, last_error = (residual * residual).sum().clamp(min=1e-20), error
        direction = residual + error / last_error * direction
    return solution


def build_graphs(model: DrlisModel) -> dict[str, ModelGraph]:
    """The graphs of `model`, by the names that `Backend.run` takes."""
    return {
        "extract_features": ExtractFeatures(model),
        "score_candidates": ScoreCandidates(model),
        "stop_value": StopValue(model),
        "update_appearance": UpdateAppearance(model),
        "finetune_shift": FinetuneShift(model),
    }
