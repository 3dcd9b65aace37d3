"""The topics that a camera driver would publish."""

from __future__ import annotations

from typing import Any

from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header

from ... import msg
from ...core.decoding import COMPRESSED_DEPTH
from ...core.frame import Pixels
from ..common.messages import image_message, jpeg_message
from ..common.resources import NodeResources
from ..common.transport import RECORDED_IMAGES, RELIABLE_QUEUE

JPEG_QUALITY = 90


class CameraOutput:
    """Publishes images, depth and calibration. It also hears the tracker's state, so that a source can wait for it."""

    def __init__(self, resources: NodeResources, compressed: bool, is_live: bool) -> None:
        self._node, self._compressed = resources.node, compressed
        self.topic: str = resources.node.resolve_topic_name("image").removesuffix("/compressed")
        kind, suffix = (CompressedImage, "/compressed") if compressed else (Image, "")
        self.images = resources.publisher(kind, self.topic + suffix, RELIABLE_QUEUE if is_live else RECORDED_IMAGES)
        depth_kind = CompressedImage if resources.node.resolve_topic_name("depth").endswith(COMPRESSED_DEPTH) else Image
        self.depths = resources.publisher(depth_kind, "depth")
        self.infos = resources.publisher(CameraInfo, "camera_info")
        self.tracker_state: int | None = None
        """The state in the tracker's newest status, or None before the first one."""
        resources.subscribe(msg.TrackingStatus, "status", self._on_status)

    def header(self, frame: str = "camera") -> Header:
        return Header(stamp=self._node.get_clock().now().to_msg(), frame_id=frame)

    def send(self, image: Pixels, header: Header) -> None:
        self.images.publish(
            jpeg_message(image, header, JPEG_QUALITY) if self._compressed else image_message(image, header)
        )

    def _on_status(self, status: Any) -> None:
        self.tracker_state = status.state
