"""What an active tracker node does with each image and each box."""

from __future__ import annotations

import time
from importlib.util import find_spec
from typing import Any

from std_msgs.msg import Header

from .. import msg
from ..errors import InputError
from ..geometry import Box
from ..selector.switch import Switch
from ..session import Session
from ..settings import Settings
from ..sources.decoding import box_of, stamp_of
from ..tracker import Estimate
from .camera_input import CameraInput
from .clicks import Clicks
from .detections import Candidates, Detections
from .diagnostics import Diagnostics
from .locating import Locating
from .messages import box_message, status_message
from .pictures import Pictures
from .ports import Ports
from .steering import Steering

IDLE_SECONDS = 0.95


class Tracking:
    def __init__(self, ports: Ports, settings: Settings, session: Session) -> None:
        self._ports, self._session, self._idle_reported = ports, session, 0.0
        ports.callback(session.reset)
        self._boxes, self._status = ports.publisher(msg.Box, "box"), ports.publisher(msg.TrackingStatus, "status")
        ports.subscribe(msg.Box, "init_box", lambda box: self._on_box(box_of(box), stamp_of(box)))
        self.camera = CameraInput(ports, "image", settings.image_transport == "compressed", self._on_image)
        self._steering = Steering(ports, session.tracker) if isinstance(session.tracker, Switch) else None
        self._locating = Locating(ports, settings, self.camera.topic)
        self._clicks, self._pictures = (
            Clicks(ports, self.camera.topic, self._on_clicks),
            Pictures(ports, settings.debug_rate),
        )
        self._diagnostics = Diagnostics(ports, self.camera, session)
        label = str(settings.pick_class)
        self._candidates = Candidates(ports, settings, session, self._on_box) if label else None
        detections = Detections(ports, label or "target") if find_spec("vision_msgs") else None
        self._takers = [part.take for part in (self._locating, self._candidates, detections) if part]

    def clear(self) -> None:
        self._session.clear()
        self._report_idle()

    def tick(self) -> None:
        steering, target = self._steering, self._session.target
        self.camera.watch()
        self._locating.tick()
        if steering:
            steering.tick(bool(target))
        if self._candidates:
            self._candidates.tick()
        self._diagnostics.tick(*(steering.shares if steering else (None, None)))
        if not target and time.monotonic() - self._idle_reported > IDLE_SECONDS:
            self._report_idle()

    def _on_image(self, image: Any) -> None:
        session, steering = self._session, self._steering
        if steering and steering.skips():
            self._diagnostics.skipped += 1
            return
        arrived, started = time.monotonic(), time.thread_time()
        try:
            estimate = steering.timed(session.take_image, image) if steering else session.take_image(image)
        except InputError as error:
            self._diagnostics.skipped += 1
            self._ports.complain(f"skipping a frame on {self.camera.topic}: {error}")
            return
        if estimate:
            self._publish(estimate, arrived, time.thread_time() - started)
        self._pictures.offer(image, session.frame, estimate, self._clicks.corner)

    def _on_box(self, box: Box, stamp: int) -> None:
        if estimate := self._session.take_box(box, stamp):
            self._publish(estimate, time.monotonic(), 0.0)

    def _on_clicks(self, box: Box, stamp: int) -> None:
        """Some viewers stamp a click with the image's time, and some with their own clock's."""
        self._on_box(box, stamp if self._session.remembers(stamp) else 0)

    def _publish(self, estimate: Estimate, arrived: float, spent: float) -> None:
        result = self._session.result(estimate, arrived)
        if not estimate.lost:
            self._boxes.publish(box_message(estimate.box, result.header))
        self._status.publish(status_message(estimate, result.header))
        for take in self._takers:
            take(result)
        self._diagnostics.take(result, spent)

    def _report_idle(self) -> None:
        self._idle_reported, newest = time.monotonic(), self._session.newest
        header = newest.header if newest else Header(stamp=self._ports.node.get_clock().now().to_msg())
        idle = msg.TrackingStatus(header=header, state=msg.TrackingStatus.IDLE, tracker=self._session.tracker.name)
        self._status.publish(idle)
        self._locating.idle(header)
