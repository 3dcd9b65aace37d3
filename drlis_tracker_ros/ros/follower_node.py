"""The follower node: the tracker's `target` in, velocity commands out."""

from __future__ import annotations

import math
import time
from contextlib import suppress

from geometry_msgs.msg import Twist, TwistStamped
from rcl_interfaces.msg import SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter
from std_msgs.msg import Empty, Header, String
from std_srvs.srv import SetBool

from .. import msg
from ..errors import InputError
from ..following.locator import Vector
from ..following.pilot import RATE, Command, Pilot, Sight, from_optical, over_ground
from ..settings import FollowerSettings
from ..sources.decoding import stamp_of
from . import parameters
from .ports import Ports
from .transforms import Listener, rotated
from .transport import LATCHED, NEWEST_BEST_EFFORT, NEWEST_RELIABLE

REVIEW_SECONDS = 1.0
LOG_SECONDS = 0.5
FIXED = ("stamped", "base_frame")


class FollowerNode(Node):
    period = 1 / RATE

    def __init__(self) -> None:
        super().__init__("follower", namespace="drlis")
        parameters.declare(self, FollowerSettings)
        settings = parameters.read(self, FollowerSettings)
        self.ports, self._pilot = Ports(self), Pilot(settings)
        self._announced = self._logged = ""
        self._logged_at, self._reviewed, self._mounted = 0.0, 0.0, False
        self._listener: Listener | None = None
        with suppress(InputError):  # without tf2, camera_pitch gives the mounting
            self._listener = Listener(self.ports, settings.base_frame, "base_frame")
        self._commands = self.ports.publisher(TwistStamped if settings.stamped else Twist, "cmd_vel")
        self._states = self.ports.publisher(String, "follow/state", LATCHED)
        self.ports.subscribe(msg.Target, "target", self._on_target, NEWEST_RELIABLE)
        self.ports.subscribe(Empty, "follow/heartbeat", self._on_heartbeat, NEWEST_BEST_EFFORT)
        self.ports.callback(self._stop_for_good)
        self.create_service(SetBool, "follow/enable", self._on_enable)
        self.add_on_set_parameters_callback(self._change_parameters)

    def start(self) -> bool:
        topics = self._commands.topic_name, self.resolve_service_name("follow/enable")
        self.get_logger().info("it will drive {} once it is armed with {}".format(*topics))
        return True

    def tick(self) -> None:
        now = time.monotonic()
        if (command := self._pilot.command(now)) is not None:
            self._send(command)
        if self._pilot.state != self._announced:
            self._announced = self._pilot.state
            self._states.publish(String(data=self._announced))
        if self._announced != self._logged and (now - self._logged_at > LOG_SECONDS or not self._pilot.armed):
            self._logged, self._logged_at = self._announced, now
            self.get_logger().info(self._logged)
        if now - self._reviewed > REVIEW_SECONDS:
            self._reviewed = now
            self._review_listeners()

    def _send(self, command: Command) -> None:
        twist, settings = Twist(), self._pilot.settings
        twist.linear.x, twist.angular.z = map(float, command)
        header = Header(stamp=self.get_clock().now().to_msg(), frame_id=settings.base_frame)
        self._commands.publish(TwistStamped(header=header, twist=twist) if settings.stamped else twist)

    def _stop_for_good(self) -> None:
        self._pilot.disarm("the node is ending")
        while self._pilot.stopping:
            self.tick()
            time.sleep(self.period)

    def _on_target(self, target: msg.Target) -> None:
        pilot, bearing = self._pilot, target.bearing.tolist()
        pilot.identify(target.number)
        sane = 0 <= target.range < math.inf and 0 <= target.age < math.inf and 0 <= target.confidence <= 1
        if not target.number:
            pilot.stop("there is no target")
        elif target.lost:
            pilot.stop("the target is lost")
        elif not (sane and 0.99 < math.hypot(*bearing) < 1.01):
            pilot.stop("there is no bearing; the tracker's log says why")
        else:
            try:
                place = over_ground(self._in_base(target, bearing), target.range or None)
                pilot.see(Sight(stamp_of(target), time.monotonic() - target.age, target.confidence, *place))
            except InputError as error:
                pilot.stop("TF has lost the camera")
                self.ports.complain(str(error))

    def _in_base(self, target: msg.Target, bearing: list[float]) -> Vector:
        """Once TF has given the camera's mounting, nothing else will do."""
        try:
            if self._listener:
                transform, self._mounted = self._listener.lookup(target), True
                return rotated(transform, bearing)
        except InputError:
            if self._mounted:
                raise
        return from_optical(bearing, self._pilot.settings.camera_pitch)

    def _on_heartbeat(self, _: Empty) -> None:
        self._pilot.heartbeat = time.monotonic()

    def _on_enable(self, request: SetBool.Request, response: SetBool.Response) -> SetBool.Response:
        try:
            if request.data:
                self._pilot.arm(time.monotonic())
            else:
                self._pilot.disarm("asked to")
            response.success, response.message = True, self._pilot.state
        except InputError as error:
            response.success, response.message = False, f"{error} on {self.resolve_topic_name('follow/heartbeat')}"
        return response

    def _review_listeners(self) -> None:
        topic, ours = self._commands.topic_name, self._commands.msg_type.__name__
        types = {info.topic_type.rpartition("/")[2] for info in self.get_subscriptions_info_by_topic(topic)}
        if others := types - {ours}:
            fix = f"set stamped:={str(not self._pilot.settings.stamped).lower()}"
            self.ports.complain(f"a subscriber of {topic} takes {others.pop()}, and will not hear {ours}: {fix}", 30.0)
        elif self._pilot.armed and not types:
            self.ports.complain(f"nobody listens on {topic}: name the base's topic with cmd_vel:=", 30.0)

    def _change_parameters(self, changes: list[Parameter]) -> SetParametersResult:
        try:
            settings = parameters.changed(self._pilot.settings, changes)
            if any(getattr(settings, name) != getattr(self._pilot.settings, name) for name in FIXED):
                raise InputError(f"{' and '.join(FIXED)} are read at the start")
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        self._pilot.settings = settings
        return SetParametersResult(successful=True)
