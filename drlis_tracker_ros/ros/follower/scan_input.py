"""The follower's subscription to a laser scanner."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from sensor_msgs.msg import LaserScan

from ...control.mounting import Mounting
from ...control.obstacles import ObstacleMonitor
from ...control.tuning import OBSTACLES
from ...core.decoding import stamp_of
from ...core.errors import InputError
from ...streaming.freshness import DelayMonitor
from ..common.executor import sent_time, with_message_info
from ..common.resources import NodeResources
from ..common.transport import NEWEST_BEST_EFFORT
from .mountings import MountingLookup


class ScanInput:
    """Hands each scan to `obstacles`. Without TF, the scanner is taken to sit at the camera, and to face forward."""

    def __init__(
        self, resources: NodeResources, mountings: MountingLookup, obstacles: ObstacleMonitor, now: Callable[[], float]
    ) -> None:
        self._resources, self._node, self._mountings, self._obstacles = resources, resources.node, mountings, obstacles
        self._topic: str = self._node.resolve_topic_name("scan")
        self._delays, self._last_stamp = DelayMonitor(), -1
        self.camera = Mounting.looking_ahead()
        """The camera's mounting, from which the margin is measured."""
        self._now = now
        receive = with_message_info(resources.while_open(self._on_scan))
        resources.callback(
            self._node.destroy_subscription,
            self._node.create_subscription(LaserScan, "scan", receive, NEWEST_BEST_EFFORT),
        )

    def check_expected(self) -> None:
        """A scanner that the user has named, or whose driver is running, is needed even before its first scan."""
        is_named = self._topic != self._node.resolve_topic_name("scan", only_expand=True)
        if self._last_stamp < 0 and (is_named or self._node.count_publishers(self._topic)):
            self._obstacles.refuse_scan(f"does not come on {self._topic}", self._now())

    def _on_scan(self, scan: LaserScan, info: dict[str, Any]) -> None:
        stamp, clock = stamp_of(scan), self._node.get_clock().now().nanoseconds
        if stamp and stamp == self._last_stamp:
            return
        self._last_stamp = stamp
        delay = self._delays.delay(stamp / 1e9, clock / 1e9, self._now(), sent_time(info))
        try:
            rotation, position = self._mountings.scanner(scan) or (np.eye(3), self.camera.position)
        except InputError as error:
            self._obstacles.refuse_scan("has no place in TF", self._now())
            self._resources.warn_throttled(str(error))
            return
        if delay > OBSTACLES.max_scan_delay:
            self._obstacles.refuse_scan("arrives late", self._now())
        else:
            self._obstacles.add_scan(scan, rotation, position - [self.camera.position[0], 0, 0], delay, self._now())
