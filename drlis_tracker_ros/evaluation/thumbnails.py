"""The small pictures of the report, which show a frame with the true box and the tracker's."""

from __future__ import annotations

import base64

import cv2

from ..core.frame import Pixels
from ..core.geometry import Box
from ..viz.drawing import draw_box
from .tuning import TUNING


def thumbnail(image: Pixels, truth: Box | None, reported: Box | None) -> Pixels:
    """Returns a small copy of the image, with the true box in green and the tracker's in red."""
    height, width = image.shape[:2]
    scale = TUNING.thumbnail_side / max(width, height)
    small = cv2.resize(image, (max(round(width * scale), 1), max(round(height * scale), 1)))
    for box, colour in ((truth, (90, 220, 60)), (reported, (60, 60, 255))):
        if box:
            draw_box(small, Box(*(value * scale for value in box)), colour)
    return small


def data_url(image: Pixels) -> str:
    """Returns the image as a JPEG that can be embedded in a page."""
    jpeg = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 70])[1]
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.tobytes()).decode()}"
