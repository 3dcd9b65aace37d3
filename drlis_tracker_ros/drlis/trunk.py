"""MobileNetV4-Conv-Small as far as stride 16, with the parameter names of its ImageNet weights."""

from __future__ import annotations

import re

import torch
from torch import Tensor, nn
from torch.nn import functional as F

IMAGENET_WEIGHTS = "timm/mobilenetv4_conv_small.e2400_r224_in1k"


class ConvNorm(nn.Module):
    """A convolution and its batch norm. Outside training mode the two run as one convolution."""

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
                with torch.autocast("cpu", enabled=False):  # its bfloat16 backward pass is ten times slower
                    return self.forward(x.float())
            x = F.conv2d(x, weight, bias, conv.stride, conv.padding, groups=conv.groups)
        return F.relu(x, inplace=True) if self.relu else x


class InvertedBottleneck(nn.Module):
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


class Trunk(nn.Module):
    channels = (64, 96)
    mean: Tensor
    gain: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", 255 * torch.tensor([0.406, 0.456, 0.485]).view(3, 1, 1), persistent=False)
        self.register_buffer("gain", 1 / 255 / torch.tensor([0.225, 0.224, 0.229]).view(3, 1, 1), persistent=False)
        self.stem = ConvNorm(3, 32, 3, 2)
        self.blocks = nn.ModuleList(
            [
                nn.Sequential(ConvNorm(32, 32, 3, 2), ConvNorm(32, 32)),
                nn.Sequential(ConvNorm(32, 96, 3, 2), ConvNorm(96, 64)),
                nn.Sequential(
                    InvertedBottleneck(64, 192, 96, start=5, mid=5, stride=2),
                    *(InvertedBottleneck(96, 192, 96, mid=3) for _ in range(4)),
                    InvertedBottleneck(96, 384, 96, start=3),
                ),
            ]
        )

    def load_imagenet(self, weights: dict[str, Tensor]) -> None:
        weights = {
            re.sub("^bn1", "stem.bn", name).replace("conv_stem", "stem.conv").replace("bn1", "bn"): value
            for name, value in weights.items()
        }
        weights["stem.conv.weight"] = weights["stem.conv.weight"].flip(1)  # trained on RGB
        self.load_state_dict({name: weights[name] for name in self.state_dict()})

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """BGR bytes (N, H, W, 3) to the maps at strides 8 and 16."""
        x = (pixels.permute(0, 3, 1, 2).float() - self.mean) * self.gain
        fine = self.blocks[1](self.blocks[0](self.stem(x)))
        return fine, self.blocks[2](fine)
