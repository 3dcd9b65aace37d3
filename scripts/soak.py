"""An endurance test that runs the real nodes over many frames, with new targets, losses, bad images and bad boxes.

python scripts/soak.py [FRAMES]

The exit code is 1 if a node crashes, does not shut down cleanly, or grows by 5% after the first fifth of the run.
"""

import array
import math
import random
import subprocess
import sys
import time
from collections import Counter
from typing import NamedTuple

import cv2
import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped
from rclpy.node import Node
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header
from std_srvs.srv import SetBool, Trigger
from visualization_msgs.msg import MarkerArray

from drlis_tracker_ros import Box, msg
from drlis_tracker_ros.benchmark.processes import resident_mb
from drlis_tracker_ros.ros.common.messages import box_message, header_at, image_message
from drlis_tracker_ros.ros.common.resources import NodeResources
from drlis_tracker_ros.ros.common.spinner import Spinner
from drlis_tracker_ros.ros.common.subprocesses import node_process, private_ros_context
from drlis_tracker_ros.sim.world import RenderedView, World

IMAGE_SIZES = (320, 240), (400, 300)
CLIP_FRAMES = 150
"""The length of the clip that is repeated. The image size and the target may change with each repetition."""
BLACKOUT_FRAMES = 40
"""The length of a run of black images, in which the tracker loses its target."""
ANSWER_SECONDS = 0.015
"""How long to wait for an image's status before the next image is sent."""
WARM_UP_SHARE = 0.2
"""The share of the run during which the nodes may grow freely."""
MAX_GROWTH = 0.05
"""A node whose resident memory grows by this share after the warm-up fails the test."""
OUTPUTS = {
    "pose": PoseStamped,
    "markers": MarkerArray,
    "debug_image/compressed": CompressedImage,
    "/diagnostics": DiagnosticArray,
}
"""The topics that the tracker node computes only while someone subscribes."""


class CameraSample(NamedTuple):
    """The messages for one frame of the clip, and the target's true box in it."""

    image: Image
    depth: Image
    box: Box


def render_clips() -> list[list[CameraSample]]:
    """Renders the clip at twice its natural speed, and returns it in each of `IMAGE_SIZES`."""
    world, views = World(), []
    for _ in range(CLIP_FRAMES):
        world.step()
        world.step()
        views.append(world.shot())
    return [[camera_sample(view, size) for view in views] for size in IMAGE_SIZES]


def camera_sample(view: RenderedView, size: tuple[int, int]) -> CameraSample:
    height, width = view.image.shape[:2]
    image, depth = image_message(cv2.resize(view.image, size), Header()), image_message(view.depth[::4, ::4], Header())
    return CameraSample(image, depth, view.box.rescaled((width, height), size))


class SoakDriver:
    """Plays the camera and the operator, with faults at random, and counts the messages that come back."""

    def __init__(self, resources: NodeResources) -> None:
        self.received: Counter[str] = Counter()
        self._clips, self._rng, self._frame_number = render_clips(), random.Random(0), 0
        width, height = IMAGE_SIZES[0]
        self._black = image_message(np.zeros((height, width, 3), np.uint8), Header())
        self._images, self._depths = resources.publisher(Image, "image"), resources.publisher(Image, "depth")
        self._init_boxes = resources.publisher(msg.Box, "init_box")
        self._clear = resources.node.create_client(Trigger, "clear")
        self._enable_following = resources.node.create_client(SetBool, "follow/enable")
        resources.subscribe(msg.TrackingStatus, "status", self._on_status)
        for topic, kind in OUTPUTS.items():
            resources.subscribe(kind, topic, lambda _, topic=topic: self.received.update([topic]))
        self._spinner = resources.enter_context(Spinner(resources))

    def wait_for_nodes(self, nodes: dict[str, subprocess.Popen[bytes]]) -> None:
        """Returns when the tracker and the follower are up, or when a node has ended."""
        self._spinner.spin_until(
            lambda: (self.received["status"] and self._enable_following.service_is_ready()) or ended(nodes)
        )

    def play_clip(self) -> None:
        rng, clip = self._rng, self._rng.choice(self._clips)
        blackout_start = rng.randrange(3 * CLIP_FRAMES)  # Two clips in three have no blackout.
        if rng.random() < 0.1:
            self._frame_number = 0  # Time jumps back, as when a bag loops.
        for index, (image, depth, box) in enumerate(clip):
            self._frame_number += 1
            if blackout_start < index < blackout_start + BLACKOUT_FRAMES:
                image = self._black
            if rng.random() < 0.01:
                image = self._malformed_image()
            self._send_commands(index, box)
            self._send_frame(image, depth)

    def _on_status(self, status: msg.TrackingStatus) -> None:
        self.received.update(["status", f"state {status.state}"])

    def _malformed_image(self) -> Image:
        encoding = self._rng.choice(["rgb8", "16UC1", f"odd{self._frame_number}"])
        width = self._rng.randrange(10**5)
        return Image(width=width, height=240, step=960, encoding=encoding, data=array.array("B", [1]))

    def _send_commands(self, index: int, true_box: Box) -> None:
        """Usually selects the target at the start of a clip. Now and then it sends a random box, or clears."""
        rng = self._rng
        if index == 0 and rng.random() < 0.7:
            self._init_boxes.publish(box_message(true_box, Header()))
            self._enable_following.call_async(SetBool.Request(data=True))
        elif rng.random() < 0.002:
            self._init_boxes.publish(box_message(Box(*(rng.uniform(-200, 400) for _ in range(4))), Header()))
        elif index == CLIP_FRAMES - 5 and rng.random() < 0.1:
            self._clear.call_async(Trigger.Request())

    def _send_frame(self, image: Image, depth: Image) -> None:
        """Publishes a frame, and waits for its status or for `ANSWER_SECONDS`."""
        image.header = depth.header = header_at(10**12 + self._frame_number * 10**9 // 30, "camera")
        statuses, deadline = self.received["status"], time.monotonic() + ANSWER_SECONDS
        self._depths.publish(depth)
        self._images.publish(image)
        self._spinner.spin_until(lambda: self.received["status"] > statuses or time.monotonic() > deadline, 0.004)


def ended(nodes: dict[str, subprocess.Popen[bytes]]) -> list[str]:
    """Returns the names of the nodes whose process has ended."""
    return [name for name, node in nodes.items() if node.poll() is not None]


def memory_is_steady(name: str, megabytes: list[float]) -> bool:
    """Prints how much a node grew after the warm-up, and returns whether that is acceptable."""
    warm, peak = max(megabytes[: round(WARM_UP_SHARE * len(megabytes)) + 1]), max(megabytes)
    print(f"{name}: {warm:.1f} MB after the warm-up, and at most {peak:.1f}: {peak / warm - 1:+.1%}")
    return peak / warm - 1 < MAX_GROWTH


def main(frames: str = "100000") -> int:
    clip_count = math.ceil(int(frames) / CLIP_FRAMES)
    with (
        private_ros_context(),
        node_process("node", quiet=True, horizontal_fov=70, device="cpu") as tracker,
        node_process("selector", quiet=True, cpu_budget=0.5) as selector,
        node_process("follower", quiet=True) as follower,
        NodeResources(Node("soak", namespace="drlis")) as resources,
    ):
        nodes = {"tracker": tracker, "selector": selector, "follower": follower}
        megabytes: dict[str, list[float]] = {name: [] for name in nodes}
        driver = SoakDriver(resources)
        driver.wait_for_nodes(nodes)
        for _ in range(clip_count):
            driver.play_clip()
            if crashed := ended(nodes):
                print(f"crashed: {', '.join(crashed)}")
                return 1
            for name, node in nodes.items():
                megabytes[name].append(resident_mb(node.pid))
    print(f"{clip_count * CLIP_FRAMES} frames: {dict(driver.received)}")
    steady = [memory_is_steady(name, readings) for name, readings in megabytes.items()]
    exit_codes = {name: node.returncode for name, node in nodes.items()}
    print(f"exit codes: {exit_codes}")
    return int(not all(steady) or any(exit_codes.values()))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
