"""The tracker node: images and a first box in; boxes, status and an annotated image out."""

from __future__ import annotations

import re
import time
from typing import Any

from rcl_interfaces.msg import SetParametersResult
from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn
from rclpy.parameter import Parameter
from sensor_msgs.msg import Image
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from .. import msg
from ..drawing import annotate
from ..errors import InputError
from ..registry import SELECTOR, create_tracker, open_models
from ..selector.assembly import assemble
from ..session import Session
from ..settings import Settings
from ..sources.decoding import box_of, decode, stamp_of
from ..tracker import Estimate, Tracker
from . import parameters
from .camera_input import CameraInput
from .messages import box_message, image_message, status_message
from .steering import Steering
from .transport import NEWEST_RELIABLE, RESULTS

TICK_SECONDS = 0.1
WARN_SECONDS = 5.0


class TrackerNode(LifecycleNode):
    def __init__(self) -> None:
        super().__init__("tracker", namespace="drlis")
        parameters.declare(self, Settings)
        self.settings = parameters.read(self, Settings)
        self._session: Session | None = None
        self._camera: CameraInput | None = None
        self._steering: Steering | None = None
        self._idle_reported = 0.0
        self._warned: dict[str, float] = {}
        self._boxes = self.create_lifecycle_publisher(msg.Box, "box", RESULTS)
        self._status = self.create_lifecycle_publisher(msg.TrackingStatus, "status", RESULTS)
        self._debug = self.create_lifecycle_publisher(Image, "debug_image", NEWEST_RELIABLE)
        self.create_subscription(msg.Box, "init_box", self._on_box, RESULTS)
        self.create_service(Trigger, "clear", self._on_clear)
        self.create_timer(TICK_SECONDS, self._tick, clock=Clock(clock_type=ClockType.STEADY_TIME))
        self.add_on_set_parameters_callback(self._check_parameters)

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        try:
            self.settings = settings = parameters.read(self, Settings)
            tracker: Tracker
            if settings.tracker == SELECTOR:
                tracker = assemble(open_models(settings.device, settings.threads, settings.weights), settings.threads)
                self._steering = Steering(self, tracker)
            else:
                tracker = create_tracker(settings.tracker, settings.device, settings.threads, settings.weights)
        except Exception as error:  # rclpy would swallow it
            self.get_logger().error(f"cannot configure: {error}")
            return TransitionCallbackReturn.FAILURE
        self._session = Session(tracker, settings.history_mb * 2**20, self._refuse_box)
        return super().on_configure(state)

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._camera = CameraInput(self, self.settings.image_transport == "compressed", self._on_image)
        self.get_logger().info(f"reading {self._camera.topic}; send a box on {self.resolve_topic_name('init_box')}")
        return super().on_activate(state)

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        if self._camera and self._session:
            self._camera.close()
            self._session.reset()
        self._camera = None
        return super().on_deactivate(state)

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        if self._steering:
            self._steering.close()
        self._session = self._steering = None
        return super().on_cleanup(state)

    def on_shutdown(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.on_deactivate(state)
        return self.on_cleanup(state)

    def _check_parameters(self, changes: list[Parameter]) -> SetParametersResult:
        try:
            if parameters.changed(self.settings, changes) != self.settings and self._session:
                raise InputError("parameters are read at configure: deactivate and clean up the node first")
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _on_image(self, image: Any) -> None:
        if not (self._session and self._camera):
            return
        try:
            if not (self._steering and self._steering.skips()):
                take = self._session.take_image
                self._publish(image, self._steering.timed(take, image) if self._steering else take(image))
        except InputError as error:
            kind, now = re.sub(r"\d+|'.*'", "", str(error)), time.monotonic()
            if now - self._warned.get(kind, -WARN_SECONDS) >= WARN_SECONDS:
                self._warned[kind] = now
                self.get_logger().warning(f"skipping a frame on {self._camera.topic}: {error}")

    def _on_box(self, box: msg.Box) -> None:
        if not (self._session and self._camera):
            self._refuse_box("the node is not active")
        elif estimate := self._session.take_box(box_of(box), stamp_of(box)):
            self._publish(self._session.newest, estimate, with_image=False)

    def _refuse_box(self, reason: str) -> None:
        self.get_logger().warning(f"init_box refused: {reason}")

    def _on_clear(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        if self._session:
            self._session.clear()
        response.success, self._idle_reported = True, 0.0
        return response

    def _publish(self, image: Any, estimate: Estimate | None, with_image: bool = True) -> None:
        if estimate:
            if not estimate.lost:
                self._boxes.publish(box_message(estimate.box, image.header))
            self._status.publish(status_message(estimate, image.header))
        if with_image and self._debug.get_subscription_count():
            self._debug.publish(image_message(annotate(decode(image), estimate), image.header))

    def _tick(self) -> None:
        if not (self._session and self._camera):
            return
        self._camera.watch()
        if self._steering:
            self._steering.tick(self._session.has_target)
        if not self._session.has_target and time.monotonic() - self._idle_reported > 1 - TICK_SECONDS / 2:
            self._idle_reported, newest = time.monotonic(), self._session.newest
            header = newest.header if newest else Header(stamp=self.get_clock().now().to_msg())
            idle = msg.TrackingStatus(header=header, state=msg.TrackingStatus.IDLE, tracker=self._session.tracker.name)
            self._status.publish(idle)
