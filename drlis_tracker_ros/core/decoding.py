"""Turns `sensor_msgs` images into frames, for live topics and bags alike. It needs neither ROS nor cv_bridge."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import cv2
import numpy as np

from .errors import InputError
from .frame import DeferredFrame, Frame, Pixels, ReducedFrame, check_size
from .geometry import Box


class PixelLayout(NamedTuple):
    """How an encoding stores its pixels."""

    channels: int
    to_bgr: int | None
    """OpenCV's code for the conversion to BGR, or None if the pixels already are BGR."""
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
    **{f"{name}{8 * size}": PixelLayout(*plain, size) for name, plain in _PLAIN.items() for size in (1, 2)},
    **{
        f"{8 * size}uc{_PLAIN[n][0]}": PixelLayout(*_PLAIN[n], size) for n in ("mono", "bgr", "bgra") for size in (1, 2)
    },
    **{
        f"bayer_{name}{8 * size}": PixelLayout(1, code, size, False) for name, code in _BAYER.items() for size in (1, 2)
    },
    **dict.fromkeys(("yuv422", "uyvy"), PixelLayout(2, cv2.COLOR_YUV2BGR_UYVY, pixelwise=False)),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), PixelLayout(2, cv2.COLOR_YUV2BGR_YUY2, pixelwise=False)),
    "nv12": PixelLayout(1, cv2.COLOR_YUV2BGR_NV12, pixelwise=False, rows=1.5),
    "nv21": PixelLayout(1, cv2.COLOR_YUV2BGR_NV21, pixelwise=False, rows=1.5),
}
JPEG_SIGNATURE = b"\xff\xd8"
REDUCED_JPEG_MODES = {4: cv2.IMREAD_REDUCED_COLOR_4, 2: cv2.IMREAD_REDUCED_COLOR_2}
DEPTH_ENCODINGS = ("16uc1", "32fc1")
"""The encodings of REP 118. They are refused, because a depth image holds too little texture to track in."""
VIDEO_TYPES = ("FFMPEGPacket", "CompressedVideo")
"""The message types in which H.264 and other video streams travel."""
VIDEO_ADVICE = "H.264 and other video streams are not supported: use the camera's raw or JPEG topic"
COMPRESSED_DEPTH = "/compressedDepth"
"""The end of the name of a topic with compressed depth."""


def stamp_of(message: Any) -> int:
    """The time in a message's header, in nanoseconds."""
    return int(message.header.stamp.sec) * 10**9 + int(message.header.stamp.nanosec)


def box_of(message: Any) -> Box:
    """The box in a `Box` message."""
    return Box(message.x, message.y, message.width, message.height)


def decode(message: Any) -> Frame:
    """Decodes an `Image` or a `CompressedImage`, from rclpy or from a bag. A faulty one raises `InputError`."""
    return decoder_for(message)()


def decoder_for(message: Any) -> Callable[[], Frame]:
    """Checks what can be checked without reading pixels, and returns a function that makes the message's frame."""
    if _is_raw(message):
        return _raw_decoder(message)
    if "compresseddepth" in message.format.lower():
        raise InputError(f"format {message.format!r} is a depth image; track on a colour or grey topic")
    if re.search(r"h\.?26[45]|hevc|av1|vp[89]", message.format.lower()):
        raise InputError(f"format {message.format!r} is a video stream. {VIDEO_ADVICE}")
    return partial(decode_compressed, message.data)


def decode_reduced_jpeg(message: Any, size: tuple[int, int], max_reduction: float) -> Frame | None:
    """Decodes a JPEG at a half or a quarter of its width, which takes about two thirds of the time.

    Returns None if the message is no JPEG, if `max_reduction` is under 2, or if the image is not of `size`.
    """
    reduction = next((factor for factor in REDUCED_JPEG_MODES if factor <= max_reduction), None)
    if not reduction or _is_raw(message) or bytes(message.data[:2]) != JPEG_SIGNATURE:
        return None
    reduced = decode_compressed(message.data, REDUCED_JPEG_MODES[reduction])
    if reduced.size != tuple(math.ceil(side / reduction) for side in size):
        return None
    return ReducedFrame(*size, lambda: decode_compressed(message.data).bgr(), reduced.bgr(), reduction)


def decode_compressed(data: Any, mode: int = cv2.IMREAD_COLOR) -> Frame:
    """Decodes the bytes of an image file.

    The format is told from the content, since drivers spell a message's `format` in many ways. An EXIF orientation is
    ignored, because boxes refer to the pixels as they are stored.
    """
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
    """Raises `InputError` unless an `Image`'s size, step and length of data agree with each other."""
    width, step, name = message.width, message.step, f"{message.width}x{message.height} {message.encoding}"
    check_size(width, message.height)
    if step < width * pixel_bytes:
        raise InputError(f"step is {step}, but a row of a {name} image takes {width * pixel_bytes} bytes")
    if len(message.data) < step * (rows - 1) + width * pixel_bytes:
        raise InputError(f"a {name} image with step {step} takes {step * rows} bytes, but it has {len(message.data)}")
    if len(message.data) >= (step + pixel_bytes) * rows and len(message.data) % rows == 0:
        raise InputError(f"step is {step}, but the {name} image's data holds rows of {len(message.data) // rows} bytes")


def _is_raw(message: Any) -> bool:
    return hasattr(message, "encoding")


def _raw_decoder(message: Any) -> Callable[[], Frame]:
    """Checks an `Image`. Its frame is a view of the message's bytes, converted only where a tracker reads it."""
    encoding, width, height, step = message.encoding.strip().lower(), message.width, message.height, message.step
    if encoding in DEPTH_ENCODINGS:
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
        return lambda: Frame(np.ascontiguousarray(pixels) if layout.sample_bytes > 1 else pixels)
    convert = partial(cv2.cvtColor, code=layout.to_bgr)
    if layout.pixelwise and layout.sample_bytes == 1:
        return partial(Frame, pixels, convert)
    return partial(DeferredFrame, width, height, partial(convert, pixels))
