"""The person detector and the appearance embedding, in torch. A CPU runs their export to ONNX."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..trackers.drlis.nets.backbones import ConvNorm, InvertedBottleneck, MobileNetV4
from .shapes import CROP_SIZE, DETECTOR_STRIDE, EMBEDDING_LENGTH

NECK_CHANNELS = 64
STRIPES = 4
"""The embedding pools this many horizontal stripes apart, so that it tells a red coat from red trousers."""
FADED_SHARE, GREY = 0.2, 115.0
"""This share of a crop's width fades to this grey level at each side, where the background mostly is."""


class DeepMobileNetV4(MobileNetV4):
    """The tracker's backbone with the first three blocks of MobileNetV4's next stage."""

    def __init__(self, last_stride: int) -> None:
        super().__init__()
        widening = InvertedBottleneck(96, 576, 128, start=3, mid=3, stride=last_stride)
        widening.residual = False
        self.blocks.append(
            nn.Sequential(
                widening, InvertedBottleneck(128, 512, 128, start=5, mid=5), InvertedBottleneck(128, 512, 128, mid=5)
            )
        )

    def feature_maps(self, pixels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Turns BGR bytes (N, H, W, 3) into the maps of the last three stages."""
        fine, coarse = self(pixels)
        return fine, coarse, self.blocks[3](coarse)


def _separable() -> nn.Sequential:
    channels = NECK_CHANNELS
    return nn.Sequential(ConvNorm(channels, channels, 5, groups=channels, relu=False), ConvNorm(channels, channels))


class DetectorNet(nn.Module):
    """An anchor-free person detector in the style of FCOS. The sides of its input are multiples of 32 pixels."""

    def __init__(self) -> None:
        super().__init__()
        self.backbone = DeepMobileNetV4(last_stride=2)
        self.lateral = nn.ModuleList(ConvNorm(channels, NECK_CHANNELS, relu=False) for channels in (64, 96, 128))
        self.merge_coarse, self.merge_fine, self.head = _separable(), _separable(), _separable()
        self.predict = nn.Conv2d(NECK_CHANNELS, 5, 1)
        with torch.no_grad():
            self.predict.weight.mul_(0.1)
            self.predict.get_parameter("bias").copy_(torch.tensor([-4.0, 0.0, 0.0, 1.4, 2.3]))

    def forward(self, pixels: Tensor) -> Tensor:
        """Returns a row (N, cells, 5) for each cell: the logit of its score, and its box's centre and size."""
        maps = self.backbone.feature_maps(pixels)
        fine, coarse, coarsest = (layer(one) for layer, one in zip(self.lateral, maps, strict=True))
        x = self.merge_coarse(F.relu(coarse + F.interpolate(coarsest, scale_factor=2.0)))
        x = self.merge_fine(F.relu(fine + F.interpolate(x, scale_factor=2.0)))
        out = self.predict(x + self.head(x)).float()
        centres = cell_centres(out.shape[2], out.shape[3], out.device)
        out = out.flatten(2).transpose(1, 2)
        sizes = DETECTOR_STRIDE * out[..., 3:].clamp(max=5.0).exp()
        return torch.cat([out[..., :1], centres + 2 * DETECTOR_STRIDE * out[..., 1:3], sizes], 2)


def cell_centres(rows: int, columns: int, device: torch.device) -> Tensor:
    """The x and y (cells, 2) of the detector's cells, in pixels."""
    y, x = (torch.arange(count, device=device, dtype=torch.float32) + 0.5 for count in (rows, columns))
    return DETECTOR_STRIDE * torch.stack([x.expand(rows, columns), y[:, None].expand(rows, columns)], 2).flatten(0, 1)


class EmbeddingNet(nn.Module):
    """Maps a crop to a unit vector, such that two views of one person or object lie close together."""

    window: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.backbone = DeepMobileNetV4(last_stride=1)
        self.widen = ConvNorm(128, 256)
        self.project = nn.Linear(STRIPES * 256, EMBEDDING_LENGTH, bias=False)
        self.centre = nn.BatchNorm1d(EMBEDDING_LENGTH, affine=False)
        window = ((0.5 - torch.linspace(-0.5, 0.5, CROP_SIZE[0]).abs()) / FADED_SHARE).clamp(max=1)
        self.register_buffer("window", window.repeat_interleave(3), persistent=False)

    def forward(self, pixels: Tensor) -> Tensor:
        """Turns crops of BGR bytes (N, 128, 64, 3) into embeddings (N, EMBEDDING_LENGTH)."""
        rows = pixels.flatten(2).float() * self.window + GREY * (1 - self.window)
        maps = self.widen(self.backbone.feature_maps(rows.view(-1, *CROP_SIZE[::-1], 3))[2])
        stripes = F.avg_pool2d(maps, (CROP_SIZE[1] // 16 // STRIPES, CROP_SIZE[0] // 16))
        return F.normalize(self.centre(self.project(stripes.flatten(1)).float()))
