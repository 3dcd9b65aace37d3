"""Tracks one target, and gives each frame to DRL-IS or to a light tracker as a plan says."""

from __future__ import annotations

import random
from collections.abc import Iterable, Mapping
from dataclasses import replace

from ...core.errors import NO_TARGET, InputError
from ...core.frame import Frame, Pixels, as_frame
from ...core.geometry import Box
from ...core.tracker import Action, Estimate
from ..drlis.loop import DrlisTracker
from ..light.patches import MotionTracker, PatchPair
from .cost_meter import CostMeter
from .plan import SelectionPlan
from .propagation import BoxPropagator
from .tuning import TUNING


class TrackerSwitch:
    """A `BoxTracker` that carries out `plan`, which its owner may replace at any time.

    Only the model declares the target lost, finds it again, or learns from it. When the plan names another model, that
    one continues the same track. Until there is a plan, the first of `models` has every frame.
    """

    name = "selector"
    run_length: int
    """The number of frames since the model last ran."""
    _image_size: tuple[int, int]

    def __init__(
        self, models: Mapping[str, DrlisTracker], motion_trackers: Mapping[str, MotionTracker], meter: CostMeter
    ) -> None:
        self.models, self.motion_trackers, self.meter = models, motion_trackers, meter
        self._model = next(iter(models.values()))
        self.plan = SelectionPlan([self._model.name])
        self.force_model_update = False
        """Set this to give the next frame to the model, whatever the plan says."""
        self._usable = dict(motion_trackers)
        """The light trackers that can track the current target."""
        self._last: Estimate | None = None

    @property
    def device(self) -> str:
        return self._model.device

    @property
    def costs(self) -> dict[str, float]:
        """The milliseconds a frame of each tracker that can track the current target."""
        return {name: cost for name, cost in self.meter.costs.items() if name in self.models or name in self._usable}

    @property
    def search_cost(self) -> float:
        """The milliseconds of a frame in which the planned model has to search for the target."""
        return TUNING.search_passes * self.meter.costs[self.plan.model]

    def init(self, image: Pixels | Frame, box: Iterable[float]) -> Estimate:
        frame, planned = as_frame(image), self.models[self.plan.model]
        first = planned.init(frame, box)  # this comes first, so that a refused box changes nothing
        self._model, self._last = planned, first
        for model in self.models.values():
            if model is not planned:
                model.init(frame, first.box)
        self._usable = {name: one for name, one in self.motion_trackers.items() if one.start(frame, first.box)}
        self.rng, self._model_confidence, self._backoff_frames = random.Random(0), 1.0, 1
        self._propagator = BoxPropagator(first.box)
        self._start_run(frame, first)
        return first

    def update(self, image: Pixels | Frame) -> Estimate:
        started, frame, last = self.meter.clock(), as_frame(image), self._last
        if last is None:
            raise InputError(NO_TARGET)
        estimate = None
        if not self.force_model_update and (frame.width, frame.height) == self._image_size:
            estimate = self._skip_search(frame, last) if last.lost else self._run_light_tracker(frame, last)
        if estimate:
            self.run_length, passes = self.run_length + 1, int(not estimate.lost)
        else:
            estimate = self._run_model(frame, last)
            passes = TUNING.search_passes if Action.RESTART in estimate.actions else 1
        self._last = estimate
        self.meter.add_frame(estimate.tracker, passes, started)
        return estimate

    def confirm(self, frame: Frame, box: Box) -> None:
        assert self._last
        self._model.confirm(frame, box)
        if self._last.lost:
            self._propagator, self._backoff_frames = BoxPropagator(box), 1
            self._model_confidence = max(self._model_confidence, TUNING.reliable_confidence)
            self.force_model_update = True
        elif self.plan.values and box != self._last.box:
            self._propagator.set_template(frame, box)
        self._last = replace(self._last, box=box, lost=False)

    def reject(self) -> None:
        self._model.reject()
        self._last = self._last and replace(self._last, lost=True)

    def choose(self, patches: PatchPair, drift: float, confidence: float) -> str:
        """Returns the name of the tracker for this frame. Training overrides this to record the decision."""
        return self.plan.draw(patches.speed, self.run_length, drift, confidence, self.rng)

    def _skip_search(self, frame: Frame, last: Estimate) -> Estimate | None:
        """Repeats the last estimate of a lost target, or returns None if it is time to search.

        The gaps between searches start short and double, because most losses are short. A search comes early when the
        target's old surroundings are back in view.
        """
        waited, search = self.run_length + 1, self._model.track and self._model.track.search
        if waited >= min(self._backoff_frames, self.plan.search_every):
            return None
        check_every = self.plan.search_every // TUNING.scene_checks + 1
        if search and waited % check_every == 0 and search.scene_has_returned(frame):
            return None
        return replace(last, actions=())

    def _run_light_tracker(self, frame: Frame, last: Estimate) -> Estimate | None:
        """Returns a light tracker's estimate, or None if the frame is the model's or the box fails its check."""
        propagator, confidence = self._propagator, self._model_confidence
        if not (propagator.verifier and self.plan.values and self.run_length < TUNING.max_light_frames):
            return None
        if confidence < TUNING.doubtful_confidence and self.run_length + 1 >= self._backoff_frames // 2:
            return None
        patches = propagator.verifier.patches(frame, last.box)
        name = self.choose(patches, propagator.drift(self.run_length), confidence)
        if name not in self._usable or not (result := propagator.follow(self._usable[name], patches, self._model)):
            return None
        box, confidence_share = result
        return Estimate(box, False, confidence * confidence_share, name)

    def _run_model(self, frame: Frame, last: Estimate) -> Estimate:
        """Gives the frame to the current model, and then hands the track over if the plan names another."""
        estimate = self._model.update(frame)
        reliable = not estimate.lost and estimate.confidence > TUNING.reliable_confidence
        continuous = not last.lost and (frame.width, frame.height) == self._image_size
        self._propagator.observe_model(last.box, estimate.box, self.run_length + 1, reliable and continuous)
        if (planned := self.models[self.plan.model]) is not self._model:
            planned.continue_from(self._model, frame if reliable else None)
            self._model = planned
        self._model_confidence = estimate.confidence
        doubtful = estimate.lost or estimate.confidence < TUNING.doubtful_confidence
        self._backoff_frames = min(2 * self._backoff_frames, self.plan.search_every) if doubtful else 1
        self._start_run(frame, estimate)
        return estimate

    def _start_run(self, frame: Frame, estimate: Estimate) -> None:
        """Prepares for the light frames that may follow this estimate of the model."""
        self.run_length, self.force_model_update, self._image_size = 0, False, (frame.width, frame.height)
        if self.plan.values and not estimate.lost:
            self._propagator.set_template(frame, estimate.box)
