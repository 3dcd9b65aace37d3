"""The page's dead man's switch: a goal of follow_target that lasts only while the page answers in time."""

from __future__ import annotations

import time
import uuid
from dataclasses import dataclass
from functools import partial
from typing import Any

from rclpy.action import ActionClient
from unique_identifier_msgs.msg import UUID

from ...action import FollowTarget
from ...web.commands import Command
from ...web.server import PageServer, Viewer
from ..common.resources import NodeResources
from ..common.transport import NEWEST_BEST_EFFORT

MAX_ROUND_TRIP_SECONDS = 0.4
"""A beat counts only if it answers a state that was sent this recently, so a stalled link cannot deliver old ones."""
KEEP_ALIVE_SECONDS = 0.5
"""The follower itself stops after this long without a beat, even if this node has died. Both together are under 1 s."""


@dataclass
class PageGoal:
    viewer: Viewer
    id: UUID
    handle: Any = None
    """It is set once the follower has accepted the goal."""


class PageFollowing:
    """Holds at most one goal, for the page that has last pressed Follow."""

    def __init__(self, resources: NodeResources, server: PageServer) -> None:
        self._server, self._client = server, ActionClient(resources.node, FollowTarget, "follow_target")
        self._keep_alive = resources.publisher(UUID, "follow/keep_alive", NEWEST_BEST_EFFORT)
        self._goal: PageGoal | None = None

    def follow(self, viewer: Viewer, command: Command) -> None:
        if not _is_timely(command):
            self._server.reply(viewer, False, "the link to the robot is too slow", "ended")
        elif not self._client.server_is_ready():
            self._server.reply(viewer, False, "the follower is not running: launch with follow:=true", "ended")
        else:
            self._goal = goal = PageGoal(viewer, UUID(uuid=list(uuid.uuid4().bytes)))
            request = FollowTarget.Goal(
                distance=command.distance, max_speed=command.speed, keep_alive_timeout=KEEP_ALIVE_SECONDS
            )
            self._client.send_goal_async(request, goal_uuid=goal.id).add_done_callback(partial(self._on_accepted, goal))

    def beat(self, viewer: Viewer, command: Command) -> None:
        if self._goal and self._goal.viewer is viewer and _is_timely(command):
            self._keep_alive.publish(self._goal.id)

    def release(self, viewer: Viewer | None) -> None:
        """Ends the goal of this page, or with None that of any page."""
        if (goal := self._goal) and viewer in (None, goal.viewer):
            self._goal = None
            if goal.handle:
                goal.handle.cancel_goal_async()

    def _on_accepted(self, goal: PageGoal, future: Any) -> None:
        goal.handle = future.result()
        goal.handle.get_result_async().add_done_callback(partial(self._on_result, goal))
        if goal is not self._goal:  # The button was let go in the meantime.
            goal.handle.cancel_goal_async()

    def _on_result(self, goal: PageGoal, future: Any) -> None:
        """Tells the page, unless it has pressed Follow again since."""
        if self._goal is goal:
            self._goal = None
        if not (self._goal and self._goal.viewer is goal.viewer):
            result = future.result().result
            self._server.reply(goal.viewer, result.reason == FollowTarget.Result.CANCELED, result.message, "ended")


def _is_timely(command: Command) -> bool:
    return 0 <= time.monotonic() - command.time < MAX_ROUND_TRIP_SECONDS
