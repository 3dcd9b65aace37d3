"""What an active tracker node does with each image and each box."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any

from std_msgs.msg import Header

from ... import msg
from ...core.decoding import box_of, stamp_of
from ...core.errors import InputError
from ...core.geometry import Box
from ...core.stamped_image import StampedImage
from ...core.tracker import Estimate, Tracker
from ...identity.networks import IdentityNetworks
from ...registry import open_identity_networks
from ...settings import TrackerSettings
from ...streaming.people_in_view import PeopleInView
from ...streaming.session import FrameResult, TrackingSession
from ...trackers.selector.switch import TrackerSwitch
from ..common.messages import box_message, status_message
from ..common.resources import NodeResources
from .camera_input import CameraInput
from .clicks import ClickInput
from .debug_images import DebugImageOutput
from .detections import DetectionInput, DetectionOutput
from .diagnostics import DiagnosticsOutput
from .people_output import PeopleOutput
from .picking import TargetPicker
from .pose_output import PoseOutput
from .preview import PreviewOutput
from .selector_client import SelectorClient
from .tuning import TUNING


class TrackingPipeline:
    """Connects a session to the node's topics. Everything that it opens is closed with `resources`."""

    def __init__(self, resources: NodeResources, settings: TrackerSettings, session: TrackingSession) -> None:
        self._resources, self._session = resources, session
        self._idle_reported_at = 0.0
        resources.callback(session.reset)

        self._boxes = resources.publisher(msg.Box, "box")
        self._statuses = resources.publisher(msg.TrackingStatus, "status")
        resources.subscribe(msg.Box, "init_box", lambda box: self._on_box(box_of(box), stamp_of(box)))
        self.camera = CameraInput(resources, "image", settings.image_transport == "compressed", self._on_image)
        tracker = getattr(session.tracker, "box_tracker", None)
        self._selector = SelectorClient(resources, tracker) if isinstance(tracker, TrackerSwitch) else None
        self._poses = PoseOutput(resources, settings, self.camera, session.id)
        people = PeopleInView(session, partial(_identity_networks, session.tracker, settings), self._poses.range_of)
        self.picker = TargetPicker(session, people, self._on_new_target)
        self._clicks = ClickInput(resources, self.camera.topic, session.history, people, self._on_box)
        self._people = PeopleOutput(resources, people)
        self._previews = PreviewOutput(resources, session, self._people)
        self._debug_images = DebugImageOutput(resources, settings.debug_rate, self._people)
        self._has_viewer = False
        self._diagnostics = DiagnosticsOutput(resources, self.camera, session)

        self._result_handlers: list[Callable[[FrameResult], None]] = []
        label, name = str(settings.pick_class), str(settings.target)
        if name:
            resources.node.get_logger().info(self.picker.recall(name))
        picks = label and not name
        self._detections = DetectionInput(resources, settings, session, people, self._on_box) if picks else None
        if self._detections:
            self._result_handlers.append(self._detections.on_result)
        if find_spec("vision_msgs"):
            self._result_handlers.append(DetectionOutput(resources, label or "target").on_result)

    def clear(self) -> None:
        """Drops the target, and says so at once on the status topic."""
        self._session.clear()
        self._report_idle()

    def tick(self) -> None:
        """Does the work that must go on when no images arrive."""
        selector, target = self._selector, self._session.target
        self.camera.tick()
        self._poses.tick()
        if selector:
            selector.tick(has_target=bool(target))
        if self._detections:
            self._detections.tick()
        self._diagnostics.tick(selector.cpu_shares if selector else None)
        if not target and time.monotonic() - self._idle_reported_at > TUNING.idle_status_seconds:
            self._report_idle()

    def _on_image(self, message: Any) -> None:
        session, selector = self._session, self._selector
        self._poses.on_image(message)
        if selector and selector.skips_image():
            self._diagnostics.skipped += 1
            return
        arrived, cpu_before = time.monotonic(), time.thread_time()
        try:
            image = StampedImage(message)
            estimate = selector.measure(session.process_image, image) if selector else session.process_image(image)
        except InputError as error:
            self._diagnostics.skipped += 1
            self._resources.warn_throttled(f"skipping a frame on {self.camera.topic}: {error}")
            return
        if estimate:
            self._publish(estimate, arrived, time.thread_time() - cpu_before)
        try:
            self._serve_viewers(image, estimate)
            if self._detections:
                self._detections.on_image()
        except InputError as error:  # Without a target, this is the first time that the image is decoded.
            self._resources.warn_throttled(f"skipping a frame on {self.camera.topic}: {error}")

    def _serve_viewers(self, image: StampedImage, estimate: Estimate | None) -> None:
        """Comes after the results have been published, so that it does not delay them."""
        has_preview, has_debug = self._previews.has_viewer, self._debug_images.has_viewer
        self._has_viewer = has_preview or has_debug
        self._people.offer(image.header, estimate.box if estimate and not estimate.lost else None, self._has_viewer)
        if has_preview:
            self._previews.offer(estimate, self._poses.range)
        if has_debug:
            self._debug_images.offer(image, self._session.frame, estimate, self._poses.range, self._clicks.first_corner)

    def _on_box(self, box: Box, stamp: int) -> None:
        if estimate := self._session.request_target(box, stamp):
            self._on_new_target(estimate)

    def _on_new_target(self, estimate: Estimate | None) -> None:
        if (newest := self._session.history.newest) and (target := self._session.target):
            self._poses.announce(target.number, newest.header.frame_id)
        if estimate:
            self._publish(estimate, time.monotonic(), 0.0)
        self._people.refresh_soon()
        self._previews.refresh_soon()

    def _publish(self, estimate: Estimate, arrived: float, cpu_seconds: float) -> None:
        result = self._session.result(estimate, arrived)
        if not estimate.lost:
            self._boxes.publish(box_message(estimate.box, result.header))
        self._statuses.publish(status_message(estimate, result.header))
        self._poses.on_result(result, self._has_viewer)
        for handle in self._result_handlers:
            handle(result)
        self._diagnostics.on_result(result, cpu_seconds)

    def _report_idle(self) -> None:
        self._idle_reported_at, newest = time.monotonic(), self._session.history.newest
        header = newest.header if newest else Header(stamp=self._resources.node.get_clock().now().to_msg())
        idle = msg.TrackingStatus(header=header, state=msg.TrackingStatus.IDLE, tracker=self._session.tracker.name)
        self._statuses.publish(idle)
        self._poses.report_idle(header)


def _identity_networks(tracker: Tracker, settings: TrackerSettings) -> IdentityNetworks:
    """Returns the tracker's own networks, or opens them if it runs without the identity check."""
    networks: IdentityNetworks | None = getattr(tracker, "networks", None)
    return networks or open_identity_networks(tracker.device, settings.threads, settings.weights)
