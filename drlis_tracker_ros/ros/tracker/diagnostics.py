"""The tracker node's entry on /diagnostics."""

from __future__ import annotations

import statistics
import time

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus

from ...core.decoding import stamp_of
from ...streaming.session import FrameResult, TrackingSession
from ..common import diagnostics
from ..common.resources import NodeResources
from .camera_input import CameraInput
from .selector_client import CpuShares
from .tuning import TUNING


class DiagnosticsOutput:
    """Gathers rates, latencies and CPU time, and publishes them once a period while someone subscribes."""

    def __init__(self, resources: NodeResources, camera: CameraInput, session: TrackingSession) -> None:
        self._resources, self._camera, self._session = resources, camera, session
        self._publisher = resources.publisher(DiagnosticArray, diagnostics.TOPIC)
        self.skipped = 0
        """How many images arrived, but were unusable or were left out to save CPU time."""
        self._last_result: FrameResult | None = None
        self._start_period()

    def on_result(self, result: FrameResult, cpu_seconds: float) -> None:
        """Notes that an image's results have just been published, and how much CPU time tracking it took."""
        self._last_result = result
        self._tracking_seconds += cpu_seconds
        self._publications.append((stamp_of(result), time.monotonic()))

    def tick(self, shares: CpuShares | None) -> None:
        """Publishes if the period is over. `shares` is None when no selector node is in charge."""
        if time.monotonic() - self._period_began < diagnostics.PERIOD_SECONDS:
            return
        if self._publisher.get_subscription_count():
            self._publisher.publish(self._entry(shares))
        self._start_period()

    @property
    def _dropped(self) -> int:
        return self._camera.missed + self.skipped

    def _start_period(self) -> None:
        self._period_began, self._process_seconds_before = time.monotonic(), time.process_time()
        self._received_before, self._dropped_before = self._camera.received, self._dropped
        self._tracking_seconds = 0.0
        self._publications: list[tuple[int, float]] = []
        """For each result of this period, its image's stamp and when it was published on the steady clock."""

    def _entry(self, shares: CpuShares | None) -> DiagnosticArray:
        result = self._last_result if self._session.target else None
        state = "idle" if not result else "lost" if result.estimate.lost else "tracking"
        seconds, received = time.monotonic() - self._period_began, self._camera.received - self._received_before
        values = {
            "state": state,
            "tracker": result.estimate.tracker if result else self._session.tracker.name,
            "device": self._session.tracker.device,
            "input rate (Hz)": f"{received / seconds:.1f}",
            "dropped frames": self._dropped - self._dropped_before,
            "dropped frames in all": self._dropped,
            "latency (ms)": f"{self._median_latency_ms():.1f}" if self._publications else "none",
            "cpu of the trackers (cores)": f"{shares.tracking if shares else self._tracking_seconds / seconds:.3f}",
            "cpu budget (cores)": f"{shares.budget:.3f}" if shares and shares.budget else "none",
            "cpu of the process (cores)": f"{(time.process_time() - self._process_seconds_before) / seconds:.3f}",
        }
        problems = self._problems(state, received, shares)
        level = DiagnosticStatus.WARN if problems else DiagnosticStatus.OK
        level, text = level if received else DiagnosticStatus.ERROR, "; ".join(problems) or state
        return diagnostics.diagnostics_message(self._resources.node, level, text, self._camera.topic, values)

    def _median_latency_ms(self) -> float:
        """The time from an image's stamp to the publication of its results, on the node's clock."""
        clock_offset: float = self._resources.node.get_clock().now().nanoseconds / 1e9 - time.monotonic()
        return statistics.median(1e3 * (clock_offset + at - stamp / 1e9) for stamp, at in self._publications)

    def _problems(self, state: str, received: int, shares: CpuShares | None) -> list[str]:
        problems, no_images = self._resources.active_warnings(), f"no images on {self._camera.topic}"
        if not received and not any(no_images in problem for problem in problems):
            problems.insert(0, no_images)
        if shares and shares.budget and shares.tracking > TUNING.over_budget_ratio * shares.budget:
            problems.append("over the CPU budget: if this lasts, give the machine less other work")
        if state == "lost":
            problems.append("the target is lost")
        return problems
