"""The follower node, which turns the tracker's `target` messages into velocity commands."""

from __future__ import annotations

import math
import time

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.node import Node
from std_msgs.msg import Empty, Header
from std_srvs.srv import SetBool

from ... import msg
from ...control.follow_controller import FollowController, VelocityCommand
from ...control.status import Reason
from ...control.tuning import TUNING
from ...core.errors import InputError
from ...localization.report import TargetReport
from ...settings import FollowerSettings
from ..common import parameters
from ..common.messages import report_of
from ..common.process import is_orphaned
from ..common.resources import NodeResources
from ..common.spinner import Spinner
from ..common.transport import NEWEST_BEST_EFFORT, NEWEST_RELIABLE
from .action import FollowAction
from .mountings import MountingLookup
from .scan_input import ScanInput
from .status_output import StatusOutput

GRAPH_CHECK_SECONDS = 1.0
"""How often it checks that the base listens on cmd_vel with the right type, and looks for a scanner and for TF."""
SUBSCRIBER_WARNING_SECONDS = 30.0
"""How often the warning from that check is repeated."""
RESULT_SECONDS = 0.2
"""How long a node that ends in the middle of a goal goes on, so that the result reaches the client."""
STARTUP_PARAMETERS = ("stamped", "base_frame")


class FollowerNode(Node):
    """Connects a `FollowController`, which makes every decision, to topics, a service, an action and TF."""

    period = 1 / TUNING.command_rate

    def __init__(self) -> None:
        super().__init__("follower", namespace="drlis")
        parameters.declare(self, FollowerSettings)
        settings = parameters.read(self, FollowerSettings)
        self.resources, self._controller = NodeResources(self), FollowController(settings)
        self._graph_checked_at, self._was_orphaned, self._is_ending = -math.inf, False, False
        self._base_problem = ""
        self._mountings = MountingLookup(self.resources, settings.base_frame)
        self._scans = ScanInput(self.resources, self._mountings, self._controller.obstacles, self._now)
        self._commands = self.resources.publisher(TwistStamped if settings.stamped else Twist, "cmd_vel")
        self._dry_run_commands = self.resources.publisher(Twist, "follow/dry_run")
        self._action = FollowAction(self.resources, self._controller, self._now)
        self._statuses = StatusOutput(self.resources, self._controller, self._action.send_feedback)
        self.resources.subscribe(msg.Target, "target", self._on_target, NEWEST_RELIABLE)
        self.resources.subscribe(Empty, "follow/heartbeat", self._on_heartbeat, NEWEST_BEST_EFFORT)
        self.resources.callback(self._stop_before_exit)
        self.create_service(SetBool, "follow/enable", self._on_enable)
        parameters.on_change(self, lambda: self._controller.parameters, self._apply_settings)

    def start(self) -> bool:
        topics = self._commands.topic_name, self.resolve_service_name("follow/enable")
        self.get_logger().info("it will drive {} once it is armed with {}".format(*topics))
        return True

    def tick(self) -> None:
        """Publishes the controller's command, and its status."""
        now = self._now()
        if not self._was_orphaned and is_orphaned():
            self._was_orphaned = True
            self._controller.disarm(Reason.NODE_ENDING, "the program that started the follower has ended")
        if self._is_ending:
            self._controller.disarm(Reason.NODE_ENDING, "the node is ending")
        if now - self._graph_checked_at > GRAPH_CHECK_SECONDS:
            self._graph_checked_at = now
            self._check_graph()
        self._action.tick()
        if (command := self._controller.command(now)) is not None:
            self._send(command)
        self._statuses.tick(now, self._base_problem)

    def finish(self, spinner: Spinner) -> None:
        """Stops the robot, and gives the client of a goal its result."""
        self._is_ending, deadline = True, time.monotonic() + RESULT_SECONDS * bool(self._controller.goal)
        self.tick()
        spinner.spin_until(lambda: time.monotonic() > deadline)

    def _now(self) -> float:
        """Returns seconds on the steady clock, so that the robot also stops when ROS time stands still."""
        return time.monotonic()

    def _send(self, command: VelocityCommand) -> None:
        twist, settings = Twist(), self._controller.settings
        twist.linear.x, twist.angular.z = map(float, command)
        header = Header(stamp=self.get_clock().now().to_msg(), frame_id=settings.base_frame)
        if self._controller.is_dry_run:
            self._dry_run_commands.publish(twist)
        else:
            self._commands.publish(TwistStamped(header=header, twist=twist) if settings.stamped else twist)

    def _stop_before_exit(self) -> None:
        """Sends the whole stop before the publisher is destroyed."""
        self._controller.disarm(Reason.NODE_ENDING, "the node is ending")
        while self._controller.stopping:
            self.tick()
            time.sleep(self.period)

    def _on_target(self, target: msg.Target) -> None:
        self._take(report_of(target), target)

    def _take(self, report: TargetReport, target: msg.Target) -> None:
        controller = self._controller
        try:
            if report.number:
                self._scans.camera = self._mountings.camera(target, controller.settings)
        except InputError as error:
            controller.refuse(report, "the camera's mounting is unknown; the follower's log says why", self._now())
            self.resources.warn_throttled(str(error))
        else:
            controller.take(report, self._scans.camera, self._now())

    def _on_heartbeat(self, _: Empty) -> None:
        self._controller.heartbeat = self._now()

    def _on_enable(self, request: SetBool.Request, response: SetBool.Response) -> SetBool.Response:
        controller, response.success = self._controller, True
        if not request.data:
            controller.disarm(Reason.STOPPED, "asked to")
            response.message = controller.state
            return response
        forecast = controller.forecast(self._now())
        try:
            controller.arm(self._now())
        except InputError as error:
            response.success, response.message = False, f"{error} on {self.resolve_topic_name('follow/heartbeat')}"
            return response
        if controller.recorded:
            topic = self._dry_run_commands.topic_name
            forecast = f"no real robot will move, as the images are not live. On {topic}, {forecast}"
        elif problem := self._problem_with_base():
            forecast = f"the robot will not move: {problem}. Otherwise, {forecast}"
        response.message = f"armed: {forecast}"
        self.get_logger().info(response.message)
        return response

    def _check_graph(self) -> None:
        self._mountings.check_topics(self._commands.topic_name)
        self._scans.check_expected()
        controller, self._base_problem = self._controller, self._problem_with_base()
        if self._base_problem and (self._other_types() or (controller.armed and not controller.recorded)):
            self.resources.warn_throttled(self._base_problem, SUBSCRIBER_WARNING_SECONDS)

    def _other_types(self) -> set[str]:
        """The message types that subscribers of cmd_vel expect, and that the follower does not send."""
        subscribers = self.get_subscriptions_info_by_topic(self._commands.topic_name)
        return {info.topic_type.rpartition("/")[2] for info in subscribers} - {self._commands.msg_type.__name__}

    def _problem_with_base(self) -> str:
        """Says why the base will not hear the commands, if it will not."""
        topic, ours = self._commands.topic_name, self._commands.msg_type.__name__
        if others := self._other_types():
            advice = f"set stamped:={str(not self._controller.settings.stamped).lower()}"
            return f"a subscriber of {topic} takes {others.pop()}, and will not hear {ours}: {advice}"
        if not self.count_subscribers(topic):
            return f"nobody listens on {topic}: name the base's topic with cmd_vel:="
        return ""

    def _apply_settings(self, settings: FollowerSettings) -> None:
        if any(getattr(settings, name) != getattr(self._controller.settings, name) for name in STARTUP_PARAMETERS):
            raise InputError(f"{' and '.join(STARTUP_PARAMETERS)} are read at the start")
        self._controller.configure(settings)
