"""`sensor_msgs` images to frames, for live topics and bags alike. It needs neither ROS nor cv_bridge."""

from __future__ import annotations

from functools import partial
from typing import Any, NamedTuple

import cv2
import numpy as np

from ..errors import InputError
from ..frame import DeferredFrame, Frame, Pixels, ShrunkFrame, check_size
from ..geometry import Box


class Layout(NamedTuple):
    channels: int
    to_bgr: int | None
    sample_bytes: int = 1
    pixelwise: bool = True
    """False where a pixel's colour depends on its neighbours."""
    rows: float = 1.0
    """Stored rows for each row of the image."""


_PLAIN = {
    "bgr": (3, None),
    "rgb": (3, cv2.COLOR_RGB2BGR),
    "bgra": (4, cv2.COLOR_BGRA2BGR),
    "rgba": (4, cv2.COLOR_RGBA2BGR),
    "mono": (1, cv2.COLOR_GRAY2BGR),
}
# OpenCV names a Bayer pattern by its second row, from its second column.
_BAYER = {
    "rggb": cv2.COLOR_BayerBG2BGR,
    "bggr": cv2.COLOR_BayerRG2BGR,
    "gbrg": cv2.COLOR_BayerGR2BGR,
    "grbg": cv2.COLOR_BayerGB2BGR,
}
LAYOUTS = {
    **{f"{name}{8 * size}": Layout(*plain, size) for name, plain in _PLAIN.items() for size in (1, 2)},
    **{f"{8 * size}uc{_PLAIN[n][0]}": Layout(*_PLAIN[n], size) for n in ("mono", "bgr", "bgra") for size in (1, 2)},
    **{f"bayer_{name}{8 * size}": Layout(1, code, size, False) for name, code in _BAYER.items() for size in (1, 2)},
    **dict.fromkeys(("yuv422", "uyvy"), Layout(2, cv2.COLOR_YUV2BGR_UYVY, pixelwise=False)),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), Layout(2, cv2.COLOR_YUV2BGR_YUY2, pixelwise=False)),
    "nv12": Layout(1, cv2.COLOR_YUV2BGR_NV12, pixelwise=False, rows=1.5),
    "nv21": Layout(1, cv2.COLOR_YUV2BGR_NV21, pixelwise=False, rows=1.5),
}
JPEG = b"\xff\xd8"
REDUCED = {4: cv2.IMREAD_REDUCED_COLOR_4, 2: cv2.IMREAD_REDUCED_COLOR_2}
DEPTH = ("16uc1", "32fc1")
"""REP 118. A depth image holds too little texture to track in."""


def stamp_of(message: Any) -> int:
    """Nanoseconds."""
    return int(message.header.stamp.sec) * 10**9 + int(message.header.stamp.nanosec)


def box_of(message: Any) -> Box:
    return Box(message.x, message.y, message.width, message.height)


def decode(message: Any) -> Frame:
    """An `Image` or a `CompressedImage`, from rclpy or from a bag."""
    if hasattr(message, "encoding"):
        return _decode_raw(message)
    if "compresseddepth" in message.format.lower():
        raise InputError(f"format {message.format!r} is a depth image; track on a colour or grey topic")
    return decode_compressed(message.data)


def decode_coarsely(message: Any, size: tuple[int, int], spare: float) -> Frame:
    """`decode`, for a frame that is probably of `size`, with `spare` times more pixels across than are needed.

    A JPEG then unpacks in two thirds of the time.
    """
    shrink = next((factor for factor in REDUCED if factor <= spare), 1)
    if shrink > 1 and not hasattr(message, "encoding") and bytes(message.data[:2]) == JPEG:
        copy = decode_compressed(message.data, REDUCED[shrink]).bgr()
        if copy.shape[1::-1] == tuple(-(-side // shrink) for side in size):
            return ShrunkFrame(*size, lambda: decode(message).bgr(), copy, shrink)
    return decode(message)


def decode_compressed(data: Any, mode: int = cv2.IMREAD_COLOR) -> Frame:
    """By content, since drivers spell `format` in many ways. Boxes refer to the stored pixels, so EXIF is ignored."""
    if not len(data):
        raise InputError("the compressed image has no data")
    try:
        pixels = cv2.imdecode(np.frombuffer(data, np.uint8), mode | cv2.IMREAD_IGNORE_ORIENTATION)
    except cv2.error as error:
        cause = "it is past the limit of 8192x8192 pixels" if "MAX_IMAGE" in error.err else error.err
        raise InputError(f"the compressed image cannot be decoded: {cause}") from None
    if pixels is None:
        raise InputError(f"its {len(data)} bytes are not a whole JPEG, PNG or other image that OpenCV reads")
    check_size(pixels.shape[1], pixels.shape[0])
    return Frame(pixels)


def check_rows(message: Any, pixel_bytes: int, rows: int) -> None:
    """That an `Image`'s size, step and data agree."""
    width, step, name = message.width, message.step, f"{message.width}x{message.height} {message.encoding}"
    check_size(width, message.height)
    if step < width * pixel_bytes:
        raise InputError(f"step is {step}, but a row of a {name} image takes {width * pixel_bytes} bytes")
    if len(message.data) < step * (rows - 1) + width * pixel_bytes:
        raise InputError(f"a {name} image with step {step} takes {step * rows} bytes, but it has {len(message.data)}")
    if len(message.data) >= (step + pixel_bytes) * rows and len(message.data) % rows == 0:
        raise InputError(f"step is {step}, but the {name} image's data holds rows of {len(message.data) // rows} bytes")


def _decode_raw(message: Any) -> Frame:
    """A view of the message's bytes: nothing is copied or converted until a tracker reads it."""
    encoding, width, height, step = message.encoding.strip().lower(), message.width, message.height, message.step
    if encoding in DEPTH:
        raise InputError(f"encoding {message.encoding} is a depth image; track on a colour or grey topic")
    layout = LAYOUTS.get(encoding)
    if layout is None:
        raise InputError(
            f"encoding {message.encoding!r} is not supported; use bgr8, rgb8, mono8, yuv422, nv12 or Bayer"
        )
    pixel_bytes, rows = layout.channels * layout.sample_bytes, int(height * layout.rows)
    check_rows(message, pixel_bytes, rows)
    if (layout.channels == 2 and width % 2) or (layout.rows > 1 and (width % 2 or height % 2)):
        raise InputError(f"a {width}x{height} {message.encoding} image cannot have an odd size")

    # Of a 16-bit sample only the high byte is read.
    high_byte = int(layout.sample_bytes == 2 and not message.is_bigendian)
    shape, strides = (rows, width, layout.channels), (step, pixel_bytes, layout.sample_bytes)
    pixels: Pixels = np.ndarray(shape, np.uint8, message.data, high_byte, strides)
    if layout.to_bgr is None:
        return Frame(np.ascontiguousarray(pixels) if layout.sample_bytes > 1 else pixels)
    convert = partial(cv2.cvtColor, code=layout.to_bgr)
    if layout.pixelwise and layout.sample_bytes == 1:
        return Frame(pixels, convert)
    return DeferredFrame(width, height, partial(convert, pixels))
