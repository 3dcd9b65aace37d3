"""A box from two clicks on its corners, in rqt_image_view or Foxglove."""

from __future__ import annotations

import math
import time
from collections.abc import Callable

from geometry_msgs.msg import Point, PointStamped

from ..geometry import MIN_SIDE, Box
from ..sources.decoding import stamp_of
from .ports import Ports

EXPIRY_SECONDS = 5.0


class Clicks:
    def __init__(self, ports: Ports, image_topic: str, on_box: Callable[[Box, int], None]) -> None:
        self._ports, self._on_box = ports, on_box
        self._first, self._clicked = 0j, -math.inf
        for viewed in (image_topic.removesuffix("/compressed"), ports.node.resolve_topic_name("debug_image")):
            for transport in ("", "/compressed"):
                ports.subscribe(Point, f"{viewed}{transport}_mouse_left", lambda point: self._click(point, 0))
        ports.subscribe(PointStamped, "click", lambda click: self._click(click.point, stamp_of(click)))

    @property
    def corner(self) -> complex | None:
        """A first click that waits for its second, as x + iy."""
        return self._first if time.monotonic() - self._clicked < EXPIRY_SECONDS else None

    def _click(self, point: Point, stamp: int) -> None:
        first, here = self.corner, complex(point.x, point.y)
        if not abs(point.x) + abs(point.y) < 2**20:
            self._ports.complain(f"ignoring a click at {point.x:g},{point.y:g}, which is no pixel")
        elif first is None or abs(here - first) < MIN_SIDE:  # a double click is one corner
            self._first, self._clicked = here, time.monotonic()
            self._ports.node.get_logger().info(f"click the opposite corner within {EXPIRY_SECONDS:g} s")
        else:
            self._clicked, size = -math.inf, here - first
            self._on_box(
                Box(min(first.real, here.real), min(first.imag, here.imag), abs(size.real), abs(size.imag)), stamp
            )
