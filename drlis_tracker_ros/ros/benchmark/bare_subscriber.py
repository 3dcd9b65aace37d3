"""The least that a ROS user could write around `update`. The benchmark runs it as a process, as the node's baseline."""

from __future__ import annotations

import sys

import cv2
import rclpy
from rclpy.node import Node
from sensor_msgs.msg import Image

from ... import msg
from ...core.decoding import box_of, decode
from ...core.geometry import Box
from ...core.tracker import Tracker
from ...registry import create_tracker
from ..common.messages import box_message
from ..common.transport import NEWEST_RELIABLE, RELIABLE_QUEUE


class BareSubscriber(Node):
    """Starts the tracker on the first image after a box, and publishes a box for each image after that."""

    def __init__(self, tracker: Tracker) -> None:
        super().__init__("bare", namespace="bare")
        self._tracker, self._tracking = tracker, False
        self._first_box: Box | None = None
        self._boxes = self.create_publisher(msg.Box, "box", RELIABLE_QUEUE)
        self.create_subscription(Image, "image", self._on_image, NEWEST_RELIABLE)
        self.create_subscription(msg.Box, "init_box", self._on_box, RELIABLE_QUEUE)

    def _on_box(self, box: msg.Box) -> None:
        self._first_box = box_of(box)

    def _on_image(self, image: Image) -> None:
        if self._first_box:
            self._tracker.init(decode(image), self._first_box)
            self._first_box, self._tracking = None, True
        elif self._tracking:
            self._boxes.publish(box_message(self._tracker.update(decode(image)).box, image.header))


def main(name: str, device: str) -> None:
    cv2.setNumThreads(1)
    rclpy.init(args=[], signal_handler_options=rclpy.SignalHandlerOptions.NO)
    rclpy.spin(BareSubscriber(create_tracker(name, device)))


if __name__ == "__main__":
    main(*sys.argv[1:])
