"""Markers for rviz: where the target is, and where it has been."""

from __future__ import annotations

import time
from collections import deque

from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from ..following.locator import Vector
from .ports import Ports
from .transport import NEWEST_RELIABLE

PERIOD = 0.19
LENGTH = 100
"""Points, one a period."""


class Trail:
    def __init__(self, ports: Ports) -> None:
        self.publisher = ports.publisher(MarkerArray, "markers", NEWEST_RELIABLE)
        self._points: deque[Point] = deque(maxlen=LENGTH)
        self._newest: Vector | None = None
        self._frame, self._number, self._published = "", 0, 0.0

    def add(self, frame: str, point: Vector, number: int) -> None:
        if (frame, number) != (self._frame, self._number):
            self.clear()
        self._frame, self._number, self._newest = frame, number, point

    def clear(self) -> None:
        self._points.clear()
        self._newest = None

    def tick(self) -> None:
        if time.monotonic() - self._published < PERIOD or not self.publisher.get_subscription_count():
            return
        if self._newest:
            self._points.append(Point(x=self._newest[0], y=self._newest[1], z=self._newest[2]))
        line, ball = self._marker("trail", Marker.LINE_STRIP, 0.03), self._marker("target", Marker.SPHERE, 0.25)
        if len(self._points) > 1:
            line.action, line.points = Marker.ADD, list(self._points)
        if self._newest:
            ball.action, ball.pose.position = Marker.ADD, self._points[-1]
        self._newest, self._published = None, time.monotonic()
        self.publisher.publish(MarkerArray(markers=[line, ball]))

    def _marker(self, name: str, kind: int, metres: float) -> Marker:
        """Its stamp is zero, so that rviz takes the newest transform."""
        return Marker(
            header=Header(frame_id=self._frame),
            ns=name,
            type=kind,
            action=Marker.DELETE,
            scale=Vector3(x=metres, y=metres, z=metres),
            color=ColorRGBA(r=0.24, g=0.86, b=0.35, a=1.0),
        )
