"""Image messages as plain objects, which is how bags hold them."""

from types import SimpleNamespace

import numpy as np


def header(stamp, frame_id="camera"):
    return SimpleNamespace(stamp=SimpleNamespace(sec=stamp // 10**9, nanosec=stamp % 10**9), frame_id=frame_id)


def raw(pixels, encoding="bgr8", stamp=1, padding=0, **overrides):
    """An `Image` of these pixels, with `padding` spare bytes after each row. `overrides` replace its fields."""
    rows = np.ascontiguousarray(pixels).reshape(len(pixels), -1).view(np.uint8)
    rows = np.pad(rows, ((0, 0), (0, padding)), constant_values=77)
    fields = {"height": pixels.shape[0], "width": pixels.shape[1], "step": rows.shape[1], "data": rows.tobytes()}
    fields |= {"header": header(stamp), "encoding": encoding, "is_bigendian": pixels.dtype.byteorder == ">"}
    return SimpleNamespace(**fields | overrides)
