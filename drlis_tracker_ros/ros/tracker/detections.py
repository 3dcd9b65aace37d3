"""Works with object detectors: picks the target automatically, and publishes the tracked box in their format."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple

from ...core.decoding import stamp_of
from ...core.errors import InputError
from ...core.geometry import Box
from ...settings import TrackerSettings
from ...streaming.people_in_view import PeopleInView
from ...streaming.session import FrameResult, TrackingSession
from ..common.resources import NodeResources
from ..common.transport import NEWEST_BEST_EFFORT
from .tuning import TUNING

PERSON = "person"


class LabelledBox(NamedTuple):
    """One detection, whichever message type it came in."""

    labels: tuple[str, ...]
    """The ways in which its class may be named."""
    score: float
    box: Box


def _from_vision_msgs(message: Any) -> Iterator[LabelledBox]:
    for detection in message.detections:
        if best := max((result.hypothesis for result in detection.results), key=lambda one: one.score, default=None):
            box, centre = detection.bbox, detection.bbox.center.position
            yield LabelledBox((best.class_id,), best.score, Box.around(centre.x, centre.y, box.size_x, box.size_y))


def _from_yolo_msgs(message: Any) -> Iterator[LabelledBox]:
    for one in message.detections:
        size, centre = one.bbox.size, one.bbox.center.position
        yield LabelledBox(
            (one.class_name, str(one.class_id)), one.score, Box.around(centre.x, centre.y, size.x, size.y)
        )


READERS = {"vision_msgs/msg/Detection2DArray": _from_vision_msgs, "yolo_msgs/msg/DetectionArray": _from_yolo_msgs}


class DetectionInput:
    """Picks the nearest person, or else the most central detection of `pick_class`, whenever a target is needed.

    It subscribes only once a detector has appeared, because the message type depends on the detector. People come from
    the package's own detector, unless another has appeared or `candidates` was remapped.
    """

    def __init__(
        self,
        resources: NodeResources,
        settings: TrackerSettings,
        session: TrackingSession,
        people: PeopleInView,
        pick: Callable[[Box, int], None],
    ) -> None:
        self._resources, self._settings, self._session, self._pick = resources, settings, session, pick
        self._topic = resources.node.resolve_topic_name("candidates")
        self._people, self._class = people, str(settings.pick_class).strip().lower()
        is_remapped = self._topic != resources.node.resolve_topic_name("candidates", only_expand=True)
        self._has_own_detector, self._own_due_at = self._class == PERSON and not is_remapped, 0.0
        self._read: Callable[[Any], Iterator[LabelledBox]] | None = None
        self._lost_since = math.inf
        self._lost_too_long = False

    def on_result(self, result: FrameResult) -> None:
        self._lost_since = min(self._lost_since, result.arrived) if result.estimate.lost else math.inf
        self._lost_too_long = 0 < self._settings.pick_again_after < result.arrived - self._lost_since

    @property
    def _needs_target(self) -> bool:
        """A target that has a name is never replaced."""
        return self._session.wants_target or (self._lost_too_long and not self._session.name)

    def on_image(self) -> None:
        """Picks with the package's own detector. The nearest person must have been seen twice, and clearly."""
        if self._has_own_detector and not self._read and self._needs_target and time.monotonic() > self._own_due_at:
            self._own_due_at, people = time.monotonic() + TUNING.people_seconds, self._people.now()
            nearest = next((one for one in people if one.score >= self._settings.pick_score), None)
            if nearest and not nearest.is_new:
                self._pick(nearest.box, 0)

    def tick(self) -> None:
        """Looks for a detector until one is found."""
        if self._read:
            return
        types = {info.topic_type for info in self._resources.node.get_publishers_info_by_topic(self._topic)}
        name = next((name for name in READERS if name in types), "")
        package, _, kind = name.partition("/msg/")
        if name and find_spec(package):
            self._read = READERS[name]
            message = getattr(import_module(f"{package}.msg"), kind)
            self._resources.subscribe(message, self._topic, self._on_candidates, NEWEST_BEST_EFFORT)
        elif not self._has_own_detector:
            cause = f"install or source {package}" if name else f"nobody publishes {' or '.join(READERS)} on it"
            self._resources.warn_throttled(f"cannot pick from {self._topic}: {cause}", TUNING.setup_warning_seconds)

    def _on_candidates(self, message: Any) -> None:
        if not (self._read and self._needs_target):
            return
        found = [
            one
            for one in self._read(message)
            if self._class in map(str.lower, one.labels) and one.score >= self._settings.pick_score
            if math.isfinite(sum(one.box)) and min(one.box[2:]) > 0
        ]
        with suppress(InputError):  # There may be no image yet.
            if found:
                self._pick(self._best_of(found), stamp_of(message))

    def _best_of(self, found: list[LabelledBox]) -> Box:
        boxes = [one.box for one in found]
        if PERSON in map(str.lower, found[0].labels):
            return self._people.nearest_of(boxes)
        width, height = self._session.newest()[1].size
        return min(boxes, key=lambda box: math.dist(box.centre, (width / 2, height / 2)))


class DetectionOutput:
    """Publishes each result as a `vision_msgs/Detection2DArray`, which is empty while the target is lost."""

    def __init__(self, resources: NodeResources, label: str) -> None:
        self._messages, self._label = import_module("vision_msgs.msg"), label
        self._publisher = resources.publisher(self._messages.Detection2DArray, "detections")

    def on_result(self, result: FrameResult) -> None:
        if not self._publisher.get_subscription_count():
            return
        found, estimate = self._messages.Detection2DArray(header=result.header), result.estimate
        if not estimate.lost:
            scored_class = self._messages.ObjectHypothesisWithPose()
            scored_class.hypothesis.class_id, scored_class.hypothesis.score = self._label, float(estimate.confidence)
            detection = self._messages.Detection2D(
                header=result.header, results=[scored_class], id=str(result.target.number)
            )
            box, centre = detection.bbox, detection.bbox.center.position
            centre.x, centre.y, box.size_x, box.size_y = map(float, (*estimate.box.centre, *estimate.box[2:]))
            found.detections = [detection]
        self._publisher.publish(found)
