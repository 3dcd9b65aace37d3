"""Timing the steps around the tracker: decoding each image encoding, drawing the debug image, and depth to pose."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from statistics import median
from types import SimpleNamespace

import cv2
import numpy as np

from ..core.decoding import LAYOUTS, decode
from ..core.frame import Frame, Pixels
from ..core.geometry import Box
from ..core.tracker import Estimate
from ..localization.depth_images import TopicNames
from ..localization.locator import TargetLocator
from ..settings import TrackerSettings
from ..streaming.session import FrameResult, SelectedTarget
from ..trackers.drlis.search_region import PIXELS, search_region_around
from ..viz.drawing import annotate
from .footage import FULL_HD, VGA, walk
from .timing import Stopwatch, Table
from .tuning import TUNING

ENCODINGS = ("bgr8", "rgb8", "bgra8", "mono8", "mono16", "rgb16", "bayer_rggb8", "yuv422", "nv12")
HEADER = SimpleNamespace(stamp=SimpleNamespace(sec=1, nanosec=0), frame_id="camera")


def parts() -> Table:
    """Returns the median CPU milliseconds of each step, at 640x480 and at 1920x1080."""
    table: Table = {}
    for column, size in (("vga_ms", VGA), ("1080p_ms", FULL_HD)):
        for name, work in _steps(*walk(size)[0]):
            watch = Stopwatch()
            for _ in range(TUNING.part_repeats):
                watch.time(work)
            table.setdefault(name, {})[column] = median(watch.cpu)
    return table


def _steps(image: Pixels, box: Box) -> Iterator[tuple[str, Callable[[], object]]]:
    """Yields each step's name, which is its key in `benchmark.json`, and a function that runs it once.

    A step "to a window" decodes a message and crops the search region from it.
    """
    height, width = image.shape[:2]
    region = search_region_around(box).region
    estimate = Estimate(box, False, 1.0, "drlis")

    def raw(encoding: str, rows: int, step: int, data: Pixels) -> SimpleNamespace:
        shape = {"width": width, "height": height, "step": step, "is_bigendian": False}
        return SimpleNamespace(header=HEADER, encoding=encoding, data=np.resize(data, rows * step).tobytes(), **shape)

    messages = {}
    for name, layout in ((name, LAYOUTS[name]) for name in ENCODINGS):
        messages[name] = raw(name, int(height * layout.rows), width * layout.channels * layout.sample_bytes, image)
    for name in ("jpeg", "png"):
        messages[name] = SimpleNamespace(format=name, data=cv2.imencode(f".{name}", image)[1])
    for name, message in messages.items():
        yield f"{name} to a window", lambda message=message: decode(message).crop(region, PIXELS)  # type: ignore[misc]
    yield "debug image", lambda: annotate(Frame(image), estimate)
    yield "debug image as JPEG", lambda: cv2.imencode(".jpg", annotate(Frame(image), estimate))

    locator = TargetLocator(TrackerSettings(horizontal_fov=70), TopicNames(), print)
    locator.depths.add(raw("16UC1", height, 2 * width, np.array([2000], "<u2").view(np.uint8)), 0.0)

    def locate() -> object:
        locator.add_result(FrameResult(HEADER, (width, height), 0.0, SelectedTarget(1, box, (width, height)), estimate))
        return list(locator.ready_locations(0.0))

    yield "depth to pose", locate
