"""The losses of pretraining, for locating the target, shifting onto it, and estimating a box's overlap with it."""

from __future__ import annotations

import torch
from torch import Tensor
from torch.nn import functional as F

from ...trackers.drlis.nets.predictor import (
    FeatureMaps,
    Predictor,
    ScoreMaps,
    crop_features,
    filter_labels,
    find_peaks,
    gaussian_label,
    normal_equations,
)
from ...trackers.drlis.search_region import CELLS
from ...trackers.drlis.shapes import CROP
from .distil import distillation_loss
from .pairs import VIEWS, PairBatch
from .tuning import PRETRAIN


def iou(a: Tensor, b: Tensor) -> Tensor:
    """The IoU g of Eq. 8, for boxes given as centre and size."""
    extent = (a[..., 2:] + b[..., 2:]) / 2 - (a[..., :2] - b[..., :2]).abs()
    common = torch.minimum(extent, torch.minimum(a[..., 2:], b[..., 2:])).clamp(min=0).prod(-1)
    return common / (a[..., 2:].prod(-1) + b[..., 2:].prod(-1) - common)


def shifted(boxes: Tensor, shift: Tensor) -> Tensor:
    """Applies δ to boxes given as centre and size. It is `Box.shifted` in a form that can be differentiated."""
    return torch.cat([boxes[..., :2] + shift[..., :2] * boxes[..., 2:], boxes[..., 2:] * shift[..., 2:].exp()], -1)


def box_loss(boxes: Tensor, truth: Tensor) -> Tensor:
    """The weighted L1 length of the δ that is still needed to reach the ground truth.

    An IoU loss would favour large boxes, which then grow frame after frame.
    """
    distance = ((boxes[..., :2] - truth[..., :2]) / truth[..., 2:]).abs().sum(-1)
    return 1.2 * distance + (boxes[..., 2:] / truth[..., 2:]).log().abs().sum(-1)


def weighted_mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / weights.sum().clamp(min=1e-6)


def templates_for(extracted: FeatureMaps, batch: PairBatch) -> Tensor:
    """Makes f* and the first frame's f for each view, from the other two views of its target.

    f* is cropped at a box that has drifted as the last size has, so that the networks learn to undo such drift.
    """
    views = torch.arange(len(batch.boxes), device=batch.boxes.device).view(-1, VIEWS)
    one, other = views.roll(1, 1).flatten(), views.roll(-1, 1).flatten()
    first, recent = torch.where(batch.present[one] > 0, one, other), torch.where(batch.present[other] > 0, other, one)
    noise = torch.randn_like(batch.boxes)
    resize = (batch.last_sizes / batch.boxes[:, 2:]).log() * 1.2 * torch.rand_like(noise[:, :1])
    drift = 0.03 * noise + torch.cat([0.4 * resize * noise[:, 2:], resize], 1)
    exact = crop_features(extracted.features, batch.boxes[:, None])[first]
    drifted = crop_features(extracted.features[recent], shifted(batch.boxes[recent], drift)[:, None])
    share = (1.1 * torch.rand_like(batch.present) - 0.1).clamp(0, 0.8).view(-1, 1, 1, 1, 1)
    return torch.cat([exact + share * (drifted - exact), exact], 1)


def filters_for(net: Predictor, extracted: FeatureMaps, batch: PairBatch) -> Tensor:
    """Fits an online filter for each view, to a random blend of its target's other views. It can be differentiated."""
    groups = len(batch.boxes) // VIEWS
    share = (torch.rand(groups, VIEWS, VIEWS) ** 3 + 1e-3) * (1 - torch.eye(VIEWS))
    share = F.normalize(share.to(batch.present) * batch.present.view(groups, 1, VIEWS), p=1, dim=-1)

    def blend(per_view: Tensor) -> Tensor:
        return (share @ per_view.reshape(groups, VIEWS, -1)).view(per_view.shape)

    # The tracker learns from its is_own_target boxes, which are never exact.
    boxes = shifted(batch.boxes, 0.02 * torch.randn_like(batch.boxes))
    ridge = net.log_ridge.exp()
    with torch.no_grad():
        # The equations are made for one target at a time, since those pieces fit the CPU's cache.
        equations = map(normal_equations, extracted.keys.split(VIEWS), boxes.split(VIEWS))
        matrix, right_side = (blend(torch.cat(parts)) for parts in zip(*equations, strict=True))
        matrix.diagonal(dim1=1, dim2=2).add_(ridge)
        factor = torch.linalg.cholesky(matrix)
        solved = torch.cholesky_solve(right_side, factor)
    # A Newton step from the solution has the same gradient as the solve, without a backward pass through the matrix.
    labels, weights = (part.view(-1, 1, CELLS, CELLS) for part in filter_labels(boxes))
    responses = net.filter_response(extracted.keys, solved.view(groups, -1).repeat_interleave(VIEWS, 0)).view(
        -1, VIEWS, CELLS, CELLS
    )
    errors = (labels - responses) * weights**2 * share.mT.reshape(-1, VIEWS, 1, 1)
    taps = F.conv_transpose2d(errors.view(-1, 1, CELLS, CELLS), net.tap_sum, padding=2, dilation=2)
    gradients = taps.reshape(len(boxes), -1, CELLS * CELLS) @ extracted.keys.flatten(1, 2)
    residual = gradients.view(groups, VIEWS, -1).sum(1).view_as(solved) - ridge * solved
    return solved + torch.cholesky_solve(residual, factor)


def locating_losses(score_maps: ScoreMaps, truth: Tensor, present: Tensor, is_own_target: Tensor) -> dict[str, Tensor]:
    """The losses on the score map, on the online filter's response, and on the boxes that the cells predict."""
    label = gaussian_label(truth).flatten(1) * present[:, None]
    near = label**2 / (label**2).sum(1, keepdim=True).clamp(min=1e-6)
    logits, response = score_maps.logits.flatten(1), score_maps.response.flatten(1).float()
    heat = (label / label.amax(1, keepdim=True).clamp(min=1e-6)) ** 1.5
    focal = F.binary_cross_entropy_with_logits(logits, heat, reduction="none") * (logits.sigmoid() - heat) ** 2
    response = torch.where(label > 0.05, response, F.relu(response))
    return {
        "rank": PRETRAIN.rank_weight * weighted_mean(-(near * logits.log_softmax(1)).sum(1), present),
        "heat": PRETRAIN.heat_weight * focal.sum(1).mean(),
        "filter": PRETRAIN.filter_weight * weighted_mean(((response - label) ** 2).sum(1), is_own_target),
        "box": PRETRAIN.box_weight * weighted_mean(box_loss(score_maps.boxes.flatten(2).mT, truth[:, None]), near),
    }


def shifting_losses(
    net: Predictor, score_maps: ScoreMaps, templates: Tensor, truth: Tensor, present: Tensor
) -> dict[str, Tensor]:
    """The losses on δ and on the estimated overlap.

    The shifts start from the network's own peaks and from boxes near the ground truth, and go on from where they land.
    """
    truth, present = truth[:, None], present[:, None]
    noise = torch.randn(len(truth), len(PRETRAIN.box_jitter), 4) * torch.tensor(PRETRAIN.box_jitter)[:, None]
    boxes = torch.cat([find_peaks(score_maps)[:, :2, :4].detach().clamp(min=0.2), shifted(truth, noise.to(truth))], 1)
    shift_loss = overlap_loss = truth.new_zeros(())
    for _ in range(PRETRAIN.unrolled_shifts):
        fc4, _ = net.encode_state(score_maps.maps, boxes, templates)
        overlap = iou(boxes, truth) * present
        overlap_loss = overlap_loss + F.binary_cross_entropy_with_logits(net.overlap(fc4)[..., 0].float(), overlap)
        boxes = shifted(boxes, net.predict_shift(fc4))
        shift_loss = shift_loss + weighted_mean(box_loss(boxes, truth), (overlap > 0.2).float())
        boxes = boxes.detach()
    return {
        "shift": PRETRAIN.shift_weight * shift_loss / PRETRAIN.unrolled_shifts,
        "overlap": PRETRAIN.overlap_weight * overlap_loss / PRETRAIN.unrolled_shifts,
    }


def matching_loss(extracted: FeatureMaps, templates: Tensor, batch: PairBatch) -> Tensor:
    """Asks each cell of the target to be most like the same cell in another view, which makes shifts precise."""
    features = crop_features(extracted.features, batch.boxes[:, None])[:, 0, 1:-1, 1:-1].flatten(1, 2)
    logits = 10 * features @ templates.flatten(1, 2).mT
    same = torch.arange(CROP * CROP, device=logits.device).view(CROP, CROP)[1:-1, 1:-1].reshape(1, -1)
    losses = F.cross_entropy(logits.mT, same.expand(len(logits), -1), reduction="none")
    return PRETRAIN.match_weight * weighted_mean(losses.mean(1), batch.present)


def pair_losses(
    net: Predictor, batch: PairBatch, bfloat16: bool, teacher: Predictor | None = None
) -> dict[str, Tensor]:
    """All losses of one batch, weighted, by the names under which they are logged."""
    device, count = batch.pixels.device, len(batch.pixels)
    with torch.autocast(device.type, torch.bfloat16, bfloat16):
        extracted = net.extract_features(batch.pixels)
    templates, weights = templates_for(extracted, batch), filters_for(net, extracted, batch)
    matching = {"match": matching_loss(extracted, templates[:, 1], batch)}
    if teacher:
        matching["distil"] = distillation_loss(extracted, teacher, batch.pixels, bfloat16)

    # Each target is also sought in a search region of another target, where it must be reported absent.
    views, negatives = torch.arange(count, device=device), torch.arange(0, count, VIEWS, device=device)
    region_index, target_index = torch.cat([views, negatives]), torch.cat([views, negatives.roll(1)])
    is_own_target = (region_index == target_index).float()
    truth, present, templates = (
        batch.boxes[region_index],
        batch.present[region_index] * is_own_target,
        templates[target_index],
    )
    with torch.autocast(device.type, torch.bfloat16, bfloat16):
        extracted = FeatureMaps(*(torch.cat([part, part[::VIEWS]]) for part in extracted))
        score_maps = net.compare(extracted, templates, weights[target_index], batch.last_sizes[target_index])
        shifting = shifting_losses(net, score_maps._replace(maps=score_maps.maps.float()), templates, truth, present)
    return locating_losses(score_maps, truth, present, is_own_target) | shifting | matching
