"""Finds the target's depth in a depth image that also shows holes, background and things in front of it."""

from __future__ import annotations

import math
import struct
from typing import Any, NamedTuple

import cv2
import numpy as np

from ..core.decoding import check_rows, decode_compressed
from ..core.errors import InputError
from ..core.frame import Pixels
from ..core.geometry import Box
from .tuning import TUNING

UNITS = {"16uc1": ("u2", 1e-3), "mono16": ("u2", 1e-3), "32fc1": ("f4", 1.0)}
"""The sample type of each depth encoding, and its unit in metres (REP 118)."""
BINS = math.ceil(math.log(TUNING.max_depth / TUNING.min_depth) / TUNING.bin_width) + 2

_SAMPLE_OFFSETS = (np.arange(24) - 11.5) / 16
"""Where samples are taken, in box sizes from its centre: 16 across the box, and 4 on either side."""
_AXIS_WEIGHTS = np.cos(np.pi * _SAMPLE_OFFSETS * 0.8) * (abs(_SAMPLE_OFFSETS) < 0.5)
_BOX_WEIGHTS = np.outer(_AXIS_WEIGHTS, _AXIS_WEIGHTS).ravel()
"""The weight of each sample. It is highest at the centre of the box, and zero outside it."""
_CORE = np.outer(abs(_SAMPLE_OFFSETS + 0.125) < 0.2, abs(_SAMPLE_OFFSETS) < 0.2).ravel()
"""Marks the samples in the upper middle of the box."""
COMPRESSED_HEADER = struct.Struct("<i2f")
"""What compressed_depth_image_transport puts before the image: a format, and the two terms of its quantisation."""


class DepthImage(NamedTuple):
    samples: Pixels
    metres: float
    """The depth that a sample of 1 stands for."""


def read_depth(message: Any) -> DepthImage:
    """Wraps the bytes of an `Image` message as depth samples, without copying them, or decodes compressedDepth."""
    if hasattr(message, "format"):
        return _decode_compressed_depth(message)
    if (unit := UNITS.get(message.encoding.strip().lower())) is None:
        raise InputError(f"encoding {message.encoding!r} is not depth; use 16UC1 in millimetres or 32FC1 in metres")
    kind = np.dtype((">" if message.is_bigendian else "<") + unit[0])
    check_rows(message, kind.itemsize, message.height)
    strides = message.step, kind.itemsize
    return DepthImage(np.ndarray((message.height, message.width), kind, message.data, 0, strides), unit[1])


def _decode_compressed_depth(message: Any) -> DepthImage:
    """Depth in floats is stored as its inverse, in 16 bits."""
    encoding, _, codec = (part.strip() for part in message.format.lower().partition(";"))
    if encoding not in UNITS or codec not in ("", "compresseddepth", "compresseddepth png"):
        raise InputError(f"format {message.format!r} is not supported; use compressedDepth with its format set to png")
    samples = decode_compressed(message.data[COMPRESSED_HEADER.size :], cv2.IMREAD_ANYDEPTH).bgr()
    if encoding != "32fc1":
        return DepthImage(samples, UNITS[encoding][1])
    _, scale, offset = COMPRESSED_HEADER.unpack(bytes(message.data[: COMPRESSED_HEADER.size]))
    with np.errstate(divide="ignore", invalid="ignore"):
        return DepthImage(np.where(samples, np.float32(scale) / (samples - np.float32(offset)), np.float32(0)), 1.0)


def target_depth(depth: DepthImage, box: Box, size: tuple[int, int]) -> float | None:
    """Returns the depth in metres of the surface that fills more of the box than of its surroundings, or None.

    A nearer surface at the box's core is preferred. In a doorway, the room behind fills only the box, and the target
    is at the depth of the walls around.
    `box` is in pixels of the colour image, whose size is `size`. The depth image may have another resolution.
    """
    (height, width), (x, y) = depth.samples.shape, box.centre
    columns = np.floor((x + box.width * _SAMPLE_OFFSETS) * (width / size[0])).astype(np.intp)
    rows = np.floor((y + box.height * _SAMPLE_OFFSETS) * (height / size[1])).astype(np.intp)
    in_image = np.outer((rows >= 0) & (rows < height), (columns >= 0) & (columns < width)).ravel()
    metres = depth.samples[(rows % height)[:, None], columns % width].ravel() * depth.metres
    valid = (metres > TUNING.min_depth) & (metres < TUNING.max_depth)
    bins = (np.log(metres[valid] / TUNING.min_depth) / TUNING.bin_width).astype(np.intp) + 1

    def fractions(weights: Pixels) -> Pixels:
        """Returns, for each bin, the weighted fraction of the samples that lie in it or next to it."""
        counts = np.convolve(np.bincount(bins, weights[valid], BINS), (1, 1, 1), "same")
        return np.asarray(counts / float(weights.sum() + 1e-9))

    inside = _BOX_WEIGHTS * in_image
    within = fractions(inside)
    scores = np.where(
        within > TUNING.min_surface_fraction, within - fractions((_BOX_WEIGHTS == 0) * in_image), -math.inf
    )
    core, best = _CORE * in_image, int(scores.argmax())
    if core[valid].sum() < TUNING.min_core_readings * core.sum():
        return None
    in_core = fractions(core)
    if (nearest := int((in_core > TUNING.min_core_fraction).argmax())) and nearest < best - 2:
        best = nearest + int(in_core[nearest : nearest + 3].argmax())
    elif scores[best] < TUNING.background_score:
        return None
    surface = np.sort(metres[valid][(abs(bins - best) <= 1) & (inside[valid] > 0)])
    return float(surface[len(surface) // 2])
