"""The real nodes over many frames, with new targets, losses, bad frames and bad boxes, and every output listened to.

python scripts/soak.py [FRAMES]
"""

import array
import random
import sys
import time
from collections import Counter

import cv2
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped
from rclpy.node import Node
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header
from std_srvs.srv import SetBool, Trigger
from visualization_msgs.msg import MarkerArray

from drlis_tracker_ros import Box, msg
from drlis_tracker_ros.benchmark.processes import resident_mb
from drlis_tracker_ros.ros.children import child, own_graph
from drlis_tracker_ros.ros.messages import box_message, header_at, image_message
from drlis_tracker_ros.ros.ports import Ports
from drlis_tracker_ros.ros.pump import Pump
from drlis_tracker_ros.sources.world import World

SIZES = (320, 240), (400, 300)
SPELL = 150
"""Frames between changes."""
WARM_UP = 0.2


class Soak:
    """Each frame is sent when the last has its answer, or has had time for one."""

    def __init__(self, ports: Ports) -> None:
        world, self.heard, self._rng, self._number = World(), Counter(), random.Random(0), 0
        shots = [world.step() or world.step() or world.shot() for _ in range(SPELL)]
        self._films = [
            [
                (
                    image_message(cv2.resize(shot.image, size), Header()),
                    image_message(shot.depth[::4, ::4], Header()),
                    shot.box.rescaled((640, 480), size),
                )
                for shot in shots
            ]
            for size in SIZES
        ]
        self._black = image_message(0 * cv2.resize(shots[0].image, SIZES[0]), Header())
        self._images, self._depths = ports.publisher(Image, "image"), ports.publisher(Image, "depth")
        self._targets, self._pump = ports.publisher(msg.Box, "init_box"), Pump(ports.node, lambda: None, 0.004)
        self._clear, self._enable = (
            ports.node.create_client(*c) for c in ((Trigger, "clear"), (SetBool, "follow/enable"))
        )
        ports.subscribe(
            msg.TrackingStatus, "status", lambda status: self.heard.update(["status", f"state {status.state}"])
        )
        outputs = PoseStamped, MarkerArray, CompressedImage, DiagnosticArray
        for kind, topic in zip(outputs, ("pose", "markers", "debug_image/compressed", "/diagnostics"), strict=True):
            ports.subscribe(kind, topic, lambda _, topic=topic: self.heard.update([topic]))
        while not self.heard["status"]:
            self._pump.spin_once()

    def spell(self) -> None:
        rng, film = self._rng, self._rng.choice(self._films)
        dark = rng.randrange(3 * SPELL)
        self._number = 0 if rng.random() < 0.1 else self._number  # time jumps back
        for index, (image, depth, box) in enumerate(film):
            self._number += 1
            image = self._black if dark < index < dark + 40 else image
            if rng.random() < 0.01:
                encoding = rng.choice(["rgb8", "16UC1", f"odd{self._number}"])
                image = Image(
                    width=rng.randrange(10**5), height=240, step=960, encoding=encoding, data=array.array("B", [1])
                )
            image.header = depth.header = header_at(10**12 + self._number * 10**9 // 30, "camera")
            if index == 0 and rng.random() < 0.7:
                self._targets.publish(box_message(box, Header()))
                self._enable.call_async(SetBool.Request(data=True))
            elif rng.random() < 0.002:
                self._targets.publish(box_message(Box(*(rng.uniform(-200, 400) for _ in range(4))), Header()))
            elif index == SPELL - 5 and rng.random() < 0.1:
                self._clear.call_async(Trigger.Request())
            answered, deadline = self.heard["status"], time.monotonic() + 0.015
            self._depths.publish(depth)
            self._images.publish(image)
            while self.heard["status"] == answered and time.monotonic() < deadline:
                self._pump.spin_once()


def main(frames: str = "100000") -> int:
    spells = -(-int(frames) // SPELL)
    with (
        own_graph(),
        child("node", quiet=True, horizontal_fov=70, device="cpu") as tracker,
        child("selector", quiet=True, cpu_budget=0.5) as selector,
        child("follower", quiet=True) as follower,
    ):
        soak, nodes = (
            Soak(Ports(Node("soak", namespace="drlis"))),
            {"tracker": tracker, "selector": selector, "follower": follower},
        )
        sizes = []
        for _ in range(spells):
            soak.spell()
            if any(node.poll() is not None for node in nodes.values()):
                print("a node has crashed")
                return 1
            sizes.append([resident_mb(node.pid) for node in nodes.values()])
    print(f"{spells * SPELL} frames: {dict(soak.heard)}")
    growths = []
    for name, size in zip(nodes, zip(*sizes, strict=True), strict=True):
        warm, most = max(size[: round(WARM_UP * spells) + 1]), max(size)
        growths.append(most / warm - 1)
        print(f"{name}: {warm:.1f} MB after the warm-up, and at most {most:.1f}: {growths[-1]:+.1%}")
    return int(max(growths) >= 0.05)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
