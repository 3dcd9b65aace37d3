"""Between this package's types and ROS messages."""

from __future__ import annotations

import array

from sensor_msgs.msg import Image
from std_msgs.msg import Header

from .. import msg
from ..frame import Pixels
from ..geometry import Box
from ..tracker import Estimate


def box_message(box: Box, header: Header) -> msg.Box:
    return msg.Box(header=header, x=float(box.x), y=float(box.y), width=float(box.width), height=float(box.height))


def status_message(estimate: Estimate, header: Header) -> msg.TrackingStatus:
    return msg.TrackingStatus(
        header=header,
        state=msg.TrackingStatus.LOST if estimate.lost else msg.TrackingStatus.TRACKING,
        actions=array.array("B", estimate.actions),
        action=int(estimate.action),
        confidence=float(estimate.confidence),
        tracker=estimate.tracker,
    )


def image_message(bgr: Pixels, header: Header) -> Image:
    height, width = bgr.shape[:2]
    data = array.array("B")  # Humble checks any other type byte by byte
    data.frombytes(bgr.tobytes())
    return Image(header=header, height=height, width=width, encoding="bgr8", step=3 * width, data=data)
