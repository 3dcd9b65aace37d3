"""Knowledge distillation: the loss by which a smaller model imitates the features of a larger one."""

from __future__ import annotations

import torch
from torch import Tensor
from torch.nn import functional as F

from ...trackers.drlis.nets.predictor import FeatureMaps, Predictor
from .tuning import PRETRAIN


def distillation_loss(student: FeatureMaps, teacher: Predictor, pixels: Tensor, bfloat16: bool) -> Tensor:
    """Pulls each cell's features and keys into the direction of the teacher's.

    The labels say one thing about a whole search region, while the teacher says something about each of its cells. Only
    the angles between features matter to the tracker, so the teacher's are first rotated to fit the student's.
    """
    with torch.no_grad(), torch.autocast(pixels.device.type, torch.bfloat16, bfloat16):
        taught = teacher.extract_features(pixels)
    misalignment = _misalignment(student.features, taught.features) + _misalignment(student.keys, taught.keys)
    return PRETRAIN.distil_weight * misalignment


def _misalignment(student: Tensor, teacher: Tensor) -> Tensor:
    """One minus the mean cosine between the two sets of vectors, after the rotation that aligns them best."""
    student, teacher = student.flatten(0, 2), teacher.flatten(0, 2)
    left, _, right = torch.linalg.svd(teacher.T @ student.detach())  # This solves the orthogonal Procrustes problem.
    return 1 - F.cosine_similarity(student, teacher @ (left @ right)).mean()
