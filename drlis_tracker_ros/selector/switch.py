"""One target, handed between DRL-IS and the light trackers as a plan says."""

from __future__ import annotations

import random
from collections.abc import Iterable, Mapping
from dataclasses import replace

from ..drlis.loop import DrlisTracker
from ..errors import NO_TARGET, InputError
from ..frame import Frame, Pixels, as_frame
from ..light.glance import Follower, Glance, Lookout
from ..light.tracker import trust
from ..tracker import Action, Estimate
from .meter import SEARCH_PASSES, Meter
from .plan import Plan

MAX_RUN = 20
"""Frames after which DRL-IS looks, whatever the plan."""
PEEKS = 4
"""At most, between two searches. All four cost a fifth of one."""
DOUBTFUL = 0.15
"""A box of less confidence is not handed on: it may be on whatever hides the target, and would pass every check."""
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
        self.device = self._model.device
        self.plan = Plan([self._model.name])
        self.look_now = False
        """Set it to give the next frame to DRL-IS."""
        self._suited = dict(followers)
        self._last: Estimate | None = None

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
            estimate = self._look(frame)
            passes = SEARCH_PASSES if Action.RESTART in estimate.actions else 1
        self._last = estimate
        self.meter.add(estimate.tracker, passes, started)
        return estimate

    def choose(self, glance: Glance, confidence: float) -> str:
        return self.plan.draw(glance.speed, self.run, confidence, self.rng)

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
        if not (self._lookout and self.plan.values and self.run < MAX_RUN and self._vouched > DOUBTFUL):
            return None
        glance = self._lookout.glance(frame, last.box)
        name = self.choose(glance, last.confidence)
        box = self._suited[name].follow(glance) if name in self._suited else None
        if not (box and (left := trust(self._lookout.check(glance, box)))):
            return None
        self._model.carry(box)
        return Estimate(box, False, self._vouched * left, name)

    def _look(self, frame: Frame) -> Estimate:
        estimate = self._model.update(frame)
        if (successor := self.models[self.plan.model]) is not self._model:
            successor.track, self._model = self._model.track, successor
            if not estimate.lost and estimate.confidence > VOUCHED:
                successor.engine.catch_up(frame, estimate.box)
        self._vouched, self._patience = (
            estimate.confidence,
            min(2 * self._patience, self.plan.search_every) if estimate.lost else 1,
        )
        self._anchor(frame, estimate)
        return estimate

    def _anchor(self, frame: Frame, estimate: Estimate) -> None:
        self.run, self.look_now, self._size = 0, False, (frame.width, frame.height)
        self._lookout = Lookout(frame, estimate.box) if self.plan.values and not estimate.lost else None
