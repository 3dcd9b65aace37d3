"""The person detector's loss, with the task-aligned assignment of TOOD (Feng et al. 2021)."""

from __future__ import annotations

import torch
from torch import Tensor
from torch.nn import functional as F

from ...identity.nets import cell_centres
from ...identity.shapes import DETECTOR_STRIDE
from ..drlis.pair_loss import box_loss, iou
from .detector_samples import DetectorBatch

CELLS_PER_PERSON = 9
"""Each person is learned by this many cells: those that already predict them best."""


def detector_losses(predicted: Tensor, batch: DetectorBatch) -> dict[str, Tensor]:
    """Teaches each assigned cell its person's box, and a score that estimates the IoU of that box."""
    logits, boxes, truth, kinds = predicted[..., 0], predicted[..., 1:], batch.boxes[..., :4], batch.boxes[..., 4:]
    with torch.no_grad():
        rows, columns = (side // DETECTOR_STRIDE for side in batch.pixels.shape[1:3])
        offsets = (cell_centres(rows, columns, logits.device) - truth[:, :, None, :2]).abs()
        inside = (offsets < (truth[:, :, None, 2:] / 2).clamp(min=DETECTOR_STRIDE / 2)).all(3)  # (N, people, cells)
        overlaps = iou(boxes[:, None], truth[:, :, None]) * inside * (kinds > 0)
        alignment = logits.sigmoid()[:, None].sqrt() * overlaps**6
        alignment *= alignment >= alignment.topk(CELLS_PER_PERSON).values[..., -1:]
        owner = (overlaps * (alignment > 0)).argmax(1, keepdim=True)  # A cell that two people claim takes the better.
        alignment *= owner == torch.arange(truth.shape[1], device=owner.device)[:, None]
        best_overlap = (overlaps * (alignment > 0)).amax(2, keepdim=True)
        wanted = (alignment / alignment.amax(2, keepdim=True).clamp(min=1e-30) * best_overlap).amax(1)
        counted = (wanted > 0) | ~(inside & (kinds < 0)).any(1)
        assigned = truth.gather(1, owner.mT.expand(-1, -1, 4))
    total = wanted.sum().clamp(min=1)
    score_loss = F.binary_cross_entropy_with_logits(logits, wanted, reduction="none") * counted
    misfit = 2.5 * (1 - iou(boxes, assigned)) + 0.7 * box_loss(boxes, assigned)
    return {"score": score_loss.sum() / total, "box": (misfit * wanted).sum() / total}
