"""One target, handed between DRL-IS and the light trackers as a plan says."""

from __future__ import annotations

import random
from collections.abc import Iterable, Mapping
from dataclasses import replace

from ..drlis.loop import DrlisTracker
from ..errors import NO_TARGET, InputError
from ..frame import Frame, Pixels, as_frame
from ..light.glance import Follower, Glance
from ..tracker import Action, Estimate
from .meter import SEARCH_PASSES, Meter
from .plan import Plan
from .relay import Relay

MAX_RUN = 11
"""Frames after which DRL-IS looks, whatever the plan."""
PEEKS = 4
"""At most, between two searches. All four cost a fifth of one."""
DOUBTFUL = 0.15
"""A box of less confidence may be on whatever hides the target, and pass every check. It is looked at like a loss."""
VOUCHED = 0.5
"""The least confidence at which one model teaches the other."""


class Switch:
    """Only DRL-IS loses a target, finds it, or learns from it. Its models share one track."""

    name = "selector"
    run: int
    """Frames since DRL-IS looked."""
    _size: tuple[int, int]

    def __init__(self, models: Mapping[str, DrlisTracker], followers: Mapping[str, Follower], meter: Meter) -> None:
        self.models, self.followers, self.meter = models, followers, meter
        self._model = next(iter(models.values()))
        self.plan = Plan([self._model.name])
        self.look_now = False
        """Set it to give the next frame to DRL-IS."""
        self._suited = dict(followers)
        self._last: Estimate | None = None

    @property
    def device(self) -> str:
        return self._model.device

    @property
    def costs(self) -> dict[str, float]:
        """Of the trackers that can follow this target."""
        return {name: cost for name, cost in self.meter.costs.items() if name in self.models or name in self._suited}

    def init(self, image: Pixels | Frame, box: Iterable[float]) -> Estimate:
        frame, leader = as_frame(image), self.models[self.plan.model]
        first = leader.init(frame, box)
        self._model, self._last = leader, first
        for model in self.models.values():
            if model is not self._model:
                model.init(frame, first.box)
        self._suited = {name: one for name, one in self.followers.items() if one.start(frame, first.box)}
        self.rng, self._vouched, self._patience = random.Random(0), 1.0, 1
        self._relay = Relay(first.box)
        self._anchor(frame, first)
        return first

    def update(self, image: Pixels | Frame) -> Estimate:
        started, frame, last = self.meter.clock(), as_frame(image), self._last
        if last is None:
            raise InputError(NO_TARGET)
        estimate = None
        if not self.look_now and (frame.width, frame.height) == self._size:
            estimate = self._wait(frame, last) if last.lost else self._follow(frame, last)
        if estimate:
            self.run, passes = self.run + 1, int(not estimate.lost)
        else:
            estimate = self._look(frame, last)
            passes = SEARCH_PASSES if Action.RESTART in estimate.actions else 1
        self._last = estimate
        self.meter.add(estimate.tracker, passes, started)
        return estimate

    def choose(self, glance: Glance, drift: float, confidence: float) -> str:
        return self.plan.draw(glance.speed, self.run, drift, confidence, self.rng)

    def _wait(self, frame: Frame, last: Estimate) -> Estimate | None:
        """The gaps between searches double, since most losses are short. The old scene's return cuts a gap short."""
        waited, search = self.run + 1, self._model.track and self._model.track.search
        if waited >= min(self._patience, self.plan.search_every):
            return None
        if search and waited % (self.plan.search_every // PEEKS + 1) == 0 and search.looks_better(frame):
            return None
        return replace(last, actions=())

    def _follow(self, frame: Frame, last: Estimate) -> Estimate | None:
        """A light tracker's answer, if the plan gives it this frame and its box passes the check."""
        relay = self._relay
        if not (relay.lookout and self.plan.values and self.run < MAX_RUN):
            return None
        if self._vouched < DOUBTFUL and self.run + 1 >= self._patience // 2:
            return None
        glance = relay.lookout.glance(frame, last.box)
        name = self.choose(glance, relay.drift(self.run), self._vouched)
        step = relay.follow(self._suited[name], glance, self._model) if name in self._suited else None
        return step and Estimate(step[0], False, self._vouched * step[1], name)

    def _look(self, frame: Frame, last: Estimate) -> Estimate:
        estimate = self._model.update(frame)
        sure = not estimate.lost and estimate.confidence > VOUCHED
        unbroken = not last.lost and (frame.width, frame.height) == self._size
        self._relay.looked(last.box, estimate.box, self.run + 1, sure and unbroken)
        if (successor := self.models[self.plan.model]) is not self._model:
            successor.take_over(self._model, frame if sure else None)
            self._model = successor
        self._vouched, troubled = estimate.confidence, estimate.lost or estimate.confidence < DOUBTFUL
        self._patience = min(2 * self._patience, self.plan.search_every) if troubled else 1
        self._anchor(frame, estimate)
        return estimate

    def _anchor(self, frame: Frame, estimate: Estimate) -> None:
        self.run, self.look_now, self._size = 0, False, (frame.width, frame.height)
        if self.plan.values and not estimate.lost:
            self._relay.anchor(frame, estimate.box)
