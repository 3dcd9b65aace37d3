"""A camera for benchmarks: it plays generated images to one tracker node, and times the boxes that come back."""

from __future__ import annotations

import itertools
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from ... import msg
from ...benchmark.footage import to_and_fro
from ...core.decoding import stamp_of
from ...core.errors import InputError
from ...core.frame import Pixels
from ...core.geometry import Box
from ...sim.pillar_scene import RATE
from ..common.messages import box_message, image_message, jpeg_message
from ..common.resources import NodeResources
from ..common.spinner import Spinner

TIMEOUT_SECONDS = 60.0
"""How long to wait for a node, which may have to load its models on a slow machine."""
BOX_REPEAT_SECONDS = 0.2
JPEG_QUALITY = 85


class ReceivedBox(NamedTuple):
    """When one box came back."""

    arrived: float
    """Seconds on the steady clock."""
    latency_ms: float
    """The time since its image's stamp."""


class BenchmarkCamera:
    """Repeats the first of `frames` until the tracker has its target, and then plays them forwards and backwards."""

    def __init__(
        self, resources: NodeResources, namespace: str, frames: Sequence[tuple[Pixels, Box]], jpeg: bool = False
    ) -> None:
        self._node, self._first_box, self._indices = resources.node, frames[0][1], to_and_fro()
        if jpeg:
            self._messages = [jpeg_message(image, Header(), JPEG_QUALITY) for image, _ in frames]
            self.images = resources.publisher(CompressedImage, f"{namespace}/image/compressed")
        else:
            self._messages = [_rgb_message(image) for image, _ in frames]
            self.images = resources.publisher(Image, f"{namespace}/image")
        self._init_boxes = resources.publisher(msg.Box, f"{namespace}/init_box")
        resources.subscribe(msg.Box, f"{namespace}/box", self._on_box)
        self._box_sent_at = 0.0
        self.moving = False
        self.sent = 0
        self.boxes: list[ReceivedBox] = []

    def send_image(self) -> None:
        message = self._messages[next(self._indices) if self.moving else 0]
        message.header.stamp = self._node.get_clock().now().to_msg()
        self.sent += 1
        self.images.publish(message)

    def send_image_and_first_box(self) -> None:
        """Sends an image, and also the first box until the tracker has answered it."""
        due = time.monotonic() > self._box_sent_at + BOX_REPEAT_SECONDS
        if not self.boxes and due and self._init_boxes.get_subscription_count():
            self._init_boxes.publish(box_message(self._first_box, Header()))
            self._box_sent_at = time.monotonic()
        self.moving = bool(self.boxes)
        self.send_image()

    def reset_counts(self) -> None:
        self.sent, self.boxes = 0, []

    def _on_box(self, box: msg.Box) -> None:
        latency_ms = (self._node.get_clock().now().nanoseconds - stamp_of(box)) / 1e6
        self.boxes.append(ReceivedBox(time.monotonic(), latency_ms))


def play(resources: NodeResources, steps: Sequence[Callable[[], None]], until: Callable[[], object] | float) -> None:
    """Calls each step at the camera's rate, evenly staggered. `until` is a condition, or a duration in seconds."""
    turns, began = itertools.cycle(steps), time.monotonic()

    def done() -> object:
        if not callable(until):
            return time.monotonic() - began > until
        if time.monotonic() - began > TIMEOUT_SECONDS:
            raise InputError(f"the node did not answer in {TIMEOUT_SECONDS:g} s; try `drlis doctor`")
        return until()

    with Spinner(resources) as spinner:
        spinner.call_every(1 / RATE / len(steps), lambda: next(turns)())
        spinner.spin_until(done)


def _rgb_message(bgr: Pixels) -> Image:
    """Most camera drivers publish rgb8, so the benchmark does too."""
    message = image_message(bgr[..., ::-1], Header(frame_id="camera"))
    message.encoding = "rgb8"
    return message
