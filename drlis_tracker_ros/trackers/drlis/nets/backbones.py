"""The backbones: MobileNetV4-Conv-Small and ResNet-18, each cut off after stride 16."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class ConvNorm(nn.Module):
    """A convolution, a batch norm and an optional ReLU. Outside training mode the first two run as one convolution."""

    def __init__(
        self, inputs: int, outputs: int, kernel: int = 1, stride: int = 1, groups: int = 1, relu: bool = True
    ) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False)
        self.bn = nn.BatchNorm2d(outputs)
        self.relu = relu

    def forward(self, x: Tensor) -> Tensor:
        conv, bn = self.conv, self.bn
        if self.training:
            x = bn(conv(x))
        else:
            assert bn.running_mean is not None and bn.running_var is not None
            gain = bn.weight * torch.rsqrt(bn.running_var + bn.eps)
            weight, bias = conv.weight * gain[:, None, None, None], bn.bias - bn.running_mean * gain
            if conv.kernel_size == (5, 5) and torch.is_autocast_enabled("cpu"):
                with torch.autocast("cpu", enabled=False):  # The bfloat16 backward pass is ten times slower.
                    return self.forward(x.float())
            x = F.conv2d(x, weight, bias, conv.stride, conv.padding, groups=conv.groups)
        return F.relu(x, inplace=True) if self.relu else x


class InvertedBottleneck(nn.Module):
    """MobileNetV4's universal inverted bottleneck, which expands to `wide` channels and projects back.

    `start` and `mid` are the kernel sizes of the depthwise convolutions before and after the expansion, or 0 for none.
    """

    def __init__(self, inputs: int, wide: int, outputs: int, start: int = 0, mid: int = 0, stride: int = 1) -> None:
        super().__init__()
        self.dw_start = ConvNorm(inputs, inputs, start, groups=inputs, relu=False) if start else nn.Identity()
        self.pw_exp = ConvNorm(inputs, wide)
        self.dw_mid = ConvNorm(wide, wide, mid, stride, groups=wide) if mid else nn.Identity()
        self.pw_proj = ConvNorm(wide, outputs, relu=False)
        self.residual = stride == 1

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = self.pw_proj(self.dw_mid(self.pw_exp(self.dw_start(x))))
        return x + y if self.residual else y


class BasicBlock(nn.Module):
    """ResNet's residual block of two 3x3 convolutions."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        self.first = ConvNorm(inputs, outputs, 3, stride)
        self.second = ConvNorm(outputs, outputs, 3, relu=False)
        self.downsample = ConvNorm(inputs, outputs, 1, stride, relu=False) if stride > 1 else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        return F.relu(self.second(self.first(x)) + self.downsample(x), inplace=True)


class Backbone(nn.Module):
    """A feature extractor made of a stem and three blocks, which end at strides 4, 8 and 16."""

    channels: ClassVar[tuple[int, int]]
    imagenet: ClassVar[str]
    """The Hugging Face repository of its ImageNet weights."""
    renames: ClassVar[dict[str, str]]
    """Regular expressions, with their replacements, that turn the parameter names there into those here."""
    tuned_from: ClassVar[int]
    """The index of the first block that is trained. The stem and earlier blocks keep their ImageNet weights."""
    rate: ClassVar[float]
    """The learning rate of the trained blocks, in proportion to the size of their weights."""
    int8: ClassVar[bool]
    """Whether it is exported in 8-bit integers. Those are faster on a CPU, except in depthwise convolutions."""
    mean: Tensor
    gain: Tensor

    def __init__(self, stem: nn.Module, *blocks: nn.Module) -> None:
        super().__init__()
        self.register_buffer("mean", 255 * torch.tensor([0.406, 0.456, 0.485]), persistent=False)
        self.register_buffer("gain", 1 / 255 / torch.tensor([0.225, 0.224, 0.229]), persistent=False)
        self.stem, self.blocks = stem, nn.ModuleList(blocks)

    def load_imagenet(self, weights: dict[str, Tensor]) -> None:
        """Loads the state dict of the repository `imagenet`, ignoring the layers that are cut off here."""
        for pattern, replacement in self.renames.items():
            weights = {re.sub(pattern, replacement, name): value for name, value in weights.items()}
        weights["stem.conv.weight"] = weights["stem.conv.weight"].flip(1)  # They were trained on RGB, not BGR.
        self.load_state_dict({name: weights[name] for name in self.state_dict()})

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """Turns BGR bytes (N, H, W, 3) into the feature maps at strides 8 and 16."""
        height, width = pixels.shape[1:3]
        # Whole rows are normalised at once, since ONNX Runtime is slow to broadcast over three channels.
        rows = (pixels.flatten(2).to(self.mean.dtype) - self.mean.repeat(width)) * self.gain.repeat(width)
        x = rows.view(-1, height, width, 3).permute(0, 3, 1, 2)
        fine = self.blocks[1](self.blocks[0](self.stem(x)))
        return fine, self.blocks[2](fine)


class MobileNetV4(Backbone):
    """MobileNetV4-Conv-Small, the backbone of the model `drlis`."""

    channels = (64, 96)
    imagenet = "timm/mobilenetv4_conv_small.e2400_r224_in1k"
    renames: ClassVar = {"^bn1": "stem.bn", "conv_stem": "stem.conv", "bn1": "bn"}
    tuned_from, rate, int8 = 1, 2e-4, False

    def __init__(self) -> None:
        super().__init__(
            ConvNorm(3, 32, 3, 2),
            nn.Sequential(ConvNorm(32, 32, 3, 2), ConvNorm(32, 32)),
            nn.Sequential(ConvNorm(32, 96, 3, 2), ConvNorm(96, 64)),
            nn.Sequential(
                InvertedBottleneck(64, 192, 96, start=5, mid=5, stride=2),
                *(InvertedBottleneck(96, 192, 96, mid=3) for _ in range(4)),
                InvertedBottleneck(96, 384, 96, start=3),
            ),
        )


class ResNet18(Backbone):
    """ResNet-18, the backbone of the model `drlis-large`."""

    channels = (128, 256)
    imagenet = "timm/resnet18.tv_in1k"
    renames: ClassVar = {
        "^(conv|bn)1": r"stem.\1",
        "(conv|bn)1": r"first.\1",
        "(conv|bn)2": r"second.\1",
        "downsample.0": "downsample.conv",
        "downsample.1": "downsample.bn",
        r"layer1\.0": "blocks.0.1",
        r"layer1\.1": "blocks.0.2",
        "layer2": "blocks.1",
        "layer3": "blocks.2",
    }
    tuned_from, rate, int8 = 2, 6e-5, True

    def __init__(self) -> None:
        super().__init__(
            ConvNorm(3, 64, 7, 2),
            nn.Sequential(nn.MaxPool2d(3, 2, 1), BasicBlock(64, 64), BasicBlock(64, 64)),
            nn.Sequential(BasicBlock(64, 128, 2), BasicBlock(128, 128)),
            nn.Sequential(BasicBlock(128, 256, 2), BasicBlock(256, 256)),
        )


BACKBONES: dict[str, Callable[[], Backbone]] = {"drlis": MobileNetV4, "drlis-large": ResNet18}
