"""The trunk in 8-bit integers, for the CPU's graph."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import onnx
from onnxruntime import quantization

from ..drlis.window import PIXELS, window_around
from ..frame import Pixels
from ..sources.clips import Clip
from ..sources.footage import open_footage
from . import augment
from .data import visible

WINDOWS = 64
INTEGER_OPS = ("Conv", "Add", "Relu", "MaxPool")


def calibration_windows(clips: Sequence[Clip]) -> list[Pixels]:
    """Targets' first windows, in varied light."""
    rng, windows = np.random.default_rng(0), []
    starts = [(clip, track, shown[0]) for clip in clips for track in clip.tracks[:1] if (shown := visible(track))]
    for clip, track, number in starts[:: len(starts) // WINDOWS + 1]:
        shot = next((shot for shot in open_footage(clip.footage) if shot.number >= number), None)
        if shot and (box := track.boxes[number]):
            windows.append(shot.frame.crop(window_around(box).region, PIXELS))
    return [cv2.transform(windows[index % len(windows)], augment.lighting(rng, 1.0)) for index in range(WINDOWS)]


class Feeds(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, feeds: Iterator[dict[str, Pixels]]) -> None:
        self._feeds = feeds

    def get_next(self) -> dict[str, Pixels] | None:
        return next(self._feeds, None)


def quantise(graph: bytes, feeds: Iterable[dict[str, Pixels]]) -> bytes:
    """`feeds` are typical inputs of the graph. They set each activation's range."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "graph.onnx")
        path.write_bytes(graph)
        quantization.quant_pre_process(path, path, skip_symbolic_shape=True)
        nodes = [n.name for n in onnx.load(path).graph.node if "/trunk/" in n.name and n.op_type in INTEGER_OPS]
        quantization.quantize_static(
            path,
            path,
            Feeds(iter(feeds)),
            quantization.QuantFormat.QOperator,
            op_types_to_quantize=list(INTEGER_OPS),
            nodes_to_quantize=nodes,
            per_channel=True,
            reduce_range=True,  # without VNNI, x86 saturates on products of full 8-bit weights
            activation_type=quantization.QuantType.QUInt8,
            extra_options={"CalibMovingAverage": True, "CalibMovingAverageConstant": 0.05},
        )
        return path.read_bytes()
