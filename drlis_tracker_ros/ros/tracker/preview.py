"""Publishes a small copy of the camera's images, with the boxes, for the web page."""

from __future__ import annotations

import time

from ... import msg
from ...core.tracker import Estimate
from ...streaming.session import TrackingSession
from ..common.messages import box_message, jpeg_message
from ..common.resources import NodeResources
from ..common.transport import NEWEST_RELIABLE
from ..common.worker import DroppingWorker
from .people_output import PeopleOutput
from .tuning import TUNING


class PreviewOutput:
    """Scales and compresses on a thread of its own, so that a viewer never delays tracking."""

    def __init__(self, resources: NodeResources, session: TrackingSession, people: PeopleOutput) -> None:
        self._session, self._people, self._due_at = session, people, 0.0
        self._publisher = resources.publisher(msg.Preview, "preview", NEWEST_RELIABLE)
        self._worker = DroppingWorker(resources, "preview")

    @property
    def has_viewer(self) -> bool:
        return bool(self._publisher.get_subscription_count())

    def refresh_soon(self) -> None:
        """Makes the next image count, as the target has changed."""
        self._due_at = 0.0

    def offer(self, estimate: Estimate | None, metres: float) -> None:
        """Publishes the newest image, if that is due."""
        if (now := time.monotonic()) < self._due_at or not self._worker.is_free():
            return
        self._due_at, (image, frame) = now + TUNING.preview_seconds, self._session.newest()
        preview = msg.Preview(header=image.header, width=frame.width, height=frame.height, name=self._session.name)
        preview.people = self._people.messages(image.header)
        if estimate and estimate.lost:
            preview.state = msg.TrackingStatus.LOST
        elif estimate:
            preview.state, preview.range = msg.TrackingStatus.TRACKING, float(metres)
            preview.box = box_message(estimate.box, image.header)

        def publish() -> None:
            scale = min(TUNING.preview_pixels / max(frame.size), 1)
            size = max(round(scale * frame.width), 1), max(round(scale * frame.height), 1)
            preview.jpeg = jpeg_message(frame.thumbnail(size), image.header, TUNING.debug_jpeg_quality).data
            self._publisher.publish(preview)

        self._worker.start(publish)
