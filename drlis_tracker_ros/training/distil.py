"""What a smaller model learns from a larger one, beside the labels."""

from __future__ import annotations

import torch
from torch import Tensor
from torch.nn import functional as F

from ..drlis.networks import Embedding, Predictor

WEIGHT = 4.0


def distillation_loss(seen: Embedding, teacher: Predictor, pixels: Tensor, bfloat16: bool) -> Tensor:
    """Each cell's features and keys should point the way that the teacher's do.

    The labels say one thing about a window, and this says something about each of its cells. Only angles between
    features matter to the tracker, so the teacher's are first turned to fit the student's.
    """
    with torch.no_grad(), torch.autocast(pixels.device.type, torch.bfloat16, bfloat16):
        taught = teacher.embed(pixels)
    return WEIGHT * (_misalignment(seen.features, taught.features) + _misalignment(seen.keys, taught.keys))


def _misalignment(student: Tensor, teacher: Tensor) -> Tensor:
    student, teacher = student.flatten(0, 2), teacher.flatten(0, 2)
    left, _, right = torch.linalg.svd(teacher.T @ student.detach())  # the orthogonal Procrustes problem
    return 1 - F.cosine_similarity(student, teacher @ (left @ right)).mean()
