"""The demo: a camera node plays the generated scene to the real nodes, which run as child processes."""

from __future__ import annotations

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import Image
from std_msgs.msg import Header
from tqdm import tqdm

from .. import msg
from ..errors import InputError
from ..frame import Pixels
from ..sources import scene
from ..sources.decoding import box_of, decode, stamp_of
from .isolation import private_graph
from .messages import box_message, image_message
from .transport import RESULTS, large_image_profile

START_SECONDS = 60.0


class Outcome(NamedTuple):
    sent: int
    answered: int
    lost: int
    overlaps: list[float]
    """IoU of each box on a frame where the target is in full view."""


class DemoCamera(Node):
    def __init__(self, on_picture: Callable[[Pixels], None]) -> None:
        super().__init__("demo_camera", namespace="drlis")
        self.scene = scene.Scene()
        self.sent: dict[int, int] = {}
        self.states: dict[int, int] = {}
        self.overlaps: list[float] = []
        self.heard: set[str] = set()
        self._on_picture = on_picture
        self._images = self.create_publisher(Image, "image", RESULTS)
        self.targets = self.create_publisher(msg.Box, "init_box", RESULTS)
        self.create_subscription(msg.Box, "box", self._on_box, RESULTS)
        self.create_subscription(msg.TrackingStatus, "status", self._on_status, RESULTS)
        self.create_subscription(Image, "debug_image", self._on_debug_image, RESULTS)

    def send(self, index: int, counted: bool = True) -> None:
        image = image_message(self.scene.image(index), Header(stamp=self.get_clock().now().to_msg(), frame_id="camera"))
        if counted:
            self.sent[stamp_of(image)] = index
        self._images.publish(image)

    def _on_box(self, box: msg.Box) -> None:
        self.heard.add("box")
        index = self.sent.get(stamp_of(box))
        if index is not None and self.scene.visible_share(index) > 0.99:
            self.overlaps.append(box_of(box).iou(self.scene.box(index)))

    def _on_status(self, status: msg.TrackingStatus) -> None:
        self.heard.add("status")
        if stamp_of(status) in self.sent:
            self.states[stamp_of(status)] = status.state

    def _on_debug_image(self, image: Image) -> None:
        self.heard.add("debug_image")
        if stamp_of(image) in self.sent:
            self._on_picture(decode(image).bgr())


@contextmanager
def _child(*arguments: str) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen([sys.executable, "-m", "drlis_tracker_ros", *arguments]) as process:
        try:
            yield process
        finally:
            process.terminate()


def run_demo(device: str, on_picture: Callable[[Pixels], None]) -> Outcome:
    os.environ.update(private_graph())
    if large_image_profile().exists():
        os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(large_image_profile())
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    try:
        with _child("node", "--ros-args", "-p", f"device:={device}") as tracker, _child("selector"):
            return _play(DemoCamera(on_picture), tracker)
    finally:
        rclpy.try_shutdown()


def _play(camera: DemoCamera, tracker: subprocess.Popen[bytes]) -> Outcome:
    executor = SingleThreadedExecutor()
    executor.add_node(camera)

    def listen_until(moment: float) -> None:
        executor.spin_once(0.0)
        while (left := moment - time.monotonic()) > 0:
            executor.spin_once(left)
        if tracker.poll() is not None:
            raise InputError(f"the tracker node ended with status {tracker.returncode}; its log above says why")

    deadline = time.monotonic() + START_SECONDS
    while len(camera.heard) < 3:
        if time.monotonic() > deadline:
            raise InputError(f"the tracker node did not answer in {START_SECONDS:g} s; does a firewall block loopback?")
        camera.send(0, counted=False)
        if "debug_image" in camera.heard and "box" not in camera.heard:
            camera.targets.publish(box_message(camera.scene.box(0), Header()))
        listen_until(time.monotonic() + 0.1)

    for index in tqdm(range(scene.FRAMES), desc="demo", unit="frame", disable=None):
        next_frame = time.monotonic() + 1 / scene.RATE
        camera.send(index)
        listen_until(next_frame)
    listen_until(time.monotonic() + 0.3)
    lost = sum(state == msg.TrackingStatus.LOST for state in camera.states.values())
    return Outcome(len(camera.sent), len(camera.states), lost, camera.overlaps)
