"""The tracker node's entry on /diagnostics."""

from __future__ import annotations

import statistics
import time

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from std_msgs.msg import Header

from ..session import Result, Session
from ..sources.decoding import stamp_of
from .camera_input import CameraInput
from .ports import Ports

PERIOD = 0.95


class Diagnostics:
    def __init__(self, ports: Ports, camera: CameraInput, session: Session) -> None:
        self._ports, self._camera, self._session = ports, camera, session
        self._publisher = ports.publisher(DiagnosticArray, "/diagnostics")
        self.skipped = 0
        """Frames that came, and were unusable or left out to save time."""
        self._last: Result | None = None
        self._start()

    def _start(self) -> None:
        self._began, self._process = time.monotonic(), time.process_time()
        self._received, self._dropped = self._camera.received, self._camera.missed + self.skipped
        self._published: list[tuple[int, float]] = []
        self._spent = 0.0

    def take(self, result: Result, spent: float) -> None:
        """A frame's results are out, after `spent` seconds of CPU time."""
        self._last, self._spent = result, self._spent + spent
        self._published.append((stamp_of(result), time.monotonic()))

    def tick(self, budget: float | None, tracking: float | None) -> None:
        """The budget and what the trackers spent are shares of a core, as the selector last gave them."""
        if time.monotonic() - self._began < PERIOD:
            return
        if self._publisher.get_subscription_count():
            header = Header(stamp=self._ports.node.get_clock().now().to_msg())
            self._publisher.publish(DiagnosticArray(header=header, status=[self._status(budget, tracking)]))
        self._start()

    def _status(self, budget: float | None, tracking: float | None) -> DiagnosticStatus:
        camera, last, node, now = self._camera, self._session.target and self._last, self._ports.node, time.monotonic()
        seconds, received = now - self._began, camera.received - self._received
        state = "idle" if not last else "lost" if last.estimate.lost else "tracking"
        clock = node.get_clock().now().nanoseconds / 1e9 - now
        delays = [1e3 * (clock + published - stamp / 1e9) for stamp, published in self._published]
        values = {
            "state": state,
            "tracker": last.estimate.tracker if last else self._session.tracker.name,
            "device": self._session.tracker.device,
            "input rate (Hz)": f"{received / seconds:.1f}",
            "dropped frames": camera.missed + self.skipped - self._dropped,
            "dropped frames in all": camera.missed + self.skipped,
            "latency (ms)": f"{statistics.median(delays):.1f}" if delays else "none",
            "cpu of the trackers (cores)": f"{self._spent / seconds if tracking is None else tracking:.3f}",
            "cpu budget (cores)": f"{budget:.3f}" if budget else "none",
            "cpu of the process (cores)": f"{(time.process_time() - self._process) / seconds:.3f}",
        }
        problems = self._ports.complaints()
        if not received and not any(f"no images on {camera.topic}" in problem for problem in problems):
            problems.insert(0, f"no images on {camera.topic}")
        if budget and tracking and tracking > 1.5 * budget:
            problems.append("over the CPU budget")
        if state == "lost":
            problems.append("the target is lost")
        level = DiagnosticStatus.WARN if problems else DiagnosticStatus.OK
        return DiagnosticStatus(
            level=level if received else DiagnosticStatus.ERROR,
            name=node.get_fully_qualified_name().lstrip("/"),
            message="; ".join(problems) or state,
            hardware_id=camera.topic,
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )
