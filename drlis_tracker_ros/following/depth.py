"""The target's depth, from a depth image that also has holes, background and things in front."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError
from ..frame import Pixels
from ..geometry import Box
from ..sources.decoding import check_rows

UNITS = {"16uc1": ("u2", 1e-3), "mono16": ("u2", 1e-3), "32fc1": ("f4", 1.0)}
"""REP 118: each encoding's sample, and the metres in one."""
NEAREST, FURTHEST = 0.05, 60.0
STEP = 0.04
"""Of the histogram of log depth. A surface is three steps thick."""
BINS = math.ceil(math.log(FURTHEST / NEAREST) / STEP) + 2
LEAST_SHARE = 0.07
BACKGROUND = -0.1
"""A surface that has this much less of the box than of its surroundings is what shows through the target's holes."""

_ALONG = (np.arange(24) - 11.5) / 16
"""Where samples are taken, in box sizes from its centre: 16 across the box, and 4 on either side."""
_WITHIN = np.cos(np.pi * _ALONG * 0.8) * (abs(_ALONG) < 0.5)
INSIDE = np.outer(_WITHIN, _WITHIN).ravel()


class Depth(NamedTuple):
    samples: Pixels
    metres: float
    """In one unit of a sample."""


def read_depth(message: Any) -> Depth:
    """A view of an `Image`'s bytes."""
    if (unit := UNITS.get(message.encoding.strip().lower())) is None:
        raise InputError(f"encoding {message.encoding!r} is not depth; use 16UC1 in millimetres or 32FC1 in metres")
    kind = np.dtype((">" if message.is_bigendian else "<") + unit[0])
    check_rows(message, kind.itemsize, message.height)
    strides = message.step, kind.itemsize
    return Depth(np.ndarray((message.height, message.width), kind, message.data, 0, strides), unit[1])


def target_depth(depth: Depth, box: Box, size: tuple[int, int]) -> float | None:
    """That of the surface which fills more of the box than of its surroundings. `box` is in an image of `size`."""
    (height, width), (x, y) = depth.samples.shape, box.centre
    columns = np.floor((x + box.width * _ALONG) * (width / size[0])).astype(np.intp)
    rows = np.floor((y + box.height * _ALONG) * (height / size[1])).astype(np.intp)
    shown = np.outer((rows >= 0) & (rows < height), (columns >= 0) & (columns < width)).ravel()
    metres = depth.samples[(rows % height)[:, None], columns % width].ravel() * depth.metres
    valid = (metres > NEAREST) & (metres < FURTHEST)
    bins = (np.log(metres[valid] / NEAREST) / STEP).astype(np.intp) + 1

    def shares(weights: Pixels) -> Pixels:
        return np.convolve(np.bincount(bins, weights[valid], BINS), (1, 1, 1), "same") / float(weights.sum() + 1e-9)

    inside = INSIDE * shown
    within = shares(inside)
    scores = np.where(within > LEAST_SHARE, within - shares((INSIDE == 0) * shown), -math.inf)
    if scores[best := int(scores.argmax())] < BACKGROUND:
        return None
    surface = np.sort(metres[valid][(abs(bins - best) <= 1) & (inside[valid] > 0)])
    return float(surface[len(surface) // 2])
