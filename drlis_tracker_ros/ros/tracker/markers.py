"""Markers for rviz: where the target is, and where it has been."""

from __future__ import annotations

import time
from collections import deque

from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from ...localization.locator import Vector
from ..common.resources import NodeResources
from ..common.transport import NEWEST_RELIABLE
from .tuning import TUNING


class MarkerOutput:
    """Publishes a sphere at the target's position and a line along its recent path, while someone subscribes."""

    def __init__(self, resources: NodeResources) -> None:
        self.publisher = resources.publisher(MarkerArray, "markers", NEWEST_RELIABLE)
        self._points: deque[Point] = deque(maxlen=TUNING.trail_points)
        self._newest: Vector | None = None
        self._frame, self._target_number, self._published_at = "", 0, 0.0

    def add(self, frame: str, point: Vector, number: int) -> None:
        """Notes the position of target `number`. The trail starts anew if the target or the TF frame has changed."""
        if (frame, number) != (self._frame, self._target_number):
            self.clear()
        self._frame, self._target_number, self._newest = frame, number, point

    def clear(self) -> None:
        self._points.clear()
        self._newest = None

    def tick(self) -> None:
        due = time.monotonic() - self._published_at >= TUNING.marker_seconds
        if not due or not self.publisher.get_subscription_count():
            return
        if self._newest:
            self._points.append(Point(x=self._newest[0], y=self._newest[1], z=self._newest[2]))
        line, sphere = self._marker("trail", Marker.LINE_STRIP, 0.03), self._marker("target", Marker.SPHERE, 0.25)
        if len(self._points) > 1:
            line.action, line.points = Marker.ADD, list(self._points)
        if self._newest:
            sphere.action, sphere.pose.position = Marker.ADD, self._points[-1]
        self._newest, self._published_at = None, time.monotonic()
        self.publisher.publish(MarkerArray(markers=[line, sphere]))

    def _marker(self, name: str, kind: int, metres: float) -> Marker:
        """A marker that deletes itself until it is given points. Its zero stamp has rviz use the newest transform."""
        return Marker(
            header=Header(frame_id=self._frame),
            ns=name,
            type=kind,
            action=Marker.DELETE,
            scale=Vector3(x=metres, y=metres, z=metres),
            color=ColorRGBA(r=0.24, g=0.86, b=0.35, a=1.0),
        )
