"""Run as a process: the least that a ROS user could write around `update`. The node is measured against it."""

from __future__ import annotations

import sys
from typing import Any

import cv2
import rclpy
from sensor_msgs.msg import Image

from .. import msg
from ..registry import create_tracker
from ..ros.messages import box_message
from ..ros.transport import NEWEST_RELIABLE, RESULTS
from ..sources.decoding import box_of, decode


def main(name: str, device: str) -> None:
    cv2.setNumThreads(1)
    rclpy.init(args=[], signal_handler_options=rclpy.SignalHandlerOptions.NO)
    node, tracker = rclpy.create_node("bare", namespace="bare"), create_tracker(name, device)
    boxes, step = node.create_publisher(msg.Box, "box", RESULTS), [lambda image: None]

    def follow(image: Any) -> None:
        boxes.publish(box_message(tracker.update(decode(image)).box, image.header))

    def take_box(box: Any) -> None:
        def start(image: Any) -> None:
            tracker.init(decode(image), box_of(box))
            step[0] = follow

        step[0] = start

    node.create_subscription(Image, "image", lambda image: step[0](image), NEWEST_RELIABLE)
    node.create_subscription(msg.Box, "init_box", take_box, RESULTS)
    rclpy.spin(node)


if __name__ == "__main__":
    main(*sys.argv[1:])
