"""The follower node, which turns the tracker's `target` messages into velocity commands."""

from __future__ import annotations

import math
import time
from contextlib import suppress

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.node import Node
from std_msgs.msg import Empty, Header, String
from std_srvs.srv import SetBool

from ... import msg
from ...control.follow_controller import (
    FollowController,
    TargetObservation,
    VelocityCommand,
    optical_to_base,
    project_to_ground,
)
from ...control.tuning import TUNING
from ...core.decoding import stamp_of
from ...core.errors import InputError
from ...localization.locator import Vector
from ...settings import FollowerSettings
from ..common import parameters
from ..common.resources import NodeResources
from ..common.transforms import TransformLookup, rotate_vector
from ..common.transport import LATCHED, NEWEST_BEST_EFFORT, NEWEST_RELIABLE

SUBSCRIBER_CHECK_SECONDS = 1.0
"""How often it checks that the base listens on cmd_vel, with the right message type."""
SUBSCRIBER_WARNING_SECONDS = 30.0
"""How often the warning from that check is repeated."""
LOG_SECONDS = 0.5
"""The shortest time between two logged changes of state, unless it has disarmed."""
STARTUP_PARAMETERS = ("stamped", "base_frame")


class FollowerNode(Node):
    """Connects a `FollowController`, which makes every decision, to topics, a service and TF."""

    period = 1 / TUNING.command_rate

    def __init__(self) -> None:
        super().__init__("follower", namespace="drlis")
        parameters.declare(self, FollowerSettings)
        settings = parameters.read(self, FollowerSettings)
        self.resources, self._controller = NodeResources(self), FollowController(settings)
        self._published_state = self._logged_state = ""
        self._logged_at, self._subscribers_checked_at, self._has_tf_mounting = 0.0, 0.0, False
        self._transforms: TransformLookup | None = None
        with suppress(InputError):  # Without tf2, camera_pitch gives the mounting.
            self._transforms = TransformLookup(self.resources, settings.base_frame, "base_frame")
        self._commands = self.resources.publisher(TwistStamped if settings.stamped else Twist, "cmd_vel")
        self._states = self.resources.publisher(String, "follow/state", LATCHED)
        self.resources.subscribe(msg.Target, "target", self._on_target, NEWEST_RELIABLE)
        self.resources.subscribe(Empty, "follow/heartbeat", self._on_heartbeat, NEWEST_BEST_EFFORT)
        self.resources.callback(self._stop_before_exit)
        self.create_service(SetBool, "follow/enable", self._on_enable)
        parameters.on_change(self, lambda: self._controller.settings, self._apply_settings)

    def start(self) -> bool:
        topics = self._commands.topic_name, self.resolve_service_name("follow/enable")
        self.get_logger().info("it will drive {} once it is armed with {}".format(*topics))
        return True

    def tick(self) -> None:
        """Publishes the controller's command, and its state if that has changed."""
        now = self._now()
        if (command := self._controller.command(now)) is not None:
            self._send(command)
        if self._controller.state != self._published_state:
            self._published_state = self._controller.state
            self._states.publish(String(data=self._published_state))
        if self._published_state != self._logged_state and (
            now - self._logged_at > LOG_SECONDS or not self._controller.armed
        ):
            self._logged_state, self._logged_at = self._published_state, now
            self.get_logger().info(self._logged_state)
        if now - self._subscribers_checked_at > SUBSCRIBER_CHECK_SECONDS:
            self._subscribers_checked_at = now
            self._check_subscribers()

    def _now(self) -> float:
        """Returns seconds on the steady clock, so that the robot also stops when ROS time stands still."""
        return time.monotonic()

    def _send(self, command: VelocityCommand) -> None:
        twist, settings = Twist(), self._controller.settings
        twist.linear.x, twist.angular.z = map(float, command)
        header = Header(stamp=self.get_clock().now().to_msg(), frame_id=settings.base_frame)
        self._commands.publish(TwistStamped(header=header, twist=twist) if settings.stamped else twist)

    def _stop_before_exit(self) -> None:
        """Sends the whole stop before the publisher is destroyed."""
        self._controller.disarm("the node is ending")
        while self._controller.stopping:
            self.tick()
            time.sleep(self.period)

    def _on_target(self, target: msg.Target) -> None:
        controller, bearing = self._controller, target.bearing.tolist()
        controller.set_target_number(target.number)
        valid = 0 <= target.range < math.inf and 0 <= target.age < math.inf and 0 <= target.confidence <= 1
        if not target.number:
            controller.stop("there is no target")
        elif target.lost:
            controller.stop("the target is lost")
        elif not (valid and 0.99 < math.hypot(*bearing) < 1.01):
            controller.stop("there is no bearing; the tracker's log says why")
        else:
            try:
                position = project_to_ground(self._bearing_in_base(target, bearing), target.range or None)
                controller.observe(
                    TargetObservation(stamp_of(target), self._now() - target.age, target.confidence, *position)
                )
            except InputError as error:
                controller.stop("TF has lost the camera")
                self.resources.warn_throttled(str(error))

    def _bearing_in_base(self, target: msg.Target, bearing: list[float]) -> Vector:
        """Rotates a bearing into the robot's frame, by TF or else by camera_pitch.

        Once TF has given the camera's mounting, losing it is an error, because camera_pitch may be far from the truth.
        """
        try:
            if self._transforms:
                transform, self._has_tf_mounting = self._transforms.lookup(target), True
                return rotate_vector(transform, bearing)
        except InputError:
            if self._has_tf_mounting:
                raise
        return optical_to_base(bearing, self._controller.settings.camera_pitch)

    def _on_heartbeat(self, _: Empty) -> None:
        self._controller.heartbeat = self._now()

    def _on_enable(self, request: SetBool.Request, response: SetBool.Response) -> SetBool.Response:
        try:
            if request.data:
                self._controller.arm(self._now())
            else:
                self._controller.disarm("asked to")
            response.success, response.message = True, self._controller.state
        except InputError as error:
            response.success, response.message = False, f"{error} on {self.resolve_topic_name('follow/heartbeat')}"
        return response

    def _check_subscribers(self) -> None:
        topic, ours = self._commands.topic_name, self._commands.msg_type.__name__
        types = {info.topic_type.rpartition("/")[2] for info in self.get_subscriptions_info_by_topic(topic)}
        if others := types - {ours}:
            advice = f"set stamped:={str(not self._controller.settings.stamped).lower()}"
            self.resources.warn_throttled(
                f"a subscriber of {topic} takes {others.pop()}, and will not hear {ours}: {advice}",
                SUBSCRIBER_WARNING_SECONDS,
            )
        elif self._controller.armed and not types:
            self.resources.warn_throttled(
                f"nobody listens on {topic}: name the base's topic with cmd_vel:=", SUBSCRIBER_WARNING_SECONDS
            )

    def _apply_settings(self, settings: FollowerSettings) -> None:
        if any(getattr(settings, name) != getattr(self._controller.settings, name) for name in STARTUP_PARAMETERS):
            raise InputError(f"{' and '.join(STARTUP_PARAMETERS)} are read at the start")
        self._controller.settings = settings
