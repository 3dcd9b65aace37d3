"""The web node, which serves the page and passes its commands on to the tracker and the follower."""

from __future__ import annotations

import math
import time
from typing import Any

from rclpy.node import Node
from std_srvs.srv import SetBool

from ... import srv
from ...settings import WebSettings
from ...web.commands import Command
from ...web.server import PageServer, Viewer
from ..common import parameters
from ..common.messages import box_message, header_at
from ..common.resources import NodeResources
from .following import PageFollowing
from .robot_state import RobotState

STATE_SECONDS = 0.09
"""The period of the state that the pages get. Each answer to one is a beat of the dead man's switch."""
NAMES_SECONDS = 2.0
"""How often the saved names are asked for, since other programs can change them too."""
PICK_MODES = {
    "person": srv.Pick.Request.PERSON,
    "point": srv.Pick.Request.POINT,
    "box": srv.Pick.Request.BOX,
    "recall": srv.Pick.Request.SAVED,
}


class WebNode(Node):
    """Takes the server's commands on each tick, so that only this thread uses ROS."""

    period = 0.02

    def __init__(self) -> None:
        super().__init__("web", namespace="drlis")
        parameters.declare(self, WebSettings)
        settings, self.resources = parameters.read(self, WebSettings), NodeResources(self)
        self._server = PageServer(settings.web_host, settings.web_port)
        self.resources.callback(self._server.close)
        self._following = PageFollowing(self.resources, self._server)
        self._while_viewed = self.resources.enter_context(NodeResources(self))
        self._state: RobotState | None = None
        self._names: list[str] = []
        self._names_request: Any = None
        self._state_sent_at = self._names_asked_at = -math.inf
        self._pick = self.create_client(srv.Pick, "pick")
        self._save = self.create_client(srv.SaveTarget, "save_target")
        self._delete = self.create_client(srv.DeleteTarget, "delete_target")
        self._list = self.create_client(srv.ListTargets, "list_targets")
        self._enable = self.create_client(SetBool, "follow/enable")

    def start(self) -> bool:
        # The log would carry the token to everyone who reads /rosout.
        print(self._server.access.invitation(self._server.port), end="", flush=True)
        return True

    def tick(self) -> None:
        self._while_viewed.raise_callback_error()
        while not self._server.commands.empty():
            self._carry_out(*self._server.commands.get())
        if self._server.has_viewers:
            self._send_state(time.monotonic())
        elif self._state:
            self._while_viewed.close()
            self._state = None

    def _send_state(self, now: float) -> None:
        self._state = self._state or RobotState(self._while_viewed, self._server.show_picture)
        if now - self._state_sent_at > STATE_SECONDS:
            self._state_sent_at = now
            self._server.show_state({**self._state.message(), "names": self._names})
        if now - self._names_asked_at > NAMES_SECONDS and self._list.service_is_ready():
            if self._names_request:
                self._list.remove_pending_request(self._names_request)
            self._names_asked_at, self._names_request = now, self._list.call_async(srv.ListTargets.Request())
            self._names_request.add_done_callback(self._on_names)

    def _on_names(self, future: Any) -> None:
        self._names = list(future.result().names)

    def _carry_out(self, viewer: Viewer, command: Command) -> None:
        if command.kind == "beat":
            self._following.beat(viewer, command)
        elif command.kind == "follow":
            self._following.follow(viewer, command)
        elif command.kind == "release":
            self._following.release(viewer)
        elif command.kind == "stop":
            self._following.release(None)
            self._call(viewer, self._enable, SetBool.Request(data=False))
        elif command.kind == "save":
            self._call(viewer, self._save, srv.SaveTarget.Request(name=command.name))
        elif command.kind == "forget":
            self._call(viewer, self._delete, srv.DeleteTarget.Request(name=command.name))
        else:
            mode, box = PICK_MODES[command.kind], box_message(command.box, header_at(command.stamp, ""))
            self._call(
                viewer, self._pick, srv.Pick.Request(mode=mode, box=box, person=command.person, name=command.name)
            )

    def _call(self, viewer: Viewer, client: Any, request: Any) -> None:
        def on_reply(future: Any) -> None:
            self._server.reply(viewer, future.result().success, future.result().message)
            self._names_asked_at = -math.inf

        if client.service_is_ready():
            client.call_async(request).add_done_callback(on_reply)
        else:
            self._server.reply(viewer, False, f"no node offers {self.resolve_service_name(client.srv_name)}")
