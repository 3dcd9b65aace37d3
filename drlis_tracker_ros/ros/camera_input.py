"""The image subscription: always the newest frame, at the camera's own reliability."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image

from .transport import NEWEST_BEST_EFFORT, NEWEST_RELIABLE, large_image_profile

try:
    from rclpy.event_handler import SubscriptionEventCallbacks, UnsupportedEventTypeError
except ImportError:  # Humble
    from rclpy.qos_event import SubscriptionEventCallbacks, UnsupportedEventTypeError

REVIEW_SECONDS = 2.0
SILENCE_SECONDS = 5.0
REPEAT_SECONDS = 30.0
TOLERATED_LOSS = 0.1


class CameraInput:
    """A reliable subscriber hears nothing from a best-effort camera, and a best-effort one loses large frames."""

    _settled: bool
    _heard: float
    _reviewed: float

    def __init__(self, node: Node, compressed: bool, on_image: Callable[[Any], None]) -> None:
        self._node, self._on_image = node, on_image
        self._type = CompressedImage if compressed else Image
        self.topic: str = node.resolve_topic_name("image")
        if compressed and not self.topic.endswith("/compressed"):
            self.topic += "/compressed"
        self._subscribe(NEWEST_BEST_EFFORT)

    def close(self) -> None:
        self._node.destroy_subscription(self._subscription)

    def watch(self) -> None:
        """Call a few times a second. It follows the publishers, and warns when their frames do not arrive."""
        now = time.monotonic()
        due = now - self._reviewed > REVIEW_SECONDS
        if self._settled and not due and now - self._heard < 0.2:
            return
        publishers = self._node.get_publishers_info_by_topic(self.topic)
        reliable = all(info.qos_profile.reliability == ReliabilityPolicy.RELIABLE for info in publishers)
        wanted = NEWEST_RELIABLE if reliable else NEWEST_BEST_EFFORT
        if publishers and wanted is not self._qos:
            self.close()
            self._subscribe(wanted)
        elif due:
            self._review(now, {info.topic_type for info in publishers})
        self._settled = bool(publishers)

    def _subscribe(self, qos: QoSProfile) -> None:
        self._qos, self._settled = qos, False
        self._received = self._lost = 0
        self._heard = self._reviewed = time.monotonic()
        # A mismatch mends itself at the next watch, so rclpy's own warning about it would mislead.
        events = SubscriptionEventCallbacks(message_lost=self._count_lost, use_default_callbacks=False)
        arguments = self._type, self.topic, self._receive, qos
        try:
            self._subscription = self._node.create_subscription(*arguments, event_callbacks=events)
        except UnsupportedEventTypeError:
            self._subscription = self._node.create_subscription(*arguments)

    def _receive(self, message: Any) -> None:
        self._received += 1
        self._heard = time.monotonic()
        self._on_image(message)

    def _count_lost(self, event: Any) -> None:
        # A reliable subscriber's gaps are frames that the camera replaced with newer ones, or sent before it joined.
        if self._received or self._qos is NEWEST_BEST_EFFORT:
            self._lost += event.total_count_change

    def _review(self, now: float, types: set[str]) -> None:
        logger, sent = self._node.get_logger(), self._received + self._lost
        if self._lost > max(TOLERATED_LOSS * sent, 2):
            text = f"{self._lost} of the last {sent} frames on {self.topic} were lost in transport. {_profile_advice()}"
            logger.warning(text, throttle_duration_sec=REPEAT_SECONDS)
        elif now - self._heard > SILENCE_SECONDS:
            text = f"no images on {self.topic}: {self._why_silent(types)}"
            logger.warning(text, throttle_duration_sec=REPEAT_SECONDS)
        self._received = self._lost = 0
        self._reviewed = now

    def _why_silent(self, types: set[str]) -> str:
        if not types:
            return "nobody publishes it. Name the camera's topic with image:="
        if f"sensor_msgs/msg/{self._type.__name__}" not in types:
            return f"it carries {', '.join(sorted(types))}, not {self._type.__name__}. Check image_transport"
        return f"its publisher is silent, or every frame is lost in transport. {_profile_advice()}"


def _profile_advice() -> str:
    return f"With Fast DDS, start the camera with FASTRTPS_DEFAULT_PROFILES_FILE={large_image_profile()}"
