"""Publishes the camera's images with the tracker's estimate, the other people and the follower's state on them."""

from __future__ import annotations

import math
import time

from sensor_msgs.msg import CompressedImage, Image

from ... import msg
from ...core.frame import Frame
from ...core.stamped_image import StampedImage
from ...core.tracker import Estimate
from ...viz.drawing import annotate, draw_corner, draw_follower, draw_label, draw_other_person
from ..common.messages import image_message, jpeg_message
from ..common.resources import NodeResources
from ..common.transport import LATCHED, NEWEST_RELIABLE
from ..common.worker import DroppingWorker
from .people_output import PeopleOutput
from .tuning import TUNING


class DebugImageOutput:
    """Draws on a thread of its own, and drops images while that is busy, so that a viewer never delays tracking.

    The raw topic gets every image that there is time for. The compressed topic gets at most `rate` a second.
    """

    def __init__(self, resources: NodeResources, rate: float, people: PeopleOutput) -> None:
        self._people, self._jpeg_period, self._jpeg_due_at = people, 1 / rate, 0.0
        self._raw = resources.publisher(Image, "debug_image", NEWEST_RELIABLE)
        self._compressed = resources.publisher(CompressedImage, "debug_image/compressed", NEWEST_RELIABLE)
        self._worker = DroppingWorker(resources, "debug image")
        self._follower, self._follower_heard_at = msg.FollowStatus(), -math.inf
        resources.subscribe(msg.FollowStatus, "follow/status", self._on_follower, LATCHED)

    @property
    def has_viewer(self) -> bool:
        return bool(self._raw.get_subscription_count() or self._compressed.get_subscription_count())

    def offer(
        self, image: StampedImage, frame: Frame | None, estimate: Estimate | None, metres: float, corner: complex | None
    ) -> None:
        """Publishes this image if someone subscribes. `frame` holds its pixels, if they have been decoded already."""
        now = time.monotonic()
        as_raw = self._raw.get_subscription_count()
        as_jpeg = now >= self._jpeg_due_at and self._compressed.get_subscription_count()
        if not ((as_raw or as_jpeg) and self._worker.is_free()):
            return
        if as_jpeg:  # A little lateness is made up for, so that the mean rate holds.
            self._jpeg_due_at = max(self._jpeg_due_at, now - self._jpeg_period / 4) + self._jpeg_period
        others = self._people.others
        follower = self._follower if now - self._follower_heard_at < TUNING.follower_timeout_seconds else None

        def publish() -> None:
            annotated = annotate(frame or image.decode(), estimate)
            for person in others:
                draw_other_person(annotated, person.box, person.number, person.range)
            if estimate and not estimate.lost and metres:
                draw_label(annotated, estimate.box, f"{metres:.1f} m")
            if follower:
                draw_follower(annotated, follower.state != msg.FollowStatus.DISARMED, follower.message)
            if corner is not None:
                draw_corner(annotated, corner)
            if as_raw:
                self._raw.publish(image_message(annotated, image.header))
            if as_jpeg:
                self._compressed.publish(jpeg_message(annotated, image.header, TUNING.debug_jpeg_quality))

        self._worker.start(publish)

    def _on_follower(self, status: msg.FollowStatus) -> None:
        self._follower, self._follower_heard_at = status, time.monotonic()
