"""The shared layers and the prediction network ψ. Boxes in this module are a centre and a size, in cells."""

from __future__ import annotations

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..search_region import CELLS, SEARCH_AREA_SCALE
from ..shapes import CROP, FC4, FEATURES, HIDDEN, KEYS, MIXED, PEAKS, TAPS
from .backbones import BACKBONES, ConvNorm


class FeatureMaps(NamedTuple):
    """The features of N search regions, which do not depend on the target."""

    fused: Tensor
    """The backbone's two maps merged into one (N, 64, CELLS, CELLS)."""
    features: Tensor
    """The unit vectors (N, CELLS, CELLS, FEATURES) from which f is cropped."""
    keys: Tensor
    """The unit vectors (N, CELLS, CELLS, KEYS) that the online filter reads."""


class ScoreMaps(NamedTuple):
    """The result of comparing N search regions with their targets."""

    maps: Tensor
    """The maps (N, CELLS, CELLS, FEATURES + MIXED) from which each candidate is cropped."""
    response: Tensor
    """The online filter's response (N, 1, CELLS, CELLS)."""
    logits: Tensor
    """The score map (N, 1, CELLS, CELLS): the logit that the target's centre is in each cell."""
    boxes: Tensor
    """The target's box (N, 4, CELLS, CELLS), as each cell predicts it."""


def cell_centres(like: Tensor, cells: int) -> Tensor:
    """The coordinates of the cells' centres along one axis, on the device of `like`."""
    return torch.arange(cells, device=like.device, dtype=torch.float32) + 0.5


def crop_features(maps: Tensor, boxes: Tensor) -> Tensor:
    """Samples crops (N, K, CROP, CROP, C) bilinearly from maps (N, CELLS, CELLS, C) at boxes (N, K, 4)."""
    steps = (torch.arange(CROP, device=maps.device, dtype=torch.float32) - CROP // 2) / (CROP - 2)
    points = boxes[..., :2, None] + boxes[..., 2:, None] * steps
    count, cells, _, channels = maps.shape
    weights = F.relu(1 - (points[..., None] - cell_centres(maps, cells)).abs())
    rows = weights[:, :, 1].reshape(count, -1, cells) @ maps.flatten(2)
    return weights[:, :, :1] @ rows.view(count, -1, CROP, cells, channels)


def gaussian_label(boxes: Tensor, cells: int = CELLS) -> Tensor:
    """A Gaussian (N, CELLS, CELLS) centred on each box, and less elongated than the box."""
    spread = 0.2 * (boxes[:, 2:] * (CELLS / SEARCH_AREA_SCALE)).sqrt()
    along = torch.exp(-0.5 * ((cell_centres(boxes, cells) - boxes[:, :2, None]) / spread[..., None]) ** 2)
    return along[:, 1, :, None] * along[:, 0, None, :]


def filter_labels(boxes: Tensor, cells: int = CELLS) -> tuple[Tensor, Tensor]:
    """The response that the online filter should give in each cell (N, cells², 1), and that cell's weight."""
    labels = gaussian_label(boxes, cells).view(-1, cells * cells, 1)
    return labels, 1 + 1.5 * labels


def normal_equations(keys: Tensor, boxes: Tensor) -> tuple[Tensor, Tensor]:
    """The matrix (N, FILTER, FILTER) and the right-hand side of the online filter's least-squares fit."""
    padded, cells = F.pad(keys, (0, 0, 2, 2, 2, 2)), keys.shape[1]
    rows = torch.cat([padded[:, y : y + cells, x : x + cells] for y in (0, 2, 4) for x in (0, 2, 4)], -1)
    labels, weights = filter_labels(boxes, cells)
    rows = rows.flatten(1, 2) * weights
    return rows.transpose(1, 2) @ rows, rows.transpose(1, 2) @ (labels * weights)


def unit_length(vectors: Tensor) -> Tensor:
    """Does what `F.normalize` does, without the slow broadcast that its ONNX export has."""
    length: Tensor = torch.linalg.vector_norm(vectors, dim=-1, keepdim=True)
    return vectors * length.clamp(min=1e-12).reciprocal()


def two_layer_head(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, outputs))


def as_shift(outputs: Tensor) -> Tensor:
    """Squashes a head's outputs into a shift δ whose parts lie between -1 and 1."""
    return torch.tanh(0.25 * outputs.float())


def separable(channels: int, kernel: int) -> nn.Sequential:
    """A depthwise separable convolution."""
    return nn.Sequential(
        ConvNorm(channels, channels, kernel, groups=channels, relu=False), ConvNorm(channels, channels)
    )


def _neighbours() -> Tensor:
    """Indices into a flattened table of (cell of f, template, template's cell), for the 3x3 cells around each cell."""
    around = (torch.arange(CROP)[:, None] + torch.arange(-1, 2)).clamp(0, CROP - 1)
    cells = (around[:, None, :, None] * CROP + around[None, :, None, :]).view(CROP * CROP, 1, 9)
    return (torch.arange(2 * CROP * CROP).view(-1, 2, 1) * CROP * CROP + cells).flatten()


class Predictor(nn.Module):
    """The backbone, fc4 and the prediction network ψ: all that is pretrained on pairs of images."""

    tap_sum: Tensor
    neighbours: Tensor

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name
        # These layers extract a search region's features. All attribute names here are keys in the weights files.
        self.backbone = BACKBONES[name]()
        self.fine, self.coarse = (ConvNorm(channels, 64, relu=False) for channels in self.backbone.channels)
        self.fuse = separable(64, 3)
        self.project = ConvNorm(64, 64, relu=False)
        self.log_ridge = nn.Parameter(torch.tensor(1.0))
        self.register_buffer("tap_sum", torch.eye(TAPS).view(1, TAPS, 3, 3), persistent=False)

        # These layers compare a search region with the target, and give its score map.
        self.read_context = ConvNorm(64, MIXED, relu=False)
        self.read_evidence = nn.Conv2d(57, MIXED, 1)
        self.mix = nn.ModuleList(separable(MIXED, 3) for _ in range(4))
        self.locate = nn.Conv2d(MIXED, 5, 1)

        # These layers compare one candidate's crop with the target, and give fc4, δ and the overlap.
        self.pair = nn.Linear(2 * FEATURES + MIXED + 20, 24)
        self.fc4 = nn.Linear(CROP * CROP * 24, FC4)
        self.fc4_shape = nn.Linear(2, FC4, bias=False)
        self.fc4_norm = nn.LayerNorm(FC4)
        self.register_buffer("neighbours", _neighbours(), persistent=False)
        self.shift = two_layer_head(FC4, 4)
        self.overlap = two_layer_head(FC4, 1)
        with torch.no_grad():
            self.locate.weight.mul_(0.05)
            self.read_evidence.weight.mul_(4)
            self.fc4_shape.weight.mul_(0.1)
            self.read_context.bn.weight.fill_(0.3)

    def extract_features(self, pixels: Tensor) -> FeatureMaps:
        """Runs the backbone on search regions given as BGR bytes (N, H, W, 3)."""
        fine, coarse = self.backbone(pixels)
        coarse = F.interpolate(self.coarse(coarse), scale_factor=2.0, mode="bilinear")
        fused = self.fuse(F.relu(self.fine(fine) + coarse))
        # Only 56 of the 64 channels are read. ONNX Runtime's fast convolutions work in blocks of 16.
        cells = self.project(fused).permute(0, 2, 3, 1).float()
        features, keys = cells[..., :FEATURES], cells[..., FEATURES : FEATURES + KEYS]
        return FeatureMaps(fused, unit_length(features), unit_length(keys))

    def filter_response(self, keys: Tensor, filter_weights: Tensor) -> Tensor:
        """The responses (N x M, 1, CELLS, CELLS) of M online filters on each of N search regions."""
        taps = filter_weights.reshape(keys.shape[0], -1, KEYS) @ keys.flatten(1, 2).transpose(1, 2)
        return F.conv2d(taps.view(-1, TAPS, *keys.shape[1:3]), self.tap_sum, padding=2, dilation=2)

    def compare(self, extracted: FeatureMaps, templates: Tensor, filter_weights: Tensor, size: Tensor) -> ScoreMaps:
        """Compares search regions with the templates and the online filter (N, FILTER, 1), given the last `size`.

        `templates` (N, 2, CROP, CROP, FEATURES) are f* and the first frame's f. f* shows how the target looks now, but
        is cropped at the tracker's own boxes. Only the first frame says for certain how far the target extends.
        """
        inner, cells = templates[:, :, 1:-1, 1:-1].flatten(1, 3), extracted.features.shape[1]
        similarity = (
            (extracted.features.flatten(1, 2) @ inner.transpose(1, 2)).view(-1, cells, cells, 50).permute(0, 3, 1, 2)
        )
        response = self.filter_response(extracted.keys, filter_weights)
        size = size[..., None, None]
        shape = torch.log(size * (SEARCH_AREA_SCALE / CELLS)).expand(-1, -1, cells, cells).to(similarity.dtype)
        comparison = torch.cat([similarity, response.expand(-1, 5, -1, -1), shape], 1)
        x = F.relu(self.read_context(extracted.fused) + self.read_evidence(comparison))
        for block in self.mix:
            x = x + block(x)
        out = self.locate(x).float()
        centres = cell_centres(out, cells)
        grid = torch.stack([centres.expand(cells, -1), centres[:, None].expand(-1, cells)])
        boxes = torch.cat([grid + 2 * out[:, 1:3], size * torch.exp(torch.tanh(out[:, 3:]))], 1)
        maps = torch.cat([extracted.features.to(x.dtype), x.permute(0, 2, 3, 1)], -1)
        return ScoreMaps(maps, response, 2 * out[:, :1] + 6 * response - 5, boxes)

    def encode_state(self, maps: Tensor, boxes: Tensor, templates: Tensor) -> tuple[Tensor, Tensor]:
        """Returns fc4 (N, K, FC4) for each box's crop f, and the mean cosine of f with each template (N, K, 2)."""
        cropped = crop_features(maps, boxes)
        features, templates = cropped[..., :FEATURES], templates.to(cropped.dtype)
        # Each cell of f is compared with the 3x3 cells around the same cell of each template. As in optical flow,
        # that shows which way the crop is off.
        cosines = (features.flatten(1, 3) @ templates.flatten(1, 3).transpose(1, 2)).view(-1, 2 * CROP**4)
        nearby = cosines.index_select(1, self.neighbours).view(maps.shape[0], -1, CROP, CROP, 2, 9)
        gradients, similarity = 6 * (nearby - nearby.mean(-1, keepdim=True)).flatten(4), nearby[..., 4]
        paired = F.relu(
            self.pair(torch.cat([cropped, templates[:, :1].expand_as(features), gradients, 2 * similarity], -1))
        )
        shape = torch.log(boxes[..., 2:] * (SEARCH_AREA_SCALE / CELLS))
        return F.relu(self.fc4_norm(self.fc4(paired.flatten(2)) + self.fc4_shape(4 * shape))), similarity.mean((2, 3))

    def predict_shift(self, fc4: Tensor) -> Tensor:
        """δ = ψ(f, f*) of Eq. 1, from the fc4 that `encode_state` made of f and f*."""
        return as_shift(self.shift(fc4))


def find_peaks(score_maps: ScoreMaps) -> Tensor:
    """The strongest local maxima (N, PEAKS, 6) of the score maps.

    Each row holds a box averaged over the cells around the peak, the peak's score, and the online filter's response.
    """
    probabilities = torch.sigmoid(score_maps.logits).clamp(min=1e-9)
    votes = F.avg_pool2d(torch.cat([score_maps.boxes * probabilities, probabilities], 1), 3, 1, 1)
    scores, index = (probabilities * (probabilities >= F.max_pool2d(probabilities, 3, 1, 1))).flatten(2).topk(PEAKS)
    picked = torch.cat([votes, score_maps.response.float()], 1).flatten(2).gather(2, index.expand(-1, 6, -1))
    return torch.cat([picked[:, :4] / picked[:, 4:5], scores, picked[:, 5:]], 1).transpose(1, 2)
