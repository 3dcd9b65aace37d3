"""The tracker node against a bare subscriber. Both run at once, and get their frames in turn."""

from __future__ import annotations

import time
from statistics import median

from rclpy.node import Node

from ..ros.children import child, own_graph, python
from ..ros.ports import Ports
from .camera import Camera, play
from .footage import FULL_HD, VGA, walk
from .processes import cpu_seconds, resident_mb
from .timing import Table

SETTLE_SECONDS = 1.0


def node_costs(tracker: str, device: str, seconds: float) -> Table:
    with own_graph():
        node = Node("camera")
        start = _start(node, tracker, device)  # first, as Fast DDS is slow to meet a process on an ended one's ports
        table = {"vga": _compare(node, VGA, tracker, device, seconds) | start}
        table["1080p"] = _compare(node, FULL_HD, tracker, device, seconds)
        return table


def _start(node: Node, tracker: str, device: str) -> dict[str, float]:
    with Ports(node) as ports:
        camera, began = Camera(ports, "drlis", walk(VGA)), time.monotonic()
        with child("node", quiet=True, tracker=tracker, device=device):
            play(ports, [camera.offer], lambda: camera.answers)
    return {"start_s": camera.answers[0][0] - began}


def _compare(node: Node, size: tuple[int, int], tracker: str, device: str, seconds: float) -> dict[str, float]:
    with (
        Ports(node) as ports,
        child("node", quiet=True, tracker=tracker, device=device) as ours,
        python("-m", f"{__package__}.bare", tracker, device) as bare,
    ):
        shots = walk(size)
        cameras = [Camera(ports, namespace, shots) for namespace in ("drlis", "bare")]
        sends, pids = [camera.send for camera in cameras], (ours.pid, bare.pid)

        def cpu_ms() -> list[float]:
            """A frame, of each process."""
            play(ports, sends, SETTLE_SECONDS)
            for camera in cameras:
                camera.sent, camera.answers[1:] = 0, []
            before = list(map(cpu_seconds, pids))
            play(ports, sends, seconds)
            return [1e3 * (cpu_seconds(p) - b) / c.sent for p, b, c in zip(pids, before, cameras, strict=True)]

        play(ports, sends, lambda: all(camera.images.get_subscription_count() for camera in cameras))
        play(ports, sends, 2 * SETTLE_SECONDS)  # until the node's history is full
        idle, bare_idle = cpu_ms()
        play(ports, [camera.offer for camera in cameras], lambda: all(camera.moving for camera in cameras))
        busy, bare_busy = cpu_ms()
        delay, bare_delay = (median(delay for _, delay in camera.answers) for camera in cameras)
        return {
            "answered": min((len(cameras[0].answers) - 1) / cameras[0].sent, 1.0),
            "cpu_ms": busy,
            "cpu_over_bare_ms": busy - bare_busy,
            "latency_ms": delay,
            "latency_over_bare_ms": delay - bare_delay,
            "idle_ms": idle,
            "idle_to_bare": idle / bare_idle,
            "memory_mb": resident_mb(ours.pid),
        }
