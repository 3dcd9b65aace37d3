"""An image subscription: always the newest frame, at the camera's own reliability."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image

from .ports import Ports
from .transport import NEWEST_BEST_EFFORT, NEWEST_RELIABLE, large_image_profile

try:
    from rclpy.event_handler import SubscriptionEventCallbacks, UnsupportedEventTypeError
except ImportError:  # Humble
    from rclpy.qos_event import SubscriptionEventCallbacks, UnsupportedEventTypeError

REVIEW_SECONDS = 2.0
SILENCE_SECONDS = 3.0
REPEAT_SECONDS = 30.0
TOLERATED_LOSS = 0.1


class CameraInput:
    """A reliable subscriber hears nothing from a best-effort camera, and a best-effort one loses large frames."""

    _settled: bool
    _heard: float
    _reviewed: float

    def __init__(self, ports: Ports, name: str, compressed: bool, on_image: Callable[[Any], None]) -> None:
        self._ports, self._node, self._name, self._on_image = ports, ports.node, name, on_image
        self._type = CompressedImage if compressed else Image
        self.topic: str = self._node.resolve_topic_name(name)
        if compressed and not self.topic.endswith("/compressed"):
            self.topic += "/compressed"
        self._needed = name == "image" or self.topic != self._node.resolve_topic_name(name, only_expand=True)
        self.received = self.missed = self._sequence = 0
        """Frames since the start. One is missed if it was lost in transport, or a newer one overtook it."""
        self._subscribe(NEWEST_BEST_EFFORT)
        ports.callback(self._close)

    def watch(self) -> None:
        """Call a few times a second. It follows the publishers, and warns when their frames do not arrive."""
        now = time.monotonic()
        due = now - self._reviewed > REVIEW_SECONDS
        if self._settled and not due and now - self._heard < 0.2:
            return
        # Counting is cheap, and most nodes never get a depth image.
        present = self._node.count_publishers(self.topic)
        publishers = self._node.get_publishers_info_by_topic(self.topic) if present else []
        reliable = all(info.qos_profile.reliability == ReliabilityPolicy.RELIABLE for info in publishers)
        wanted = NEWEST_RELIABLE if reliable else NEWEST_BEST_EFFORT
        if publishers and wanted is not self._qos:
            self._close()
            self._subscribe(wanted)
        elif due:
            self._review(now, {info.topic_type for info in publishers})
        self._settled = bool(publishers)

    def _close(self) -> None:
        self._node.destroy_subscription(self._subscription)

    def _subscribe(self, qos: QoSProfile) -> None:
        self._qos, self._settled = qos, False
        self._before, self._lost = self.received, 0
        self._heard = self._reviewed = self._subscribed = time.monotonic()
        # A mismatch mends itself at the next watch, so rclpy's own warning about it would mislead.
        events = SubscriptionEventCallbacks(message_lost=self._count_lost, use_default_callbacks=False)
        arguments = self._type, self.topic, self._receive, qos
        try:
            self._subscription = self._node.create_subscription(*arguments, event_callbacks=events)
        except UnsupportedEventTypeError:
            self._subscription = self._node.create_subscription(*arguments)

    def _receive(self, message: Any, info: dict[str, Any]) -> None:
        last, self._sequence = self._sequence, info.get("publication_sequence_number") or 0  # Humble has none
        self.missed += max(self._sequence - last - 1, 0) if last else 0
        self.received, self._heard = self.received + 1, time.monotonic()
        self._on_image(message)

    def _count_lost(self, event: Any) -> None:
        # A reliable subscriber's gaps are frames that the camera replaced with newer ones, or sent before it joined.
        if self._qos is NEWEST_BEST_EFFORT or self._reviewed > self._subscribed:
            self._lost += event.total_count_change

    def _review(self, now: float, types: set[str]) -> None:
        sent = self.received - self._before + self._lost
        if self._lost > max(TOLERATED_LOSS * sent, 2):
            text = f"{self._lost} of the last {sent} frames on {self.topic} were lost in transport. {_profile_advice()}"
            self._ports.complain(text, REPEAT_SECONDS)
        elif now - self._heard > SILENCE_SECONDS and (self._needed or types or self.received):
            self._ports.complain(f"no images on {self.topic}: {self._why_silent(types)}", REPEAT_SECONDS)
        self._before, self._lost, self._reviewed = self.received, 0, now

    def _why_silent(self, types: set[str]) -> str:
        if not types:
            return f"nobody publishes it. Name the camera's topic with {self._name}:="
        if f"sensor_msgs/msg/{self._type.__name__}" not in types:
            return f"it carries {', '.join(sorted(types))}, not {self._type.__name__}. Check image_transport"
        return f"its publisher is silent, or every frame is lost in transport. {_profile_advice()}"


def _profile_advice() -> str:
    return f"With Fast DDS, start the camera with FASTRTPS_DEFAULT_PROFILES_FILE={large_image_profile()}"
