"""Shows how the selector reacts to other programs' use of the CPU.

Usage: python scripts/selector_live.py

The tracker and selector nodes run at 30 Hz in three phases: on an idle machine, with a busy process on each core, and
on the idle machine again.
"""

import itertools
import os
import subprocess
import time
from collections import Counter
from contextlib import ExitStack

import rclpy
from rclpy.executors import SingleThreadedExecutor
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from drlis_tracker_ros import msg
from drlis_tracker_ros.benchmark.processes import cpu_seconds
from drlis_tracker_ros.core.decoding import box_of, stamp_of
from drlis_tracker_ros.ros.common.messages import box_message, image_message
from drlis_tracker_ros.ros.common.subprocesses import node_process, private_ros_context, python_process
from drlis_tracker_ros.ros.common.transport import RELIABLE_QUEUE
from drlis_tracker_ros.sim.pillar_scene import RATE, PillarScene

PHASE_SECONDS = 10
VISIBLE_FRAMES = 120
"""The first frames of the pillar scene, before the target walks behind the pillar."""


class Camera:
    """Plays the scene forwards and backwards, and keeps each message from the nodes with its arrival time."""

    def __init__(self) -> None:
        self.node, self.scene, self.sent = rclpy.create_node("camera", namespace="drlis"), PillarScene(), {}
        self._images = [image_message(self.scene.image(index), Header()) for index in range(VISIBLE_FRAMES + 1)]
        self._indices = itertools.cycle([*range(VISIBLE_FRAMES), *range(VISIBLE_FRAMES, 0, -1)])
        self._publisher = self.node.create_publisher(Image, "image", RELIABLE_QUEUE)
        self.targets = self.node.create_publisher(msg.Box, "init_box", RELIABLE_QUEUE)
        self.received = {topic: [] for topic in ("box", "status", "selection")}
        for kind, (topic, received) in zip(
            (msg.Box, msg.TrackingStatus, msg.Selection), self.received.items(), strict=True
        ):
            self.node.create_subscription(
                kind, topic, lambda m, to=received: to.append((time.monotonic(), m)), RELIABLE_QUEUE
            )
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self.node)

    def play(self, seconds: float, still: bool = False) -> None:
        start = time.monotonic()
        for count in range(1, round(seconds * RATE) + 1):
            index = 0 if still else next(self._indices)
            image = self._images[index]
            image.header.stamp = self.node.get_clock().now().to_msg()
            self.sent[stamp_of(image)] = index
            self._publisher.publish(image)
            while (left := start + count / RATE - time.monotonic()) > 0:
                self._executor.spin_once(left)


def run_phase(name: str, camera: Camera, selector: subprocess.Popen) -> None:
    """Plays one phase, and prints what the selector chose and what that cost."""
    before, began, used = camera.received["selection"][-1][1].tracker, time.monotonic(), cpu_seconds(selector.pid)
    for received in camera.received.values():
        received.clear()
    camera.play(PHASE_SECONDS)
    times, selections = zip(*camera.received["selection"], strict=True)
    models = [before, *(selection.tracker for selection in selections)]
    changes = [round(at - began, 2) for at, (a, b) in zip(times, itertools.pairwise(models), strict=True) if a != b]
    settled = selections[len(selections) // 2 :]
    overlaps = [box_of(box).iou(camera.scene.box(camera.sent[stamp_of(box)])) for _, box in camera.received["box"]]
    light = [round(at - began, 2) for at, status in camera.received["status"] if not status.actions]
    print(f"{name}: {selections[-1].reason}")
    print(f"  light trackers had frames from {light[:1]} to {light[-1:]} s")
    print(f"  the model changed after {changes} s; frames: {Counter(s.tracker for _, s in camera.received['status'])}")
    print(f"  {len(overlaps)} boxes for {PHASE_SECONDS * RATE} frames, the worst IoU {min(overlaps):.2f}")
    print(f"  tracking {sum(s.tracking for s in settled) / len(settled):.1%} of a core in the second half")
    print(f"  receiving {sum(s.receiving for s in settled) / len(settled):.1%}", end=", ")
    print(f"the selector node {(cpu_seconds(selector.pid) - used) / PHASE_SECONDS:.1%}")


def main() -> None:
    with private_ros_context(), node_process("node", device="cpu"), node_process("selector") as selector:
        camera = Camera()
        camera.play(6, still=True)
        camera.targets.publish(box_message(camera.scene.box(0), Header()))
        camera.play(3, still=True)
        run_phase("idle", camera, selector)
        with ExitStack() as competitors:
            for _ in os.sched_getaffinity(0):
                competitors.enter_context(python_process("-c", "while True: pass"))
            run_phase("busy", camera, selector)
        run_phase("idle again", camera, selector)


if __name__ == "__main__":
    main()
