"""The shared layers and the prediction network ψ. Boxes here are centre and size, in cells."""

from __future__ import annotations

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .shapes import CROP, FC4, FEATURES, HIDDEN, KEYS, MIXED, PEAKS, TAPS
from .trunks import TRUNKS, ConvNorm
from .window import CELLS, CONTEXT


class Embedding(NamedTuple):
    """What a window looks like, whatever the target."""

    context: Tensor  # (N, 64, CELLS, CELLS)
    features: Tensor  # (N, CELLS, CELLS, FEATURES), of unit length; f is cropped from these
    keys: Tensor  # (N, CELLS, CELLS, KEYS), of unit length; the online filter reads these


class Comparison(NamedTuple):
    """Where in a window the target may be."""

    maps: Tensor  # (N, CELLS, CELLS, FEATURES + MIXED), which every shift crops
    response: Tensor  # (N, 1, CELLS, CELLS), of the online filter
    logits: Tensor  # (N, 1, CELLS, CELLS): is the target's centre here?
    boxes: Tensor  # (N, 4, CELLS, CELLS): its box, if so


def cell_centres(like: Tensor, cells: int) -> Tensor:
    return torch.arange(cells, device=like.device, dtype=torch.float32) + 0.5


def crop(maps: Tensor, boxes: Tensor) -> Tensor:
    """Bilinear crops (N, K, CROP, CROP, C) of maps (N, CELLS, CELLS, C) at boxes (N, K, 4)."""
    steps = (torch.arange(CROP, device=maps.device, dtype=torch.float32) - CROP // 2) / (CROP - 2)
    points = boxes[..., :2, None] + boxes[..., 2:, None] * steps
    count, cells, _, channels = maps.shape
    weights = F.relu(1 - (points[..., None] - cell_centres(maps, cells)).abs())
    rows = weights[:, :, 1].reshape(count, -1, cells) @ maps.flatten(2)
    return weights[:, :, :1] @ rows.view(count, -1, CROP, cells, channels)


def bump(boxes: Tensor, cells: int = CELLS) -> Tensor:
    """A Gaussian (N, CELLS, CELLS) on each box, half as elongated as the box."""
    spread = 0.2 * (boxes[:, 2:] * (CELLS / CONTEXT)).sqrt()
    along = torch.exp(-0.5 * ((cell_centres(boxes, cells) - boxes[:, :2, None]) / spread[..., None]) ** 2)
    return along[:, 1, :, None] * along[:, 0, None, :]


def filter_labels(boxes: Tensor, cells: int = CELLS) -> tuple[Tensor, Tensor]:
    """What the online filter should answer in each cell (N, cells, 1), and how much that cell counts."""
    labels = bump(boxes, cells).view(-1, cells * cells, 1)
    return labels, 1 + 1.5 * labels


def normal_equations(keys: Tensor, boxes: Tensor) -> tuple[Tensor, Tensor]:
    """Of the least-squares fit of the online filter: the matrix (N, FILTER, FILTER) and the right side."""
    padded, cells = F.pad(keys, (0, 0, 2, 2, 2, 2)), keys.shape[1]
    rows = torch.cat([padded[:, y : y + cells, x : x + cells] for y in (0, 2, 4) for x in (0, 2, 4)], -1)
    labels, weights = filter_labels(boxes, cells)
    rows = rows.flatten(1, 2) * weights
    return rows.transpose(1, 2) @ rows, rows.transpose(1, 2) @ (labels * weights)


def unit(vectors: Tensor) -> Tensor:
    """`F.normalize`, less its export's slow broadcast."""
    length: Tensor = torch.linalg.vector_norm(vectors, dim=-1, keepdim=True)
    return vectors * length.clamp(min=1e-12).reciprocal()


def head(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, outputs))


def as_shift(outputs: Tensor) -> Tensor:
    return torch.tanh(0.25 * outputs.float())


def separable(channels: int, kernel: int) -> nn.Sequential:
    return nn.Sequential(
        ConvNorm(channels, channels, kernel, groups=channels, relu=False), ConvNorm(channels, channels)
    )


def _neighbours() -> Tensor:
    """Indices into a flattened (cell of f, target, its cell) table: each cell with the nine around it."""
    around = (torch.arange(CROP)[:, None] + torch.arange(-1, 2)).clamp(0, CROP - 1)
    cells = (around[:, None, :, None] * CROP + around[None, :, None, :]).view(CROP * CROP, 1, 9)
    return (torch.arange(2 * CROP * CROP).view(-1, 2, 1) * CROP * CROP + cells).flatten()


class Predictor(nn.Module):
    """The trunk, fc4 and ψ: all that is pretrained on pairs."""

    tap_sum: Tensor
    neighbours: Tensor

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name
        self.trunk = TRUNKS[name]()
        self.fine, self.coarse = (ConvNorm(channels, 64, relu=False) for channels in self.trunk.channels)
        self.fuse = separable(64, 3)
        self.project = ConvNorm(64, 64, relu=False)
        self.log_ridge = nn.Parameter(torch.tensor(1.0))
        self.register_buffer("tap_sum", torch.eye(TAPS).view(1, TAPS, 3, 3), persistent=False)

        self.read_context = ConvNorm(64, MIXED, relu=False)
        self.read_evidence = nn.Conv2d(57, MIXED, 1)
        self.mix = nn.ModuleList(separable(MIXED, 3) for _ in range(4))
        self.locate = nn.Conv2d(MIXED, 5, 1)

        self.pair = nn.Linear(2 * FEATURES + MIXED + 20, 24)
        self.fc4 = nn.Linear(CROP * CROP * 24, FC4)
        self.fc4_shape = nn.Linear(2, FC4, bias=False)
        self.fc4_norm = nn.LayerNorm(FC4)
        self.register_buffer("neighbours", _neighbours(), persistent=False)
        self.shift = head(FC4, 4)
        self.overlap = head(FC4, 1)
        with torch.no_grad():
            self.locate.weight.mul_(0.05)
            self.read_evidence.weight.mul_(4)
            self.fc4_shape.weight.mul_(0.1)
            self.read_context.bn.weight.fill_(0.3)

    def embed(self, pixels: Tensor) -> Embedding:
        fine, coarse = self.trunk(pixels)
        coarse = F.interpolate(self.coarse(coarse), scale_factor=2.0, mode="bilinear")
        context = self.fuse(F.relu(self.fine(fine) + coarse))
        # 64 channels, of which 56 are read: ONNX Runtime's fast convolutions work in blocks of 16.
        cells = self.project(context).permute(0, 2, 3, 1).float()
        features, keys = cells[..., :FEATURES], cells[..., FEATURES : FEATURES + KEYS]
        return Embedding(context, unit(features), unit(keys))

    def respond(self, keys: Tensor, weights: Tensor) -> Tensor:
        """The maps (N x M, 1, CELLS, CELLS) of M online filters on each of N windows."""
        taps = weights.reshape(keys.shape[0], -1, KEYS) @ keys.flatten(1, 2).transpose(1, 2)
        return F.conv2d(taps.view(-1, TAPS, *keys.shape[1:3]), self.tap_sum, padding=2, dilation=2)

    def compare(self, seen: Embedding, targets: Tensor, weights: Tensor, size: Tensor) -> Comparison:
        """Compares a window with the targets and the online filter (N, FILTER, 1), given the last size.

        `targets` (N, 2, CROP, CROP, FEATURES) are f* and the first frame's f. f* knows how the target looks now, but is
        cut along the tracker's own boxes; only the first frame says for certain how far the target extends.
        """
        inner, cells = targets[:, :, 1:-1, 1:-1].flatten(1, 3), seen.features.shape[1]
        likeness = (seen.features.flatten(1, 2) @ inner.transpose(1, 2)).view(-1, cells, cells, 50).permute(0, 3, 1, 2)
        response = self.respond(seen.keys, weights)
        size = size[..., None, None]
        shape = torch.log(size * (CONTEXT / CELLS)).expand(-1, -1, cells, cells).to(likeness.dtype)
        evidence = torch.cat([likeness, response.expand(-1, 5, -1, -1), shape], 1)
        x = F.relu(self.read_context(seen.context) + self.read_evidence(evidence))
        for block in self.mix:
            x = x + block(x)
        out = self.locate(x).float()
        centres = cell_centres(out, cells)
        grid = torch.stack([centres.expand(cells, -1), centres[:, None].expand(-1, cells)])
        boxes = torch.cat([grid + 2 * out[:, 1:3], size * torch.exp(torch.tanh(out[:, 3:]))], 1)
        maps = torch.cat([seen.features.to(x.dtype), x.permute(0, 2, 3, 1)], -1)
        return Comparison(maps, response, 2 * out[:, :1] + 6 * response - 5, boxes)

    def encode_state(self, maps: Tensor, boxes: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
        """fc4 (N, K, FC4) of each box's f beside the targets, and f's mean likeness to each (N, K, 2)."""
        cropped = crop(maps, boxes)
        features, targets = cropped[..., :FEATURES], targets.to(cropped.dtype)
        # Each cell of f against the 3x3 cells of a target around it: which way the crop is off, as in optical flow.
        table = (features.flatten(1, 3) @ targets.flatten(1, 3).transpose(1, 2)).view(-1, 2 * CROP**4)
        nearby = table.index_select(1, self.neighbours).view(maps.shape[0], -1, CROP, CROP, 2, 9)
        slopes, likeness = 6 * (nearby - nearby.mean(-1, keepdim=True)).flatten(4), nearby[..., 4]
        paired = F.relu(self.pair(torch.cat([cropped, targets[:, :1].expand_as(features), slopes, 2 * likeness], -1)))
        shape = torch.log(boxes[..., 2:] * (CONTEXT / CELLS))
        return F.relu(self.fc4_norm(self.fc4(paired.flatten(2)) + self.fc4_shape(4 * shape))), likeness.mean((2, 3))

    def predict_shift(self, fc4: Tensor) -> Tensor:
        """δ of Eq. 1."""
        return as_shift(self.shift(fc4))


def peaks(found: Comparison) -> Tensor:
    """The strongest local maxima (N, PEAKS, 6): a box voted by the cells around, its score, the filter's response."""
    heat = torch.sigmoid(found.logits).clamp(min=1e-9)
    votes = F.avg_pool2d(torch.cat([found.boxes * heat, heat], 1), 3, 1, 1)
    scores, index = (heat * (heat >= F.max_pool2d(heat, 3, 1, 1))).flatten(2).topk(PEAKS)
    picked = torch.cat([votes, found.response.float()], 1).flatten(2).gather(2, index.expand(-1, 6, -1))
    return torch.cat([picked[:, :4] / picked[:, 4:5], scores, picked[:, 5:]], 1).transpose(1, 2)
