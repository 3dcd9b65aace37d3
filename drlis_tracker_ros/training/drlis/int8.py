"""Quantises the backbone of an exported ONNX graph to 8-bit integers, which run faster on a CPU."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import onnx
from onnxruntime import quantization

from ...core.frame import Pixels
from ...datasets.clips import Clip
from ...datasets.footage import open_footage
from ...trackers.drlis.search_region import PIXELS, search_region_around
from .. import augment
from ..data import visible
from .tuning import EXPORT

INTEGER_OPS = ("Conv", "Add", "Relu", "MaxPool")


def calibration_regions(clips: Sequence[Clip]) -> list[Pixels]:
    """The pixels of typical search regions: the first of each of several clips, in varied light."""
    rng, regions, count = np.random.default_rng(0), [], EXPORT.calibration_regions
    starts = [(clip, track, numbers[0]) for clip in clips for track in clip.tracks[:1] if (numbers := visible(track))]
    for clip, track, number in starts[:: len(starts) // count + 1]:
        decoded = next((decoded for decoded in open_footage(clip.footage) if decoded.number >= number), None)
        if decoded and (box := track.boxes[number]):
            regions.append(decoded.frame.crop(search_region_around(box).region, PIXELS))
    return [cv2.transform(regions[index % len(regions)], augment.lighting(rng, 1.0)) for index in range(count)]


class CalibrationInputs(quantization.CalibrationDataReader):  # type: ignore[misc]
    """Hands a graph's inputs to ONNX Runtime's calibration, one set at a time."""

    def __init__(self, inputs: Iterator[dict[str, Pixels]]) -> None:
        self._inputs = inputs

    def get_next(self) -> dict[str, Pixels] | None:
        return next(self._inputs, None)


def quantise_backbone(graph: bytes, inputs: Iterable[dict[str, Pixels]]) -> bytes:
    """Returns the ONNX `graph` with its backbone in integers. The typical `inputs` set each activation's range."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "graph.onnx")
        path.write_bytes(graph)
        quantization.quant_pre_process(path, path, skip_symbolic_shape=True)
        nodes = [n.name for n in onnx.load(path).graph.node if "/backbone/" in n.name and n.op_type in INTEGER_OPS]
        quantization.quantize_static(
            path,
            path,
            CalibrationInputs(iter(inputs)),
            quantization.QuantFormat.QOperator,
            op_types_to_quantize=list(INTEGER_OPS),
            nodes_to_quantize=nodes,
            per_channel=True,
            reduce_range=True,  # Without VNNI, x86 saturates on products of full 8-bit weights.
            activation_type=quantization.QuantType.QUInt8,
            extra_options={"CalibMovingAverage": True, "CalibMovingAverageConstant": EXPORT.calibration_rate},
        )
        return path.read_bytes()
