"""A window with the annotated image, in which a dragged box becomes the target."""

from __future__ import annotations

import signal
from typing import Any

from rclpy.node import Node
from sensor_msgs.msg import CompressedImage
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from .. import msg
from ..display import Display
from ..errors import InputError
from ..picking import Drag
from ..sources.decoding import decode
from .messages import box_message
from .ports import Ports
from .transport import NEWEST_RELIABLE


class PickNode(Node):
    """The picture stays live during a drag, so that the box names a frame which the tracker still has."""

    period = 0.02

    def __init__(self) -> None:
        super().__init__("pick", namespace="drlis")
        self.ports, self._header = Ports(self), Header()
        self._display = Display(f"drlis: waiting for {self.resolve_topic_name('debug_image/compressed')}")
        self.ports.callback(self._display.close)
        self._drag, self._boxes = Drag(self._display), self.ports.publisher(msg.Box, "init_box")
        self._clear = self.create_client(Trigger, "clear")
        self.ports.subscribe(CompressedImage, "debug_image/compressed", self._on_picture, NEWEST_RELIABLE)
        self._display.canvas.bind("<ButtonRelease-1>", self._on_release)
        self._display.canvas.bind("<ButtonPress-3>", lambda _: self._clear.call_async(Trigger.Request()))
        self._display.root.bind("q", lambda _: self._display.close())

    def start(self) -> bool:
        return True

    def tick(self) -> None:
        if self._display.is_open:
            self._display.root.update()
        else:
            signal.raise_signal(signal.SIGTERM)

    def _on_picture(self, picture: CompressedImage) -> None:
        try:
            image, self._header = decode(picture).bgr(), picture.header
        except InputError as error:
            self.ports.complain(f"skipping a picture: {error}")
            return
        if self._display.is_open:
            self._display.root.title("drlis: drag a box around the target | right click: clear | q: quit")
            self._display.show(image)

    def _on_release(self, _: Any) -> None:
        if box := self._drag.box():
            self._boxes.publish(box_message(box, self._header))
        self._drag.erase()
