"""The generated scene on topics: colour, depth and camera_info out, and velocity commands in."""

from __future__ import annotations

import math
import time
from contextlib import suppress

from geometry_msgs.msg import Twist
from sensor_msgs.msg import CameraInfo
from std_msgs.msg import Header

from .. import msg
from ..errors import InputError
from ..sources.scene import HEIGHT, RATE, WIDTH
from ..sources.world import FOCAL, World
from .camera_output import CameraOutput
from .messages import box_message, image_message
from .ports import Ports
from .transforms import Broadcaster

FLOOR = "demo_floor"


class Simulation:
    """The scene stands still until the tracker has taken the first box, which it sends itself."""

    period = 1 / RATE

    def __init__(self, ports: Ports, output: CameraOutput) -> None:
        self.world, self._output, self._offered = World(), output, 0.0
        self.shot, self.header = self.world.shot(), Header()
        self.held = False
        """Set it to keep the scene still for longer."""
        self._targets = ports.publisher(msg.Box, "init_box")
        ports.subscribe(Twist, "cmd_vel", lambda twist: self.world.command(twist.linear.x, twist.angular.z))
        self._frame: Broadcaster | None = None
        with suppress(InputError):
            self._frame = Broadcaster(ports, "camera", "the camera's frame")
        centre = WIDTH / 2 - 0.5, HEIGHT / 2 - 0.5
        matrix = [FOCAL, 0.0, centre[0], 0.0, FOCAL, centre[1], 0.0, 0.0, 1.0]
        self._info = CameraInfo(width=WIDTH, height=HEIGHT, distortion_model="plumb_bob", d=[0.0] * 5, k=matrix)

    def tick(self) -> None:
        world, output = self.world, self._output
        if world.time or (output.state == msg.TrackingStatus.TRACKING and not self.held):
            world.step()
            self.shot = world.shot()
        elif output.state == msg.TrackingStatus.IDLE and time.monotonic() - self._offered > 0.5:
            self._offered = time.monotonic()
            self._targets.publish(box_message(self.shot.box, Header()))
        self.header = self._info.header = output.header()
        if self._frame:
            cos, sin = math.cos(world.heading / 2) / 2, math.sin(world.heading / 2) / 2
            place = world.place.real, world.place.imag, world.camera_height
            self._frame.send(
                Header(stamp=self.header.stamp, frame_id=FLOOR), place, (-cos - sin, cos - sin, sin - cos, cos + sin)
            )
        output.infos.publish(self._info)
        output.depths.publish(image_message(self.shot.depth, self.header))
        output.send(self.shot.image, self.header)
