"""Gathers what the page shows from the other nodes' topics, and only while a page is open."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus

from ... import msg
from ...control.status import Reason, State
from ...core.decoding import box_of, stamp_of
from ...web.server import Message
from ..common import diagnostics
from ..common.resources import NodeResources
from ..common.transport import LATCHED, NEWEST_RELIABLE

FOLLOWER_TIMEOUT_SECONDS = 1.0
DIAGNOSTICS_TIMEOUT_SECONDS = 2.5
"""What a node has said counts for this long. After that it may have ended."""
TARGET_STATES = {msg.TrackingStatus.IDLE: "none", msg.TrackingStatus.TRACKING: "seen", msg.TrackingStatus.LOST: "lost"}


class RobotState:
    """Subscribes until `resources` is closed. `on_picture` gets the boxes and the JPEG of each preview."""

    def __init__(self, resources: NodeResources, on_picture: Callable[[Message, bytes], None]) -> None:
        self._on_picture, self._namespace = on_picture, resources.node.get_namespace().strip("/")
        self._follower, self._follower_at = msg.FollowStatus(), -math.inf
        self._warnings: dict[str, tuple[float, str]] = {}
        resources.subscribe(msg.Preview, "preview", self._on_preview, NEWEST_RELIABLE)
        resources.subscribe(msg.FollowStatus, "follow/status", self._on_follower, LATCHED)
        resources.subscribe(DiagnosticArray, diagnostics.TOPIC, self._on_diagnostics)

    def message(self) -> Message:
        now, status = time.monotonic(), self._follower
        follower = {
            "state": State(status.state).name,
            "reason": Reason(status.reason).name,
            "cause": status.message.partition(": ")[2],
            "distance": round(status.distance, 3),
            "speed": round(status.max_speed, 3),
            "dryRun": status.dry_run,
        }
        return {
            "time": now,
            "follower": follower if now - self._follower_at < FOLLOWER_TIMEOUT_SECONDS else None,
            "warnings": [
                text for at, text in self._warnings.values() if text and now - at < DIAGNOSTICS_TIMEOUT_SECONDS
            ],
        }

    def _on_preview(self, preview: msg.Preview) -> None:
        boxes = {
            "stamp": str(stamp_of(preview)),  # JavaScript's numbers are too short for nanoseconds.
            "size": [preview.width, preview.height],
            "target": {"state": TARGET_STATES[preview.state], "name": preview.name, **_located(preview)},
            "people": [{"number": one.number, "isTarget": one.is_target, **_located(one)} for one in preview.people],
        }
        self._on_picture(boxes, bytes(preview.jpeg))

    def _on_follower(self, status: msg.FollowStatus) -> None:
        self._follower, self._follower_at = status, time.monotonic()

    def _on_diagnostics(self, message: DiagnosticArray) -> None:
        for entry in message.status:
            if entry.name.rpartition("/")[::2] in ((self._namespace, "tracker"), (self._namespace, "follower")):
                text = entry.message.removesuffix("the target is lost").removesuffix("; ")  # The page says that itself.
                self._warnings[entry.name] = time.monotonic(), "" if entry.level == DiagnosticStatus.OK else text


def _located(one: Any) -> Message:
    return {"box": box_of(one.box), "range": one.range}
