"""The topics of a camera driver, and whether the tracker behind them has a target."""

from __future__ import annotations

from typing import Any

from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header

from .. import msg
from ..frame import Pixels
from .messages import image_message, jpeg_message
from .ports import Ports

QUALITY = 90


class CameraOutput:
    def __init__(self, ports: Ports, compressed: bool) -> None:
        self._node, self._compressed = ports.node, compressed
        self.topic: str = ports.node.resolve_topic_name("image").removesuffix("/compressed")
        kind, suffix = (CompressedImage, "/compressed") if compressed else (Image, "")
        self.images = ports.publisher(kind, self.topic + suffix)
        self.depths, self.infos = ports.publisher(Image, "depth"), ports.publisher(CameraInfo, "camera_info")
        self.state: int | None = None
        """The tracker's, once it has spoken."""
        ports.subscribe(msg.TrackingStatus, "status", self._on_status)

    def header(self, frame: str = "camera") -> Header:
        return Header(stamp=self._node.get_clock().now().to_msg(), frame_id=frame)

    def send(self, image: Pixels, header: Header) -> None:
        self.images.publish(jpeg_message(image, header, QUALITY) if self._compressed else image_message(image, header))

    def _on_status(self, status: Any) -> None:
        self.state = status.state
