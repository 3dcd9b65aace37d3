"""Both nodes at 30 Hz, on a machine that is free, then taken by a busy process on each core, then free again.

python scripts/selector_live.py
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
from drlis_tracker_ros.ros.children import child, own_graph, python
from drlis_tracker_ros.ros.messages import box_message, image_message
from drlis_tracker_ros.ros.transport import RESULTS
from drlis_tracker_ros.sources.decoding import box_of, stamp_of
from drlis_tracker_ros.sources.scene import RATE, Scene

PHASE_SECONDS = 10
IN_VIEW = 120


class Camera:
    """The target walks to and fro. Each message that comes back is kept with its time."""

    def __init__(self) -> None:
        self.node, self.scene, self.sent = rclpy.create_node("camera", namespace="drlis"), Scene(), {}
        self._images = [image_message(self.scene.image(index), Header()) for index in range(IN_VIEW + 1)]
        self._indices = itertools.cycle([*range(IN_VIEW), *range(IN_VIEW, 0, -1)])
        self._publisher = self.node.create_publisher(Image, "image", RESULTS)
        self.targets = self.node.create_publisher(msg.Box, "init_box", RESULTS)
        self.heard = {topic: [] for topic in ("box", "status", "selection")}
        for kind, (topic, heard) in zip((msg.Box, msg.TrackingStatus, msg.Selection), self.heard.items(), strict=True):
            self.node.create_subscription(kind, topic, lambda m, to=heard: to.append((time.monotonic(), m)), RESULTS)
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


def phase(name: str, camera: Camera, selector: subprocess.Popen) -> None:
    before, began, used = camera.heard["selection"][-1][1].tracker, time.monotonic(), cpu_seconds(selector.pid)
    for heard in camera.heard.values():
        heard.clear()
    camera.play(PHASE_SECONDS)
    times, selections = zip(*camera.heard["selection"], strict=True)
    models = [before, *(selection.tracker for selection in selections)]
    changes = [round(at - began, 2) for at, (a, b) in zip(times, itertools.pairwise(models), strict=True) if a != b]
    settled = selections[len(selections) // 2 :]
    overlaps = [box_of(box).iou(camera.scene.box(camera.sent[stamp_of(box)])) for _, box in camera.heard["box"]]
    light = [round(at - began, 2) for at, status in camera.heard["status"] if not status.actions]
    print(f"{name}: {selections[-1].reason}")
    print(f"  light trackers had frames from {light[:1]} to {light[-1:]} s")
    print(f"  the model changed after {changes} s; frames: {Counter(s.tracker for _, s in camera.heard['status'])}")
    print(f"  {len(overlaps)} boxes for {PHASE_SECONDS * RATE} frames, the worst IoU {min(overlaps):.2f}")
    print(f"  tracking {sum(s.tracking for s in settled) / len(settled):.1%} of a core in the second half")
    print(f"  receiving {sum(s.receiving for s in settled) / len(settled):.1%}", end=", ")
    print(f"the selector node {(cpu_seconds(selector.pid) - used) / PHASE_SECONDS:.1%}")


def main() -> None:
    with own_graph(), child("node", device="cpu"), child("selector") as selector:
        camera = Camera()
        camera.play(6, still=True)
        camera.targets.publish(box_message(camera.scene.box(0), Header()))
        camera.play(3, still=True)
        phase("free", camera, selector)
        with ExitStack() as competitors:
            for _ in os.sched_getaffinity(0):
                competitors.enter_context(python("-c", "while True: pass"))
            phase("taken", camera, selector)
        phase("free again", camera, selector)


if __name__ == "__main__":
    main()
