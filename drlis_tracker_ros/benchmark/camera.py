"""A camera that plays a walk to one tracker node, and notes what comes back."""

from __future__ import annotations

import itertools
import time
from collections.abc import Callable, Sequence
from typing import Any

from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from .. import msg
from ..errors import InputError
from ..frame import Pixels
from ..geometry import Box
from ..ros.messages import box_message, image_message, jpeg_message
from ..ros.ports import Ports
from ..ros.pump import Pump
from ..sources.decoding import stamp_of
from ..sources.scene import RATE
from .footage import to_and_fro

PATIENCE = 60.0
"""Seconds."""


class Camera:
    def __init__(self, ports: Ports, namespace: str, shots: Sequence[tuple[Pixels, Box]], jpeg: bool = False) -> None:
        self._node, self._shots, self._indices = ports.node, shots, to_and_fro()
        self._messages = [jpeg_message(image, Header(), 85) if jpeg else _rgb(image) for image, _ in shots]
        self.images = ports.publisher(CompressedImage if jpeg else Image, f"{namespace}/image" + "/compressed" * jpeg)
        self._targets = ports.publisher(msg.Box, f"{namespace}/init_box")
        ports.subscribe(msg.Box, f"{namespace}/box", self._on_box)
        self.moving, self._offered = False, 0.0
        self.sent = 0
        self.answers: list[tuple[float, float]] = []
        """For each box, when it came on the steady clock, and the milliseconds since its image's stamp."""

    def send(self) -> None:
        message = self._messages[next(self._indices) if self.moving else 0]
        message.header.stamp, self.sent = self._node.get_clock().now().to_msg(), self.sent + 1
        self.images.publish(message)

    def offer(self) -> None:
        """Sends the first image, and its box until that is answered."""
        if not self.answers and self._targets.get_subscription_count() and time.monotonic() > self._offered + 0.2:
            self._targets.publish(box_message(self._shots[0][1], Header()))
            self._offered = time.monotonic()
        self.moving = bool(self.answers)
        self.send()

    def _on_box(self, box: Any) -> None:
        self.answers.append((time.monotonic(), (self._node.get_clock().now().nanoseconds - stamp_of(box)) / 1e6))


def play(ports: Ports, steps: Sequence[Callable[[], None]], until: Callable[[], object] | float) -> None:
    """Calls each step RATE times a second, evenly staggered, until a condition holds or some seconds are over."""
    turns, began = itertools.cycle(steps), time.monotonic()
    pump = Pump(ports.node, lambda: next(turns)(), 1 / RATE / len(steps))
    while not (until() if callable(until) else time.monotonic() - began > until):
        if callable(until) and time.monotonic() - began > PATIENCE:
            raise InputError(f"the node did not answer in {PATIENCE:g} s; try `drlis doctor`")
        pump.spin_once()


def _rgb(image: Pixels) -> Image:
    message = image_message(image[..., ::-1], Header(frame_id="camera"))
    message.encoding = "rgb8"
    return message
