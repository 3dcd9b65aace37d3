"""What stands around a tracker: decoding each encoding, the debug image, and depth to pose."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from statistics import median
from types import SimpleNamespace

import cv2
import numpy as np

from ..drawing import annotate
from ..drlis.window import PIXELS, window_around
from ..following.locator import Locator, Topics
from ..frame import Frame, Pixels
from ..geometry import Box
from ..session import Result, Target
from ..settings import Settings
from ..sources.decoding import LAYOUTS, decode
from ..tracker import Estimate
from .footage import FULL_HD, VGA, walk
from .timing import Stopwatch, Table

ENCODINGS = ("bgr8", "rgb8", "bgra8", "mono8", "mono16", "rgb16", "bayer_rggb8", "yuv422", "nv12")
REPEATS = 25
HEADER = SimpleNamespace(stamp=SimpleNamespace(sec=1, nanosec=0), frame_id="camera")


def parts() -> Table:
    table: Table = {}
    for column, size in (("vga_ms", VGA), ("1080p_ms", FULL_HD)):
        for name, work in _jobs(*walk(size)[0]):
            watch = Stopwatch()
            for _ in range(REPEATS):
                watch.time(work)
            table.setdefault(name, {})[column] = median(watch.cpu)
    return table


def _jobs(image: Pixels, box: Box) -> Iterator[tuple[str, Callable[[], object]]]:
    (height, width), window, estimate = image.shape[:2], window_around(box).region, Estimate(box, False, 1.0, "drlis")

    def raw(encoding: str, rows: int, step: int, data: Pixels) -> SimpleNamespace:
        shape = {"width": width, "height": height, "step": step, "is_bigendian": False}
        return SimpleNamespace(header=HEADER, encoding=encoding, data=np.resize(data, rows * step).tobytes(), **shape)

    messages = {}
    for name, layout in ((name, LAYOUTS[name]) for name in ENCODINGS):
        messages[name] = raw(name, int(height * layout.rows), width * layout.channels * layout.sample_bytes, image)
    for name in ("jpeg", "png"):
        messages[name] = SimpleNamespace(format=name, data=cv2.imencode(f".{name}", image)[1])
    for name, message in messages.items():
        yield f"{name} to a window", lambda message=message: decode(message).crop(window, PIXELS)  # type: ignore[misc]
    yield "debug image", lambda: annotate(Frame(image), estimate)
    yield "debug image as JPEG", lambda: cv2.imencode(".jpg", annotate(Frame(image), estimate))

    locator = Locator(Settings(horizontal_fov=70), Topics(), print)
    locator.take_depth(raw("16UC1", height, 2 * width, np.array([2000], "<u2").view(np.uint8)), 0.0)

    def locate() -> object:
        locator.take_result(Result(HEADER, (width, height), 0.0, Target(1, box, (width, height)), estimate))
        return list(locator.fixes(0.0))

    yield "depth to pose", locate
