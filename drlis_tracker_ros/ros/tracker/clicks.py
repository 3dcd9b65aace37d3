"""Picks a person by one click, or a box by two on its opposite corners, in rqt_image_view or Foxglove."""

from __future__ import annotations

import math
import time
from collections.abc import Callable

from geometry_msgs.msg import Point, PointStamped

from ...core.decoding import stamp_of
from ...core.errors import InputError
from ...core.geometry import MIN_SIDE, Box
from ...streaming.history import ImageHistory
from ...streaming.people_in_view import PeopleInView
from ..common.resources import NodeResources
from .tuning import TUNING

MAX_COORDINATE = 2**20
"""No image is this large. The test against it also refuses NaN."""


class ClickInput:
    """Listens for clicks on the camera's image and on the debug image. `on_box` gets each box and its stamp."""

    def __init__(
        self,
        resources: NodeResources,
        image_topic: str,
        history: ImageHistory,
        people: PeopleInView,
        on_box: Callable[[Box, int], None],
    ) -> None:
        self._resources, self._history, self._people, self._on_box = resources, history, people, on_box
        self._first, self._clicked_at = 0j, -math.inf
        for viewed in (image_topic.removesuffix("/compressed"), resources.node.resolve_topic_name("debug_image")):
            for transport in ("", "/compressed"):
                resources.subscribe(Point, f"{viewed}{transport}_mouse_left", lambda point: self._on_click(point, 0))
        resources.subscribe(PointStamped, "click", lambda click: self._on_click(click.point, stamp_of(click)))

    @property
    def first_corner(self) -> complex | None:
        """The pixel of a first click that still waits for its second, as x + iy."""
        return self._first if time.monotonic() - self._clicked_at < TUNING.click_expiry_seconds else None

    def _person_at(self, point: complex, stamp: int) -> Box | None:
        """The corners of a person's box do not count, so that two clicks can still frame someone."""
        try:
            return self._people.at(point.real, point.imag, stamp, reach=1.0)
        except InputError:  # The box that the click may begin will get the warning.
            return None

    def _on_click(self, point: Point, stamp: int) -> None:
        first, here = self.first_corner, complex(point.x, point.y)
        # Some viewers stamp a click with the image's time. Others use their own clock, and mean the newest image.
        newest = self._history.newest
        stamp = stamp if newest and 0 <= newest.stamp - stamp < TUNING.click_lag_seconds * 1e9 else 0
        if not abs(point.x) + abs(point.y) < MAX_COORDINATE:
            self._resources.warn_throttled(f"ignoring a click at {point.x:g},{point.y:g}, which is no pixel")
        elif first is None and (person := self._person_at(here, stamp)):
            self._on_box(person, stamp)
        elif first is None or abs(here - first) < MIN_SIDE:  # A double click is one corner.
            self._first, self._clicked_at = here, time.monotonic()
            self._resources.node.get_logger().info(
                f"click the opposite corner within {TUNING.click_expiry_seconds:g} s"
            )
        else:
            self._clicked_at, size = -math.inf, here - first
            self._on_box(
                Box(min(first.real, here.real), min(first.imag, here.imag), abs(size.real), abs(size.imag)), stamp
            )
