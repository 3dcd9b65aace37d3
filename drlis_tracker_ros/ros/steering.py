"""The tracker node's side of the selector: it reports its load, and follows the selections while they come."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from typing import Any

from .. import msg
from ..errors import InputError
from ..selector.switch import Switch
from ..tracker import Estimate
from .messages import plan_of
from .ports import Ports

LOOK_SECONDS = 0.3
"""DRL-IS looks at least this often, whatever the budget."""
SILENCE_SECONDS = 1.0
IDLE_REPORT_SECONDS = 0.45


class Steering:
    def __init__(self, ports: Ports, switch: Switch) -> None:
        self._ports, self._switch, self._unsteered = ports, switch, switch.plan
        self.shares: tuple[float | None, float | None] = None, None
        """The budget and the spending, as the selector last gave them."""
        self._frame_every, self._skipped, self._steered_until = 1, 0, math.inf
        self._arrived = self._looked = self._reported = time.monotonic()
        self._received, self._decoding, self._process = 0, 0.0, time.process_time()
        self._loads = ports.publisher(msg.Load, "load")
        ports.subscribe(msg.Selection, "selection", self._on_selection)
        ports.callback(self._let_go)

    def skips(self) -> bool:
        """An image has come. Is it to be dropped before decoding?"""
        now, switch = time.monotonic(), self._switch
        # The next frame may come late, so half an interval is kept in hand.
        switch.look_now = now + 1.5 * (now - self._arrived) > self._looked + LOOK_SECONDS
        self._arrived, self._received, self._skipped = now, self._received + 1, self._skipped + 1
        return self._skipped < self._frame_every and not switch.look_now

    def timed(self, take: Callable[[Any], Estimate | None], image: Any) -> Estimate | None:
        """What `take` spends outside the trackers is decoding."""
        meter = self._switch.meter
        self._skipped, started, spent = 0, meter.clock(), meter.spent
        estimate = take(image)
        if estimate and meter.spent > spent:
            self._decoding += max(1e3 * (meter.clock() - started) - (meter.spent - spent), 0.0)
        if estimate and estimate.actions:
            self._looked = self._arrived
        return estimate

    def tick(self, has_target: bool) -> None:
        now, process = time.monotonic(), time.process_time()
        if now > self._steered_until:
            self._let_go()
            self._ports.complain(f"the selector node is silent; going on with {self._unsteered.model}")
        if not has_target and now - self._reported < IDLE_REPORT_SECONDS:
            return
        tracked, spent = self._switch.meter.drain()
        if self._loads.get_subscription_count():
            costs = self._switch.costs
            load = msg.Load(
                seconds=now - self._reported,
                received=self._received,
                tracked=tracked,
                tracking_ms=spent,
                decoding_ms=self._decoding,
                process_ms=1e3 * (process - self._process),
                trackers=list(costs),
                costs_ms=list(costs.values()),
            )
            self._loads.publish(load)
        self._reported, self._process, self._received, self._decoding = now, process, 0, 0.0

    def _let_go(self) -> None:
        self._switch.plan, self._frame_every, self._steered_until = self._unsteered, 1, math.inf
        self.shares = None, None

    def _on_selection(self, selection: msg.Selection) -> None:
        try:
            self._switch.plan = plan_of(selection, tuple(self._switch.models))
        except InputError as error:
            self._ports.complain(f"ignoring a selection: {error}")
            return
        self._frame_every, self._steered_until = selection.frame_every, time.monotonic() + SILENCE_SECONDS
        self.shares = selection.budget, selection.tracking
