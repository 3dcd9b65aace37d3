"""The demo: the generated scene drives the real nodes, which run as child processes, and obeys the follower."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from geometry_msgs.msg import PoseStamped
from rclpy.node import Node
from sensor_msgs.msg import Image
from std_srvs.srv import SetBool
from tqdm import tqdm

from .. import msg
from ..errors import InputError
from ..frame import Pixels
from ..sources.decoding import box_of, decode, stamp_of
from ..sources.scene import RATE
from ..sources.world import BOARD_CROSSES, Shot
from .camera_output import CameraOutput
from .children import child, own_graph
from .ports import Ports
from .pump import Pump
from .simulation import Simulation

START_SECONDS = 60.0
FRAMES = 12 * RATE
STEADY = (3.0, BOARD_CROSSES - 1)
"""Seconds between catching up and the board."""


@dataclass
class Outcome:
    sent: int = 0
    states: dict[int, int] = field(default_factory=dict)
    overlaps: list[float] = field(default_factory=list)
    """IoU of each box on a frame where the target is in full view."""
    misses: list[float] = field(default_factory=list)
    """Likewise each pose's error, as a share of the range."""
    distances: list[float] = field(default_factory=list)
    """While it is steady."""
    last_distance: float = 0.0
    hidden_speed: float = math.inf
    """The robot's least, while the target is hidden."""

    @property
    def lost(self) -> int:
        return sum(state == msg.TrackingStatus.LOST for state in self.states.values())


class Demo:
    def __init__(self, ports: Ports, on_picture: Callable[[Pixels], None]) -> None:
        self.outcome, self._on_picture = Outcome(), on_picture
        self._simulation = Simulation(ports, CameraOutput(ports, compressed=False))
        self._simulation.held = True
        self._truths: dict[int, Shot] = {}
        self._heard: set[str] = set()
        self._enable = ports.node.create_client(SetBool, "follow/enable")
        for kind, topic, score in (
            (msg.Box, "box", self._on_box),
            (msg.TrackingStatus, "status", self._on_status),
            (PoseStamped, "pose", self._on_pose),
            (Image, "debug_image", self._on_debug_image),
        ):
            ports.subscribe(kind, topic, self._listener(topic, score))

    def tick(self) -> None:
        simulation, world, outcome = self._simulation, self._simulation.world, self.outcome
        if simulation.held and len(self._heard) == 4 and self._enable.service_is_ready():
            self._enable.call_async(SetBool.Request(data=True))
            simulation.held = False
        simulation.tick()
        if world.time:
            outcome.sent, outcome.last_distance = outcome.sent + 1, world.distance
            shot = simulation.shot
            self._truths[stamp_of(simulation)] = shot._replace(image=shot.image[:0].copy(), depth=shot.depth[:0].copy())
            if STEADY[0] < world.time < STEADY[1]:
                outcome.distances.append(world.distance)
            if not shot.visible:
                outcome.hidden_speed = min(outcome.hidden_speed, world.speed)

    def _listener(self, topic: str, score: Callable[[Any, Shot], None]) -> Callable[[Any], None]:
        def listen(message: Any) -> None:
            self._heard.add(topic)
            if truth := self._truths.get(stamp_of(message)):
                score(message, truth)

        return listen

    def _on_box(self, box: msg.Box, truth: Shot) -> None:
        if truth.visible > 0.99:
            self.outcome.overlaps.append(box_of(box).iou(truth.box))

    def _on_status(self, status: msg.TrackingStatus, _: Shot) -> None:
        self.outcome.states[stamp_of(status)] = status.state

    def _on_pose(self, pose: PoseStamped, truth: Shot) -> None:
        if truth.visible > 0.99:
            point = pose.pose.position
            self.outcome.misses.append(math.dist((point.x, point.y, point.z), truth.centre) / math.hypot(*truth.centre))

    def _on_debug_image(self, image: Image, _: Shot) -> None:
        self._on_picture(decode(image).bgr())


def run_demo(device: str, on_picture: Callable[[Pixels], None]) -> Outcome:
    with own_graph(), child("node", device=device) as tracker, child("selector"), child("follower") as follower:
        node = Node("demo", namespace="drlis")
        demo, deadline = Demo(Ports(node), on_picture), time.monotonic() + START_SECONDS
        pump = Pump(node, demo.tick, 1 / RATE)
        with tqdm(total=FRAMES, desc="demo", unit="frame", disable=None) as progress:
            while demo.outcome.sent < FRAMES:
                pump.spin_once()
                progress.update(demo.outcome.sent - progress.n)
                if tracker.poll() is not None or follower.poll() is not None:
                    raise InputError("a node has ended; its log above says why")
                if not demo.outcome.sent and time.monotonic() > deadline:
                    raise InputError(
                        f"the nodes did not answer in {START_SECONDS:g} s; does a firewall block loopback?"
                    )
        return demo.outcome
