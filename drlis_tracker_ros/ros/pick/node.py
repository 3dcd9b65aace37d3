"""A window with the annotated image, in which a clicked person or a dragged box becomes the target."""

from __future__ import annotations

import signal
from typing import Any

from rclpy.node import Node
from sensor_msgs.msg import CompressedImage
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from ... import srv
from ...core.decoding import decode
from ...core.errors import InputError
from ...core.geometry import Box
from ...viz.box_picker import Drag
from ...viz.display import Display
from ..common.messages import box_message
from ..common.resources import NodeResources
from ..common.transport import NEWEST_RELIABLE

HINT = "click a person, or drag a box around the target | right click: clear | q: quit"


class PickNode(Node):
    """Shows the debug image sends each pick to the tracker node, and puts the reply in its title.

    The image stays live during a drag, so that the box's stamp names a frame that the tracker still has.
    """

    period = 0.02

    def __init__(self) -> None:
        super().__init__("pick", namespace="drlis")
        self.resources, self._header = NodeResources(self), Header()
        self._display = Display(f"drlis: waiting for {self.resolve_topic_name('debug_image/compressed')}")
        self.resources.callback(self._display.close)
        self._drag, self._pick, self._reply = Drag(self._display), self.create_client(srv.Pick, "pick"), ""
        self._clear = self.create_client(Trigger, "clear")
        self.resources.subscribe(CompressedImage, "debug_image/compressed", self._on_image, NEWEST_RELIABLE)
        self._display.canvas.bind("<ButtonRelease-1>", self._on_release)
        self._display.canvas.bind("<ButtonPress-3>", lambda _: self._clear.call_async(Trigger.Request()))
        self._display.root.bind("q", lambda _: self._display.close())

    def start(self) -> bool:
        return True

    def tick(self) -> None:
        """Handles the window's events, and ends the node once the window is closed."""
        if self._display.is_open:
            self._display.root.update()
        else:
            signal.raise_signal(signal.SIGTERM)

    def _on_image(self, message: CompressedImage) -> None:
        try:
            image, self._header = decode(message).bgr(), message.header
        except InputError as error:
            self.resources.warn_throttled(f"skipping a debug image: {error}")
            return
        if self._display.is_open:
            self._display.root.title(f"drlis: {self._reply}{HINT}")
            self._display.show(image)

    def _on_release(self, _: Any) -> None:
        point = self._drag.click()
        mode, box = (srv.Pick.Request.POINT, Box(*point, 0, 0)) if point else (srv.Pick.Request.BOX, self._drag.box())
        if box:
            request = srv.Pick.Request(mode=mode, box=box_message(box, self._header))
            self._pick.call_async(request).add_done_callback(self._on_reply)
        self._drag.erase()

    def _on_reply(self, future: Any) -> None:
        self._reply = f"{future.result().message} | "
