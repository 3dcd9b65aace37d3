"""What the parts of a node share: topics that close together, and warnings that do not flood the log."""

from __future__ import annotations

import re
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile

from .transport import RESULTS

REPEAT_SECONDS = 5.0
CURRENT_SECONDS = 2.5


class Ports(ExitStack):
    def __init__(self, node: Node) -> None:
        super().__init__()
        self.node = node
        self._logged: dict[str, float] = {}
        self._complaints: dict[str, tuple[float, str]] = {}

    def publisher(self, kind: type, topic: str, qos: QoSProfile = RESULTS) -> Any:
        publisher = self.node.create_publisher(kind, topic, qos)
        self.callback(self.node.destroy_publisher, publisher)
        return publisher

    def subscribe(self, kind: type, topic: str, receive: Callable[[Any], None], qos: QoSProfile = RESULTS) -> None:
        self.callback(self.node.destroy_subscription, self.node.create_subscription(kind, topic, receive, qos))

    def complain(self, text: str, every: float = REPEAT_SECONDS) -> None:
        """Texts that differ only in numbers and quotes count as one."""
        kind, now = re.sub(r"-?\d[\d.e+-]*|'.*'", "", text), time.monotonic()
        self._complaints[kind] = now, text
        if now - self._logged.get(kind, -every) >= every:
            self._logged[kind] = now
            self.node.get_logger().warning(text)

    def complaints(self) -> list[str]:
        """Those that still hold."""
        return [text for made, text in list(self._complaints.values()) if time.monotonic() - made < CURRENT_SECONDS]
