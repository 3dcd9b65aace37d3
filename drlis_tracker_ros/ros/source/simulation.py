"""Publishes the generated scene as colour, depth and camera_info, and drives its robot from cmd_vel."""

from __future__ import annotations

import math
import time
from contextlib import suppress

from geometry_msgs.msg import Twist
from sensor_msgs.msg import CameraInfo
from std_msgs.msg import Header

from ... import msg
from ...core.errors import InputError
from ...sim.demo_scenario import CRATE, CROWD
from ...sim.pillar_scene import HEIGHT, RATE, WIDTH
from ...sim.world import FOCAL, World
from ..common.messages import box_message, header_at, image_message
from ..common.resources import NodeResources
from ..common.transforms import TransformPublisher
from .camera_output import CameraOutput

FLOOR_FRAME, BASE_FRAME = "demo_floor", "demo/base_link"
OPTICAL_AXES = (-0.5, 0.5, -0.5, 0.5)
"""The quaternion that turns a robot's axes into those of a camera that looks ahead."""
FIRST_BOX_INTERVAL = 0.5
"""Seconds between attempts to give the tracker its first box."""
ALONE_SECONDS = 6.0
"""This is longer than the follower's default `lost_timeout`, so the robot is disarmed when it is put back."""


class Simulation:
    """A simulated camera and robot.

    If it `picks`, it sends the first box itself, and stands still until the tracker has it. A robot that has seen
    nobody for a while is put back where it started, as nothing else could turn it round.
    """

    period = 1 / RATE

    def __init__(self, resources: NodeResources, output: CameraOutput, picks: bool = True) -> None:
        self.world, self._output, self._picks = World(people=CROWD, obstacles=[CRATE]), output, picks
        self._box_sent_at = self._saw_someone_at = 0.0
        self.view = self.world.shot()
        self.paused = False
        """While this is set, the scene does not start to move, even if the tracker is ready."""
        self._first_boxes = resources.publisher(msg.Box, "init_box")
        for topic in ("cmd_vel", "follow/dry_run"):
            resources.subscribe(Twist, topic, lambda twist: self.world.command(twist.linear.x, twist.angular.z))
        self._transforms: list[TransformPublisher] = []
        with suppress(InputError):
            self._transforms = [
                TransformPublisher(resources, frame, "the demo's TF") for frame in (BASE_FRAME, "camera")
            ]
        centre = WIDTH / 2 - 0.5, HEIGHT / 2 - 0.5
        matrix = [FOCAL, 0.0, centre[0], 0.0, FOCAL, centre[1], 0.0, 0.0, 1.0]
        self._info = CameraInfo(width=WIDTH, height=HEIGHT, distortion_model="plumb_bob", d=[0.0] * 5, k=matrix)

    def tick(self, stamp: int | None = None) -> None:
        """Advances the scene and publishes one frame, with this stamp in nanoseconds or else the present time."""
        world, output = self.world, self._output
        if world.shows_anyone():
            self._saw_someone_at = world.time
        elif world.time - self._saw_someone_at > ALONE_SECONDS:
            world.place, world.heading = 0j, 0.0
        if world.time or not self._picks or (output.tracker_state == msg.TrackingStatus.TRACKING and not self.paused):
            world.step()
        elif (
            output.tracker_state == msg.TrackingStatus.IDLE
            and time.monotonic() - self._box_sent_at > FIRST_BOX_INTERVAL
        ):
            self._box_sent_at = time.monotonic()
            self._first_boxes.publish(box_message(self.view.box, Header()))
        self.view = world.shot()
        header = self._info.header = output.header() if stamp is None else header_at(stamp, "camera")
        if self._transforms:
            base, camera = self._transforms
            heading = 0.0, 0.0, math.sin(world.heading / 2), math.cos(world.heading / 2)
            base.send(
                Header(stamp=header.stamp, frame_id=FLOOR_FRAME), (world.place.real, world.place.imag, 0.0), heading
            )
            camera.send(Header(stamp=header.stamp, frame_id=BASE_FRAME), (0.0, 0.0, world.camera_height), OPTICAL_AXES)
        output.infos.publish(self._info)
        output.depths.publish(image_message(self.view.depth, header))
        output.send(self.view.image, header)
