"""An image subscription that delivers only the newest image, and explains why images do not arrive."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image

from ...core.decoding import COMPRESSED_DEPTH, VIDEO_ADVICE, VIDEO_TYPES
from ..common.executor import call_after_pending, sent_time, with_message_info
from ..common.loss_counting import LossCountingSubscription
from ..common.resources import NodeResources
from ..common.transport import NEWEST_BEST_EFFORT, NEWEST_RELIABLE, RECORDED_IMAGES, large_image_profile
from .tuning import TUNING


class CameraInput:
    """Subscribes to the topic `name` with the same reliability as its publisher, whenever that appears.

    Neither fixed choice works: a reliable subscriber hears nothing from a best-effort camera, and a best-effort
    subscriber loses large images even from a reliable camera.
    """

    _matched: bool
    """Whether a publisher has been seen since subscribing."""
    _received_at: float
    _reviewed_at: float

    def __init__(self, resources: NodeResources, name: str, compressed: bool, on_image: Callable[[Any], None]) -> None:
        self._resources, self._node, self._name, self._on_image = resources, resources.node, name, on_image
        self.topic: str = self._node.resolve_topic_name(name)
        self._type = CompressedImage if compressed or self.topic.endswith(COMPRESSED_DEPTH) else Image
        if compressed and not self.topic.endswith("/compressed"):
            self.topic += "/compressed"
        # Depth is optional, unless the user has remapped its topic.
        self._required = name == "image" or self.topic != self._node.resolve_topic_name(name, only_expand=True)
        self.received = 0
        """How many images have been delivered to `on_image`."""
        self.missed = 0
        """How many images were lost in transport, or were replaced by a newer one before their turn."""
        self.sent_time: float | None = None
        """The publisher's system time when it sent the newest image, if the middleware gives it."""
        self.is_recorded: bool | None = None
        """Whether a publisher plays a recording. It is None until one has been seen."""
        self._sequence_number = self._publisher_count = 0
        self._pending: Any | None = None
        self._receive_callback = with_message_info(resources.while_open(self._receive))
        self._deliver_callback = resources.while_open(self._deliver)
        self._subscribe(NEWEST_BEST_EFFORT)
        resources.callback(self._unsubscribe)

    def tick(self) -> None:
        """Adapts to the publishers' reliability, and warns if images do not arrive. Call it a few times a second."""
        now = time.monotonic()
        review_due = now - self._reviewed_at > TUNING.camera_review_seconds
        # Counting is much cheaper than listing, and most nodes never get a depth image.
        last_count, self._publisher_count = self._publisher_count, self._node.count_publishers(self.topic)
        is_unchanged = self._publisher_count == last_count and now - self._received_at < TUNING.camera_pause_seconds
        if self._matched and is_unchanged and not review_due:
            return
        publishers = self._node.get_publishers_info_by_topic(self.topic) if self._publisher_count else []
        self.is_recorded = any(map(_plays_a_recording, publishers)) if publishers else None
        reliable = all(info.qos_profile.reliability == ReliabilityPolicy.RELIABLE for info in publishers)
        wanted = NEWEST_RELIABLE if reliable else NEWEST_BEST_EFFORT
        if publishers and wanted is not self._qos:
            self._unsubscribe()
            self._subscribe(wanted)
        elif review_due:
            self._review(now, {info.topic_type for info in publishers})
        self._matched = bool(publishers)

    def _subscribe(self, qos: QoSProfile) -> None:
        self._qos, self._matched = qos, False
        self._received_at_review = self.received
        self._received_at = self._reviewed_at = self._subscribed_at = time.monotonic()
        self._subscription = LossCountingSubscription(self._node, self._type, self.topic, self._receive_callback, qos)

    def _unsubscribe(self) -> None:
        self._subscription.destroy()

    def _receive(self, message: Any, info: dict[str, Any]) -> None:
        """Keeps the message until the executor has served what else is waiting."""
        previous, self._sequence_number = self._sequence_number, info.get("publication_sequence_number") or 0
        self.missed += max(self._sequence_number - previous - 1, 0) if previous else 0
        self._received_at, self.sent_time = time.monotonic(), sent_time(info)
        replaced, self._pending = self._pending, message
        if replaced is None:
            call_after_pending(self._node, self._deliver_callback)
        else:
            self.missed += 1

    def _deliver(self) -> None:
        message, self._pending = self._pending, None
        self.received += 1
        self._on_image(message)

    def _review(self, now: float, published_types: set[str]) -> None:
        """Warns if many images were lost since the last review, or if none came."""
        lost = self._subscription.take_lost_count()
        if self._qos is NEWEST_RELIABLE and self._reviewed_at == self._subscribed_at:
            lost = 0  # A reliable subscriber also reports the images that were sent before it joined.
        sent = self.received - self._received_at_review + lost
        silent = now - self._received_at > TUNING.camera_silence_seconds
        if lost > max(TUNING.tolerated_loss_share * sent, TUNING.tolerated_loss_count):
            self._warn(f"{lost} of the last {sent} frames on {self.topic} were lost in transport. {_profile_advice()}")
        elif silent and (self._required or published_types or self.received):
            self._warn(f"no images on {self.topic}: {self._cause_of_silence(published_types)}")
        self._received_at_review, self._reviewed_at = self.received, now

    def _warn(self, text: str) -> None:
        self._resources.warn_throttled(text, TUNING.setup_warning_seconds)

    def _cause_of_silence(self, published_types: set[str]) -> str:
        if not published_types:
            return f"nobody publishes it. Name the camera's topic with {self._name}:="
        if any(kind.endswith(VIDEO_TYPES) for kind in published_types):
            return VIDEO_ADVICE
        if f"sensor_msgs/msg/{self._type.__name__}" not in published_types:
            return f"it carries {', '.join(sorted(published_types))}, not {self._type.__name__}. Check image_transport"
        return f"its publisher is silent, or every frame is lost in transport. {_profile_advice()}"


def _plays_a_recording(publisher: Any) -> bool:
    """Whether a publisher is the source node with a recording or the demo, or `ros2 bag play`."""
    return bool(publisher.qos_profile.lifespan == RECORDED_IMAGES.lifespan or publisher.node_name == "rosbag2_player")


def _profile_advice() -> str:
    return f"With Fast DDS, start the camera with FASTRTPS_DEFAULT_PROFILES_FILE={large_image_profile()}"
