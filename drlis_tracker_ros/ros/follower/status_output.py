"""Tells programs and people what the follower is doing: on follow/status, follow/state, /diagnostics and in the log."""

from __future__ import annotations

import math
from collections.abc import Callable

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from std_msgs.msg import Header, String

from ... import msg
from ...control.follow_controller import FollowController
from ...control.status import Reason, State, Status
from ..common import diagnostics
from ..common.resources import NodeResources
from ..common.transport import LATCHED

STATUS_SECONDS = 0.19
"""The period of follow/status while only the range changes."""
LOG_SECONDS = 0.5
"""The shortest time between two logged changes of state, unless it has disarmed."""
FAULTS = (Reason.BAD_IMAGES, Reason.NO_BEARING, Reason.NO_RANGE, Reason.OBSTACLES_UNKNOWN, Reason.NO_BASE)
"""The reasons that someone has to put right. The others are part of ordinary following."""


class StatusOutput:
    """Publishes the controller's status. `on_status` gets each message too."""

    def __init__(
        self, resources: NodeResources, controller: FollowController, on_status: Callable[[msg.FollowStatus], None]
    ) -> None:
        self._resources, self._controller, self._on_status = resources, controller, on_status
        self._statuses = resources.publisher(msg.FollowStatus, "follow/status", LATCHED)
        self._states = resources.publisher(String, "follow/state", LATCHED)
        self._diagnostics = resources.publisher(DiagnosticArray, diagnostics.TOPIC)
        self._published: Status | None = None
        self._published_state = self._logged_state = ""
        self._published_at = self._logged_at = self._diagnosed_at = -math.inf

    def tick(self, now: float, base_problem: str) -> None:
        """`base_problem` says why the base does not hear the commands, if it does not."""
        controller = self._controller
        status, state = controller.status, controller.state
        if base_problem and status.state in (State.TURNING, State.FOLLOWING) and not controller.recorded:
            status = Status(State.WAITING, Reason.NO_BASE, base_problem)
        if status != self._published or now - self._published_at > STATUS_SECONDS:
            self._published, self._published_at, message = status, now, self._message(status, now)
            self._statuses.publish(message)
            self._on_status(message)
        if state != self._published_state:
            self._published_state = state
            self._states.publish(String(data=state))
        if state != self._logged_state and (now - self._logged_at > LOG_SECONDS or not controller.armed):
            self._logged_state, self._logged_at = state, now
            self._resources.node.get_logger().info(state)
        if now - self._diagnosed_at > diagnostics.PERIOD_SECONDS and self._diagnostics.get_subscription_count():
            self._diagnosed_at = now
            self._diagnostics.publish(self._diagnose(status, now))

    def _range(self, now: float) -> float:
        gate = self._controller.gate
        return float(gate.trusted.distance or 0) if gate.trusted and not gate.reason_at(now) else 0.0

    def _message(self, status: Status, now: float) -> msg.FollowStatus:
        settings = self._controller.settings
        return msg.FollowStatus(
            header=Header(stamp=self._resources.node.get_clock().now().to_msg()),
            state=int(status.state),
            reason=int(status.reason),
            message=str(status),
            range=self._range(now),
            distance=float(settings.distance),
            max_speed=float(settings.max_speed),
            dry_run=self._controller.recorded,
        )

    def _diagnose(self, status: Status, now: float) -> DiagnosticArray:
        controller, node = self._controller, self._resources.node
        problems = self._resources.active_warnings()
        if status.reason in FAULTS and status.cause not in problems:
            problems.append(status.cause)
        values = {
            "state": status.state.name.lower(),
            "reason": status.reason.name.lower(),
            "range (m)": f"{metres:.2f}" if (metres := self._range(now)) else "none",
            "distance (m)": f"{controller.settings.distance:g}",
            "max speed (m/s)": f"{controller.settings.max_speed:g}",
            "dry run": str(controller.recorded).lower(),
        }
        level, text = DiagnosticStatus.WARN if problems else DiagnosticStatus.OK, "; ".join(problems) or str(status)
        return diagnostics.diagnostics_message(node, level, text, node.resolve_topic_name("cmd_vel"), values)
