"""The identity check around any box tracker. The box tracker follows a patch, and the check decides who is in it."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from ..core.errors import NO_TARGET, InputError
from ..core.frame import Frame, Pixels, as_frame
from ..core.geometry import Box
from ..core.tracker import Action, BoxTracker, Estimate
from ..trackers.selector.switch import TrackerSwitch
from .blas import one_blas_thread
from .clock import FrameClock, checked_stamp
from .first_box import verifier_for
from .motion import MotionPrior
from .networks import IdentityNetworks, is_blank
from .object_verifier import ObjectVerifier
from .person_verifier import PersonVerifier
from .saved_target import SavedTarget, read_target, write_target
from .target_model import TargetModel
from .tuning import TUNING
from .verifier import TargetVerifier

SAME_WEIGHTS_COSINE = 0.99
LONG_AGO = -30.0
"""The time at which a saved target counts as last seen, so that its old place only says where to look first."""


class IdentityTracker:
    """A `Tracker` that reports the boxes of `box_tracker` only while they hold the target.

    Several times a second, and whenever the box tracker is in doubt, a `TargetVerifier` confirms, corrects or rejects
    the box. If the box tracker is the selector, its `switch` is charged for the checks and may slow them down.
    """

    _last: Estimate
    _frame_size: tuple[int, int] | None
    """The size of the last frame. It is None until the first frame after `load_target`."""

    def __init__(
        self, box_tracker: BoxTracker, networks: IdentityNetworks, switch: TrackerSwitch | None = None
    ) -> None:
        self.box_tracker, self.name = box_tracker, box_tracker.name
        self.networks, self._switch = networks, switch
        self.verifier: TargetVerifier | None = None

    @property
    def device(self) -> str:
        return self.box_tracker.device

    def init(self, image: Pixels | Frame, box: Iterable[float], stamp: float | None = None) -> Estimate:
        frame, clock = as_frame(image), FrameClock(checked_stamp(stamp))
        first = self.box_tracker.init(frame, box)
        self.box_tracker.confirm(frame, first.box)
        with one_blas_thread():
            self._start(verifier_for(self.networks, frame, first.box), clock)
        self._frame_size, self._has_seen_target = frame.size, True
        self._last = replace(first, identity_confidence=1.0)
        return self._last

    def save_target(self, path: str | Path) -> None:
        if not (verifier := self.verifier):
            raise InputError("there is no target to save: call init(image, box) first")
        box = verifier.motion.box.in_units_of(self._frame_size[1] if self._frame_size else 1)
        model = (verifier.probation or verifier).model
        embeddings = np.vstack([model.views[0].embedding, model.others])
        write_target(Path(path).expanduser(), SavedTarget(model.crops(), verifier.is_person, box, embeddings))

    def load_target(self, path: str | Path) -> None:
        crops, is_person, box, embeddings = read_target(Path(path).expanduser())
        views, kind = list(map(self.networks.describe_crop, crops)), PersonVerifier if is_person else ObjectVerifier
        first = views[0].embedding
        same_weights = embeddings[0].shape == first.shape and embeddings[0] @ first > SAME_WEIGHTS_COSINE
        with one_blas_thread():
            model = TargetModel(views, self.networks.background, embeddings[1:] if same_weights else None)
        self._start(kind(self.networks, model, MotionPrior(box, LONG_AGO)), FrameClock())
        self._frame_size, self._has_seen_target = None, False

    def update(self, image: Pixels | Frame, stamp: float | None = None) -> Estimate:
        frame, verifier = as_frame(image), self.verifier
        if not verifier:
            raise InputError(NO_TARGET)
        self._clock.advance(checked_stamp(stamp))
        if frame.size != self._frame_size:
            self._adopt_size(verifier, frame)
        estimate = self._propose(verifier, frame)
        if self._needs_check(verifier, frame, estimate):
            estimate = self._check(verifier, frame, estimate)
        identity = verifier.identity_confidence
        if verifier.lost:
            confidence = min(estimate.confidence, identity, TUNING.max_lost_confidence)
            estimate = replace(estimate, box=self._last.box, lost=True)
        else:
            confidence = identity * max(estimate.confidence, verifier.detected * TUNING.detected_confidence)
        self._last = replace(estimate, confidence=confidence, identity_confidence=identity)
        return self._last

    def _start(self, verifier: TargetVerifier, clock: FrameClock) -> None:
        self.verifier, self._clock = verifier, clock
        self._checked_at, self._checked_confidence = -math.inf if verifier.lost else 0.0, 1.0

    def _adopt_size(self, verifier: TargetVerifier, frame: Frame) -> None:
        """Converts the boxes to a new resolution, or from the units of a saved target."""
        box, seen_at = verifier.motion.box, verifier.motion.seen_at
        if self._frame_size:
            box = box.rescaled(self._frame_size, frame.size)
            self._last = replace(self._last, box=self._last.box.rescaled(self._frame_size, frame.size))
        else:
            box = box.in_units_of(1 / frame.height).confined(*frame.size)
            first = self.box_tracker.init(*_image_with(verifier.model.views[-1].crop, box, frame))
            self.box_tracker.confirm(frame, first.box)
            self.box_tracker.reject()
            self._last = Estimate(first.box, True, 0.0, first.tracker)
        self._frame_size, verifier.motion = frame.size, MotionPrior(box, seen_at)

    def _propose(self, verifier: TargetVerifier, frame: Frame) -> Estimate:
        """Runs the box tracker. While a person is lost, it searches only some of the frames that are checked."""
        is_resting = verifier.lost and verifier.is_person
        if is_resting and not (self._is_due(verifier) and verifier.wants_proposal(self._clock.now)):
            if self._switch:
                self._switch.meter.frames += 1
            return replace(self._last, actions=())
        return self.box_tracker.update(frame)

    def _is_due(self, verifier: TargetVerifier) -> bool:
        slowdown = self._switch.plan.check_slowdown if self._switch else 1.0
        return self._clock.now - self._checked_at >= slowdown * verifier.interval(self._clock.now)

    def _needs_check(self, verifier: TargetVerifier, frame: Frame, estimate: Estimate) -> bool:
        if verifier.lost:
            return self._is_due(verifier) and not is_blank(frame) if verifier.is_person else not estimate.lost
        if estimate.lost or not verifier.motion.follow(estimate.box, self._clock.now):
            return True
        in_doubt = estimate.confidence < self._checked_confidence - TUNING.doubt or Action.RESTART in estimate.actions
        return in_doubt or self._is_due(verifier)

    def _check(self, verifier: TargetVerifier, frame: Frame, estimate: Estimate) -> Estimate:
        """Checks the box tracker's estimate, tells it the outcome, and returns the estimate as corrected."""
        meter = self._switch and self._switch.meter
        started, work_before = meter.clock() if meter else 0.0, self.networks.work
        self._checked_at, self._checked_confidence = self._clock.now, estimate.confidence
        with one_blas_thread():
            box = verifier.check(frame, None if estimate.lost else estimate.box, self._clock.now)
        if box and not self._has_seen_target:  # So far the box tracker knows only a crop of the saved target.
            box, self._has_seen_target = self.box_tracker.init(frame, box).box, True
        if box:
            self.box_tracker.confirm(frame, box)
        else:
            self.box_tracker.reject()
            if is_blank(frame):  # The target has not gone anywhere, so the next frame that shows anything is checked.
                self._checked_at = -math.inf
        if meter:
            meter.add_identity_work(self.networks.work - work_before, started)
        return replace(estimate, box=box, lost=False) if box else estimate


def _image_with(crop: Pixels, box: Box, frame: Frame) -> tuple[Pixels, Box]:
    """Returns a grey image of the frame's size that shows `crop` at about `box`, and the box that it fills."""
    width, height = (max(min(round(side), limit), 1) for side, limit in zip(box[2:], frame.size, strict=True))
    x, y = min(max(round(box.x), 0), frame.width - width), min(max(round(box.y), 0), frame.height - height)
    image = np.full((frame.height, frame.width, 3), 128, np.uint8)
    image[y : y + height, x : x + width] = cv2.resize(crop, (width, height), interpolation=cv2.INTER_AREA)
    return image, Box(x, y, width, height)
