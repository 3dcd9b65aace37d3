"""The follower's action follow_target. A goal lasts for exactly as long as it keeps the controller armed."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from rclpy.action import ActionServer, CancelResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.task import Future
from unique_identifier_msgs.msg import UUID

from ... import msg
from ...action import FollowTarget
from ...control.follow_controller import FollowController
from ...control.goal import Goal
from ...control.status import Reason
from ...core.errors import InputError
from ..common.resources import NodeResources
from ..common.transport import NEWEST_BEST_EFFORT


class ActiveGoal(NamedTuple):
    handle: ServerGoalHandle
    goal: Goal
    ending: Future
    """Its result is the reason for which the goal has ended, as a constant and in words."""


class FollowAction:
    """Accepts every goal, since a rejection could not say why. One that cannot run ends at once, with its reason."""

    def __init__(self, resources: NodeResources, controller: FollowController, now: Callable[[], float]) -> None:
        self._node, self._controller, self._now = resources.node, controller, now
        self._active: ActiveGoal | None = None
        resources.subscribe(UUID, "follow/keep_alive", self._on_keep_alive, NEWEST_BEST_EFFORT)
        self._server = ActionServer(
            self._node, FollowTarget, "follow_target", self._execute, cancel_callback=lambda _: CancelResponse.ACCEPT
        )

    def tick(self) -> None:
        """Carries out a request to cancel, and ends the goal if the controller has been disarmed."""
        if not (active := self._active):
            return
        if active.handle.is_cancel_requested:
            self._controller.disarm(Reason.CANCELED, "the goal was canceled")
        if self._controller.goal is not active.goal:
            self._end(*self._controller.disarmed_for)

    def send_feedback(self, status: msg.FollowStatus) -> None:
        if self._active:
            self._active.handle.publish_feedback(FollowTarget.Feedback(status=status))

    async def _execute(self, handle: ServerGoalHandle) -> FollowTarget.Result:
        reason, message = self._begin(handle) or await self._ending()
        if handle.is_cancel_requested:
            handle.canceled()
        else:
            handle.abort()
        return FollowTarget.Result(reason=int(reason), message=message)

    def _ending(self) -> Future:
        assert self._active
        return self._active.ending

    def _begin(self, handle: ServerGoalHandle) -> tuple[Reason, str] | None:
        """Arms the controller for this goal, or returns why it cannot."""
        request, now = handle.request, self._now()
        self.tick()
        try:
            goal = Goal(request.distance, request.max_speed, request.keep_alive_timeout, now)
        except InputError as error:
            return Reason.INVALID_GOAL, str(error)
        try:
            self._controller.arm(now, goal)
        except InputError as error:
            return Reason.NO_HEARTBEAT, f"{error} on {self._node.resolve_topic_name('follow/heartbeat')}"
        self._end(Reason.REPLACED, "a newer goal has taken over")
        self._active = ActiveGoal(handle, goal, Future(executor=self._node.executor))
        return None

    def _end(self, reason: Reason, message: str) -> None:
        active, self._active = self._active, None
        if active:
            active.ending.set_result((reason, message))

    def _on_keep_alive(self, goal_id: UUID) -> None:
        if self._active and bytes(goal_id.uuid) == bytes(self._active.handle.goal_id.uuid):
            self._active.goal.kept_alive_at = self._now()
