"""Measures the tracker node against a bare subscriber.

Both run at once and get their images in turn, so that whatever else loads the machine affects both alike.
"""

from __future__ import annotations

import time
from statistics import median

from rclpy.node import Node

from ...benchmark.footage import FULL_HD, VGA, walk
from ...benchmark.processes import cpu_seconds, resident_mb
from ...benchmark.timing import Table
from ...core.errors import InputError
from ..common.resources import NodeResources
from ..common.subprocesses import node_process, private_ros_context, python_process
from .camera import BenchmarkCamera, play

SETTLE_SECONDS = 1.0
"""Images are played for this long before each measurement."""


def node_costs(tracker: str, device: str, seconds: float) -> Table:
    """Returns a row of figures for each image size. Each measurement lasts `seconds`."""
    with private_ros_context():
        node = Node("camera")
        # This comes first, as Fast DDS is slow to discover a process that reuses the ports of one that has ended.
        start_seconds = _seconds_to_first_box(node, tracker, device)
        return {
            "vga": _compare(node, VGA, tracker, device, seconds) | {"start_s": start_seconds},
            "1080p": _compare(node, FULL_HD, tracker, device, seconds),
        }


def _seconds_to_first_box(node: Node, tracker: str, device: str) -> float:
    with NodeResources(node) as resources:
        camera, began = BenchmarkCamera(resources, "drlis", walk(VGA)), time.monotonic()
        with node_process("node", quiet=True, tracker=tracker, device=device):
            play(resources, [camera.send_image_and_first_box], lambda: camera.boxes)
    return camera.boxes[0].arrived - began


def _compare(node: Node, size: tuple[int, int], tracker: str, device: str, seconds: float) -> dict[str, float]:
    """Measures both processes without a target, and then while they track."""
    with (
        NodeResources(node) as resources,
        node_process("node", quiet=True, tracker=tracker, device=device) as tracker_node,
        python_process("-m", f"{__package__}.bare_subscriber", tracker, device) as bare,
    ):
        frames = walk(size)
        cameras = [BenchmarkCamera(resources, namespace, frames) for namespace in ("drlis", "bare")]
        send_images, pids = [camera.send_image for camera in cameras], (tracker_node.pid, bare.pid)

        def cpu_ms_per_image() -> list[float]:
            play(resources, send_images, SETTLE_SECONDS)
            for camera in cameras:
                camera.reset_counts()
            before = list(map(cpu_seconds, pids))
            play(resources, send_images, seconds)
            used = [cpu_seconds(pid) - start for pid, start in zip(pids, before, strict=True)]
            return [1e3 * total / camera.sent for total, camera in zip(used, cameras, strict=True)]

        play(resources, send_images, lambda: all(camera.images.get_subscription_count() for camera in cameras))
        play(resources, send_images, 2 * SETTLE_SECONDS)  # The node's history of images fills up.
        idle, bare_idle = cpu_ms_per_image()
        start_tracking = [camera.send_image_and_first_box for camera in cameras]
        play(resources, start_tracking, lambda: all(camera.moving for camera in cameras))
        cpu, bare_cpu = cpu_ms_per_image()
        if not all(camera.boxes for camera in cameras):
            raise InputError(f"no box came back in {seconds:g} s; raise --seconds")
        latency, bare_latency = (median(box.latency_ms for box in camera.boxes) for camera in cameras)
        return {
            "answered": min(len(cameras[0].boxes) / cameras[0].sent, 1.0),
            "cpu_ms": cpu,
            "cpu_over_bare_ms": cpu - bare_cpu,
            "cpu_to_bare": cpu / bare_cpu,
            "latency_ms": latency,
            "latency_over_bare_ms": latency - bare_latency,
            "latency_to_bare": latency / bare_latency,
            "idle_ms": idle,
            "idle_to_bare": idle / bare_idle,
            "memory_mb": resident_mb(tracker_node.pid),
        }
