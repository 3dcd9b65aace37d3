"""What pretraining minimises: finding the target, shifting onto it, and judging the overlap."""

from __future__ import annotations

import torch
from torch import Tensor
from torch.nn import functional as F

from ..drlis.networks import Comparison, Embedding, Predictor, bump, crop, filter_labels, normal_equations, peaks
from ..drlis.shapes import CROP
from ..drlis.window import CELLS
from .distil import distillation_loss
from .pairs import VIEWS, Batch

UNROLLED_SHIFTS = 2
JITTER = (0.06, 0.15, 0.3)


def iou(a: Tensor, b: Tensor) -> Tensor:
    """Eq. 8 for boxes given as centre and size."""
    reach = (a[..., 2:] + b[..., 2:]) / 2 - (a[..., :2] - b[..., :2]).abs()
    common = torch.minimum(reach, torch.minimum(a[..., 2:], b[..., 2:])).clamp(min=0).prod(-1)
    return common / (a[..., 2:].prod(-1) + b[..., 2:].prod(-1) - common)


def shifted(boxes: Tensor, shift: Tensor) -> Tensor:
    """`Box.shifted`, differentiable."""
    return torch.cat([boxes[..., :2] + shift[..., :2] * boxes[..., 2:], boxes[..., 2:] * shift[..., 2:].exp()], -1)


def box_loss(boxes: Tensor, truth: Tensor) -> Tensor:
    """The length of the δ that is left. An IoU loss favours large boxes, which then grow frame after frame."""
    distance = ((boxes[..., :2] - truth[..., :2]) / truth[..., 2:]).abs().sum(-1)
    return 1.2 * distance + (boxes[..., 2:] / truth[..., 2:]).log().abs().sum(-1)


def weighted_mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / weights.sum().clamp(min=1e-6)


def targets_for(seen: Embedding, batch: Batch) -> Tensor:
    """For each view, f* and the first frame's f, from its target's other two views.

    f* is cut along a box that has drifted the way the last size has, so that the networks learn to undo such drift.
    """
    views = torch.arange(len(batch.boxes), device=batch.boxes.device).view(-1, VIEWS)
    one, other = views.roll(1, 1).flatten(), views.roll(-1, 1).flatten()
    first, recent = torch.where(batch.present[one] > 0, one, other), torch.where(batch.present[other] > 0, other, one)
    noise = torch.randn_like(batch.boxes)
    resize = (batch.last_sizes / batch.boxes[:, 2:]).log() * 1.2 * torch.rand_like(noise[:, :1])
    drift = 0.03 * noise + torch.cat([0.4 * resize * noise[:, 2:], resize], 1)
    exact = crop(seen.features, batch.boxes[:, None])[first]
    drifted = crop(seen.features[recent], shifted(batch.boxes[recent], drift)[:, None])
    share = (1.1 * torch.rand_like(batch.present) - 0.1).clamp(0, 0.8).view(-1, 1, 1, 1, 1)
    return torch.cat([exact + share * (drifted - exact), exact], 1)


def filters_for(net: Predictor, seen: Embedding, batch: Batch) -> Tensor:
    """For each view, the online filter of a random blend of its target's other views."""
    groups = len(batch.boxes) // VIEWS
    share = (torch.rand(groups, VIEWS, VIEWS) ** 3 + 1e-3) * (1 - torch.eye(VIEWS))
    share = F.normalize(share.to(batch.present) * batch.present.view(groups, 1, VIEWS), p=1, dim=-1)

    def blend(per_view: Tensor) -> Tensor:
        return (share @ per_view.reshape(groups, VIEWS, -1)).view(per_view.shape)

    # The tracker learns from its own boxes, which are never exact.
    boxes = shifted(batch.boxes, 0.02 * torch.randn_like(batch.boxes))
    ridge = net.log_ridge.exp()
    with torch.no_grad():
        equations = map(normal_equations, seen.keys.split(VIEWS), boxes.split(VIEWS))  # in pieces that fit the cache
        matrix, side = (blend(torch.cat(parts)) for parts in zip(*equations, strict=True))
        matrix.diagonal(dim1=1, dim2=2).add_(ridge)
        factor = torch.linalg.cholesky(matrix)
        solved = torch.cholesky_solve(side, factor)
    # A Newton step from the solution has the solve's gradient, and spares the backward pass through the matrix.
    labels, weights = (part.view(-1, 1, CELLS, CELLS) for part in filter_labels(boxes))
    answers = net.respond(seen.keys, solved.view(groups, -1).repeat_interleave(VIEWS, 0)).view(-1, VIEWS, CELLS, CELLS)
    errors = (labels - answers) * weights**2 * share.mT.reshape(-1, VIEWS, 1, 1)
    taps = F.conv_transpose2d(errors.view(-1, 1, CELLS, CELLS), net.tap_sum, padding=2, dilation=2)
    pulls = taps.reshape(len(boxes), -1, CELLS * CELLS) @ seen.keys.flatten(1, 2)
    residual = pulls.view(groups, VIEWS, -1).sum(1).view_as(solved) - ridge * solved
    return solved + torch.cholesky_solve(residual, factor)


def locating_losses(found: Comparison, truth: Tensor, present: Tensor, own: Tensor) -> dict[str, Tensor]:
    label = bump(truth).flatten(1) * present[:, None]
    near = label**2 / (label**2).sum(1, keepdim=True).clamp(min=1e-6)
    logits, response = found.logits.flatten(1), found.response.flatten(1).float()
    heat = (label / label.amax(1, keepdim=True).clamp(min=1e-6)) ** 1.5
    focal = F.binary_cross_entropy_with_logits(logits, heat, reduction="none") * (logits.sigmoid() - heat) ** 2
    response = torch.where(label > 0.05, response, F.relu(response))
    return {
        "rank": 0.5 * weighted_mean(-(near * logits.log_softmax(1)).sum(1), present),
        "heat": 0.7 * focal.sum(1).mean(),
        "filter": 0.15 * weighted_mean(((response - label) ** 2).sum(1), own),
        "box": 2 * weighted_mean(box_loss(found.boxes.flatten(2).mT, truth[:, None]), near),
    }


def shifting_losses(
    net: Predictor, found: Comparison, target: Tensor, truth: Tensor, present: Tensor
) -> dict[str, Tensor]:
    """Shifts start from the network's own peaks and from boxes near the truth, and go on from where they land."""
    truth, present = truth[:, None], present[:, None]
    noise = torch.randn(len(truth), len(JITTER), 4) * torch.tensor(JITTER)[:, None]
    boxes = torch.cat([peaks(found)[:, :2, :4].detach().clamp(min=0.2), shifted(truth, noise.to(truth))], 1)
    shift_loss = overlap_loss = truth.new_zeros(())
    for _ in range(UNROLLED_SHIFTS):
        fc4, _ = net.encode_state(found.maps, boxes, target)
        overlap = iou(boxes, truth) * present
        overlap_loss = overlap_loss + F.binary_cross_entropy_with_logits(net.overlap(fc4)[..., 0].float(), overlap)
        boxes = shifted(boxes, net.predict_shift(fc4))
        shift_loss = shift_loss + weighted_mean(box_loss(boxes, truth), (overlap > 0.2).float())
        boxes = boxes.detach()
    return {"shift": 2 * shift_loss / UNROLLED_SHIFTS, "overlap": 3 * overlap_loss / UNROLLED_SHIFTS}


def matching_loss(seen: Embedding, target: Tensor, batch: Batch) -> Tensor:
    """Each cell of the target should be most like the same cell in another view: that makes shifts precise."""
    features = crop(seen.features, batch.boxes[:, None])[:, 0, 1:-1, 1:-1].flatten(1, 2)
    logits = 10 * features @ target.flatten(1, 2).mT
    same = torch.arange(CROP * CROP, device=logits.device).view(CROP, CROP)[1:-1, 1:-1].reshape(1, -1)
    losses = F.cross_entropy(logits.mT, same.expand(len(logits), -1), reduction="none")
    return 0.25 * weighted_mean(losses.mean(1), batch.present)


def pair_losses(net: Predictor, batch: Batch, bfloat16: bool, teacher: Predictor | None = None) -> dict[str, Tensor]:
    device, count = batch.pixels.device, len(batch.pixels)
    with torch.autocast(device.type, torch.bfloat16, bfloat16):
        seen = net.embed(batch.pixels)
    target, weights = targets_for(seen, batch), filters_for(net, seen, batch)
    matching = {"match": matching_loss(seen, target[:, 1], batch)}
    if teacher:
        matching["distil"] = distillation_loss(seen, teacher, batch.pixels, bfloat16)

    # Each target is also sought in a window of another, where the right answer is "not here".
    views, strangers = torch.arange(count, device=device), torch.arange(0, count, VIEWS, device=device)
    window, model = torch.cat([views, strangers]), torch.cat([views, strangers.roll(1)])
    own = (window == model).float()
    truth, present, target = batch.boxes[window], batch.present[window] * own, target[model]
    with torch.autocast(device.type, torch.bfloat16, bfloat16):
        seen = Embedding(*(torch.cat([part, part[::VIEWS]]) for part in seen))
        found = net.compare(seen, target, weights[model], batch.last_sizes[model])
        shifting = shifting_losses(net, found._replace(maps=found.maps.float()), target, truth, present)
    return locating_losses(found, truth, present, own) | shifting | matching
