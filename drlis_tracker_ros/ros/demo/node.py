"""The demo: the real nodes see the generated scene over their topics, and drive its robot.

The result should not depend on how busy the machine is. The scene therefore advances only when the nodes have answered
the previous frame, and its images are stamped with the scene's time. On a busy machine it plays in slow motion.
The tracker and the selector are child processes. The follower runs in this process, so that it keeps the scene's time.
"""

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

from ... import msg
from ...core.decoding import box_of, decode, stamp_of
from ...core.errors import InputError
from ...core.frame import Pixels
from ...sim.demo_scenario import CRATE
from ...sim.pillar_scene import RATE
from ...sim.world import RenderedView
from ..common.resources import NodeResources
from ..common.spinner import Spinner
from ..common.subprocesses import node_process, private_ros_context
from ..source.camera_output import CameraOutput
from ..source.simulation import Simulation
from .follower import SceneTimeFollower


@dataclass(frozen=True)
class DemoTuning:
    frames: int = 20 * RATE
    """The length of the run. It covers the crossing, the board and the crate, and the robot catching up."""
    steady_interval: tuple[float, float] = (18.0, 20.0)
    """Scene seconds in which the distance is measured, when the robot has caught up after the crate."""
    full_view: float = 0.99
    """Boxes and poses are scored only when more than this fraction of the target is visible."""
    standing_speed: float = 0.1
    near_crate: float = 1.5
    """The robot stands before the crate while it is slower than the first, and within the second, in metres."""
    startup_timeout: float = 60.0
    """Seconds that the nodes may take to load and to find each other."""
    poll_interval: float = 0.005
    """Seconds between checks of whether the next frame may be sent."""
    answer_timeout: float = 0.9
    """Seconds after which a frame counts as lost in transport. Any longer, and the tracker would give up on depth."""
    startup_interval: float = 0.2
    """Seconds between frames that get no answer while the nodes are starting."""
    max_image_delay: float = 3600.0
    """Seconds. The scene's stamps fall behind the clock when it plays in slow motion, which is no fault."""
    cpu_budget: float = 10.0
    """Cores. The selector cuts its budget to a tenth when no core is idle, as when this demo renders on a small
    machine. A tenth of this still pays for DRL-IS on every frame."""


TUNING = DemoTuning()


@dataclass
class DemoResult:
    """How well the nodes did, measured against the scene's ground truth."""

    frames_sent: int = 0
    states: dict[int, int] = field(default_factory=dict)
    """The tracking state of each frame that was answered, by its stamp."""
    overlaps: list[float] = field(default_factory=list)
    """The IoU of each box on a frame where the target is in full view."""
    pose_errors: list[float] = field(default_factory=list)
    """The error of each pose on such a frame, as a fraction of the range."""
    distances: list[float] = field(default_factory=list)
    """Metres from the robot to the target, on each frame of the steady interval."""
    last_distance: float = 0.0
    hidden_speed: float = math.inf
    """The robot's lowest speed while the target was hidden, in metres per second."""
    blocked_seconds: float = 0.0
    """How long it stood with the crate in its way."""
    crate_distance: float = math.inf
    wrong_boxes: int = 0

    @property
    def frames_lost(self) -> int:
        return sum(state == msg.TrackingStatus.LOST for state in self.states.values())


class Demo:
    """Publishes the scene, arms the follower, and scores what the tracker node publishes."""

    def __init__(
        self, resources: NodeResources, follower: SceneTimeFollower, on_image: Callable[[Pixels], None]
    ) -> None:
        self.result, self._follower, self._on_image = DemoResult(), follower, on_image
        self._simulation = Simulation(resources, CameraOutput(resources, compressed=False, is_live=False))
        self._simulation.paused = True
        self._truths: dict[int, RenderedView] = {}
        self._stamp: int = resources.node.get_clock().now().nanoseconds
        self._due = self._sent_at = 0.0
        self._answered: dict[str, int] = {}
        """The stamp of the newest message on each topic."""
        self._enable = resources.node.create_client(SetBool, "follow/enable")
        self._arming: Any = None
        self._outputs: dict[str, tuple[type, Callable[[Any, RenderedView], None]]] = {
            "box": (msg.Box, self._on_box),
            "status": (msg.TrackingStatus, self._on_status),
            "pose": (PoseStamped, self._on_pose),
            "debug_image": (Image, self._on_debug_image),
        }
        for topic, (kind, score) in self._outputs.items():
            resources.subscribe(kind, topic, self._listener(topic, score))

    def tick(self) -> None:
        """Sends the next frame, if it is due and the nodes have answered the previous one."""
        now = time.monotonic()
        if now < self._due or self._awaits_answer(now):
            return
        self._due, self._sent_at = max(self._due + 1 / RATE, now), now
        if self._simulation.paused:
            self._start_when_ready()
        self._stamp += 10**9 // RATE
        self._simulation.tick(self._stamp)
        if self._simulation.world.time:
            self._record_truth()

    def _awaits_answer(self, now: float) -> bool:
        timeout = TUNING.startup_interval if self._simulation.paused else TUNING.answer_timeout
        return not self._is_answered() and now - self._sent_at < timeout

    def _is_answered(self) -> bool:
        stamps = {self._answered.get("status"), self._answered.get("debug_image"), self._follower.newest_stamp}
        return stamps == {self._stamp}

    def _start_when_ready(self) -> None:
        """Arms the follower once every output has been heard, and lets the scene move once it has replied."""
        if self._arming:
            self._simulation.paused = not self._arming.done()
        elif (
            len(self._answered) == len(self._outputs)
            and self._follower.newest_stamp
            and self._enable.service_is_ready()
        ):
            self._arming = self._enable.call_async(SetBool.Request(data=True))

    def _record_truth(self) -> None:
        world, view, result = self._simulation.world, self._simulation.view, self.result
        result.frames_sent, result.last_distance = result.frames_sent + 1, world.distance
        # The pixels are left out, as those of the whole run would take half a gigabyte.
        visible = 0.0 if world.is_behind_someone() else view.visible
        self._truths[self._stamp] = view._replace(
            image=view.image[:0].copy(), depth=view.depth[:0].copy(), visible=visible
        )
        if TUNING.steady_interval[0] < world.time < TUNING.steady_interval[1]:
            result.distances.append(world.distance)
        result.crate_distance = min(result.crate_distance, crate := abs(CRATE.place(world.time) - world.place))
        result.blocked_seconds += (world.speed < TUNING.standing_speed and crate < TUNING.near_crate) / RATE
        if not view.visible:
            result.hidden_speed = min(result.hidden_speed, world.speed)

    def _listener(self, topic: str, score: Callable[[Any, RenderedView], None]) -> Callable[[Any], None]:
        def listen(message: Any) -> None:
            self._answered[topic] = stamp_of(message)
            if truth := self._truths.get(stamp_of(message)):
                score(message, truth)

        return listen

    def _on_box(self, box: msg.Box, truth: RenderedView) -> None:
        self.result.wrong_boxes += not box_of(box).iou(truth.box)
        if truth.visible > TUNING.full_view:
            self.result.overlaps.append(box_of(box).iou(truth.box))

    def _on_status(self, status: msg.TrackingStatus, _: RenderedView) -> None:
        self.result.states[stamp_of(status)] = status.state

    def _on_pose(self, pose: PoseStamped, truth: RenderedView) -> None:
        if truth.visible > TUNING.full_view:
            point = pose.pose.position
            error = math.dist((point.x, point.y, point.z), truth.centre)
            self.result.pose_errors.append(error / math.hypot(*truth.centre))

    def _on_debug_image(self, image: Image, _: RenderedView) -> None:
        self._on_image(decode(image).bgr())


def run_demo(device: str, on_image: Callable[[Pixels], None]) -> DemoResult:
    """Runs the demo in a private ROS graph, and passes each annotated image to `on_image`."""
    with (
        private_ros_context(),
        node_process("node", device=device, max_image_delay=TUNING.max_image_delay) as tracker,
        node_process("selector", cpu_budget=TUNING.cpu_budget) as selector,
    ):
        resources, follower = NodeResources(Node("demo", namespace="drlis")), SceneTimeFollower()
        demo, deadline = Demo(resources, follower, on_image), time.monotonic() + TUNING.startup_timeout
        progress = tqdm(total=TUNING.frames, desc="demo", unit="frame", disable=None)

        def finished() -> bool:
            sent = demo.result.frames_sent
            progress.update(sent - progress.n)
            follower.resources.raise_callback_error()
            if any(process.poll() is not None for process in (tracker, selector)):
                raise InputError("a node has ended; its log above says why")
            if not sent and time.monotonic() > deadline:
                raise InputError(
                    f"the nodes did not answer in {TUNING.startup_timeout:g} s; does a firewall block loopback?"
                )
            return sent >= TUNING.frames

        with Spinner(resources) as spinner, progress:
            resources.node.executor.add_node(follower)
            spinner.callback(resources.node.executor.remove_node, follower)
            spinner.call_every(TUNING.poll_interval, demo.tick)
            spinner.spin_until(finished)
        return demo.result
