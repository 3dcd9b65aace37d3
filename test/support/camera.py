"""A camera process: `camera.py NAMESPACE reliable|best_effort FRAMES`. It holds the first frame until a box comes."""

import sys
import time

import rclpy
from graph import header_at, qos
from sensor_msgs.msg import Image

from drlis_tracker_ros import msg
from drlis_tracker_ros.ros.common.messages import image_message
from drlis_tracker_ros.sim.pillar_scene import RATE, PillarScene

namespace, reliability, frames = sys.argv[1:]
scene = PillarScene()
messages = [image_message(scene.image(index), header_at(index)) for index in range(int(frames))]
for message in messages:
    message.data[0::3], message.data[2::3] = message.data[2::3], message.data[0::3]
    message.encoding = "rgb8"

rclpy.init()
node = rclpy.create_node("camera", namespace=namespace)
publisher = node.create_publisher(Image, "image", qos(reliability == "reliable"))
boxes = []
subscription = node.create_subscription(msg.Box, "box", boxes.append, 10)
while len(boxes) < 10:
    publisher.publish(messages[0])
    rclpy.spin_once(node, timeout_sec=0)
    time.sleep(1 / RATE)
node.destroy_subscription(subscription)
for message in messages[1:]:
    due = time.monotonic() + 1 / RATE
    publisher.publish(message)
    time.sleep(max(due - time.monotonic(), 0))
time.sleep(0.5)
