"""Works with object detectors: picks the target from their boxes, and publishes the tracked box in their format."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple

from ...core.decoding import stamp_of
from ...core.geometry import Box
from ...settings import TrackerSettings
from ...streaming.session import FrameResult, TrackingSession
from ..common.resources import NodeResources
from ..common.transport import NEWEST_BEST_EFFORT
from .tuning import TUNING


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
    """Picks the detection of `pick_class` that is nearest to the image's centre, whenever a target is needed.

    It subscribes only once a detector has appeared, because the message type depends on the detector.
    """

    def __init__(
        self,
        resources: NodeResources,
        settings: TrackerSettings,
        session: TrackingSession,
        pick: Callable[[Box, int], None],
    ) -> None:
        self._resources, self._settings, self._session, self._pick = resources, settings, session, pick
        self._topic = resources.node.resolve_topic_name("candidates")
        self._read: Callable[[Any], Iterator[LabelledBox]] | None = None
        self._lost_since = math.inf
        self._lost_too_long = False

    def on_result(self, result: FrameResult) -> None:
        self._lost_since = min(self._lost_since, result.arrived) if result.estimate.lost else math.inf
        self._lost_too_long = 0 < self._settings.pick_again_after < result.arrived - self._lost_since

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
        else:
            cause = f"install or source {package}" if name else f"nobody publishes {' or '.join(READERS)} on it"
            self._resources.warn_throttled(f"cannot pick from {self._topic}: {cause}", TUNING.setup_warning_seconds)

    def _on_candidates(self, message: Any) -> None:
        session, settings = self._session, self._settings
        if not (self._read and session.history.newest and (session.wants_target or self._lost_too_long)):
            return
        wanted = str(settings.pick_class).strip().lower()
        boxes = [
            box
            for labels, score, box in self._read(message)
            if wanted in map(str.lower, labels) and score >= settings.pick_score and math.isfinite(sum(box))
        ]
        if boxes and (size := session.image_size()):
            middle = size[0] / 2, size[1] / 2
            self._pick(min(boxes, key=lambda box: math.dist(box.centre, middle)), stamp_of(message))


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
