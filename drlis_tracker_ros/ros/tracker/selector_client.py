"""The tracker node's side of the selector: it reports its load, and follows the selections while they come."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from typing import NamedTuple

from ... import msg
from ...core.errors import InputError
from ...core.stamped_image import StampedImage
from ...core.tracker import Estimate
from ...trackers.selector.spending_limit import SpendingLimit
from ...trackers.selector.switch import TrackerSwitch
from ..common.messages import plan_of
from ..common.resources import NodeResources
from .tuning import TUNING


class CpuShares(NamedTuple):
    """The trackers' CPU budget and what they use, both as shares of one core."""

    budget: float
    tracking: float


class SelectorClient:
    """Applies the selector node's plan to a switch. It never waits for that node, and goes on without it."""

    def __init__(self, resources: NodeResources, switch: TrackerSwitch) -> None:
        self._resources, self._switch, self._default_plan = resources, switch, switch.plan
        self.cpu_shares: CpuShares | None = None
        """The figures in the current selection, or None while there is no selection."""
        self._frame_every, self._selection_expires_at = 1, math.inf
        self._images_since_tracked = 0
        self._image_arrived_at = self._model_ran_at = self._reported_at = time.monotonic()
        self._received, self._decoding_ms, self._process_seconds = 0, 0.0, time.process_time()
        self._limit, self._cpu_budget, self._last_reading = SpendingLimit(), 0.0, 0.0
        self._loads = resources.publisher(msg.Load, "load")
        resources.subscribe(msg.Selection, "selection", self._on_selection)
        resources.callback(self._drop_selection)

    def skips_image(self) -> bool:
        """Counts an image that has just arrived, and says whether to drop it before decoding to save CPU time."""
        now, switch = time.monotonic(), self._switch
        next_image_by = now + TUNING.next_image_intervals * (now - self._image_arrived_at)
        switch.force_model_update = next_image_by > self._model_ran_at + TUNING.max_model_gap_seconds
        reading = switch.meter.spent_in_all
        if self._cpu_budget:  # The last image is charged with all that has been spent since it came.
            allowed = 1e3 * self._cpu_budget * (now - self._image_arrived_at)
            self._limit.add(now, allowed, reading - self._last_reading)
        self._image_arrived_at, self._last_reading = now, reading
        self._received += 1
        self._images_since_tracked += 1
        if self._cpu_budget and not self._limit.allows(now, switch.search_cost):
            self._resources.warn_throttled("skipping images to keep within cpu_budget", TUNING.setup_warning_seconds)
            return True
        if self._cpu_budget and self._limit.is_exceeded:
            self._resources.warn_throttled(
                "cpu_budget could not be kept over the last 10 s", TUNING.setup_warning_seconds
            )
        return self._images_since_tracked < self._frame_every and not switch.force_model_update

    def measure(self, process: Callable[[StampedImage], Estimate | None], image: StampedImage) -> Estimate | None:
        """Returns `process(image)`, and counts the time that it spends outside the trackers as decoding."""
        meter = self._switch.meter
        self._images_since_tracked = 0
        started, tracking_ms_before = meter.clock(), meter.spent
        estimate = process(image)
        if estimate and (tracking_ms := meter.spent - tracking_ms_before) > 0:
            self._decoding_ms += max(1e3 * (meter.clock() - started) - tracking_ms, 0.0)
        if estimate and estimate.actions:  # Only DRL-IS takes actions.
            self._model_ran_at = self._image_arrived_at
        return estimate

    def tick(self, has_target: bool) -> None:
        """Drops a selection that has expired, and reports the load since the last report."""
        now = time.monotonic()
        if now > self._selection_expires_at:
            self._drop_selection()
            self._resources.warn_throttled(f"the selector node is silent; going on with {self._default_plan.model}")
        if has_target or now - self._reported_at >= TUNING.idle_load_seconds:
            self._report_load(now)

    def _report_load(self, now: float) -> None:
        process_seconds = time.process_time()
        tracked, tracking_ms, identity_ms = self._switch.meter.drain()
        if self._loads.get_subscription_count():
            costs = self._switch.costs
            load = msg.Load(
                seconds=now - self._reported_at,
                received=self._received,
                tracked=tracked,
                tracking_ms=tracking_ms,
                identity_ms=identity_ms,
                decoding_ms=self._decoding_ms,
                process_ms=1e3 * (process_seconds - self._process_seconds),
                trackers=list(costs),
                costs_ms=list(costs.values()),
            )
            self._loads.publish(load)
        self._reported_at, self._process_seconds = now, process_seconds
        self._received, self._decoding_ms = 0, 0.0

    def _drop_selection(self) -> None:
        self._switch.plan, self._frame_every = self._default_plan, 1
        self._selection_expires_at, self.cpu_shares = math.inf, None
        self._cpu_budget = 0.0

    def _on_selection(self, selection: msg.Selection) -> None:
        try:
            self._switch.plan = plan_of(selection, tuple(self._switch.models))
        except InputError as error:
            self._resources.warn_throttled(f"ignoring a selection: {error}")
            return
        cpu_budget = selection.cpu_budget if 0 < selection.cpu_budget < math.inf else 0.0
        if cpu_budget != self._cpu_budget:  # What the old budget has allowed or overspent no longer counts.
            self._limit, self._cpu_budget = SpendingLimit(), cpu_budget
        self._frame_every = selection.frame_every
        self._selection_expires_at = time.monotonic() + TUNING.selector_timeout_seconds
        self.cpu_shares = CpuShares(selection.budget, selection.tracking)
