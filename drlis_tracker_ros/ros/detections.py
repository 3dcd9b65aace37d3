"""A detector's boxes in, to pick the target from, and the tracked box out as a detection."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from ..geometry import Box
from ..session import Result, Session
from ..settings import Settings
from ..sources.decoding import stamp_of
from .ports import Ports
from .transport import NEWEST_BEST_EFFORT

Candidate = tuple[tuple[str, ...], float, Box]
"""The names of its class, its score and its box."""


def _from_vision_msgs(message: Any) -> Iterator[Candidate]:
    for detection in message.detections:
        if best := max((result.hypothesis for result in detection.results), key=lambda one: one.score, default=None):
            box, centre = detection.bbox, detection.bbox.center.position
            yield (best.class_id,), best.score, Box.around(centre.x, centre.y, box.size_x, box.size_y)


def _from_yolo_msgs(message: Any) -> Iterator[Candidate]:
    for one in message.detections:
        size, centre = one.bbox.size, one.bbox.center.position
        yield (one.class_name, str(one.class_id)), one.score, Box.around(centre.x, centre.y, size.x, size.y)


READERS = {"vision_msgs/msg/Detection2DArray": _from_vision_msgs, "yolo_msgs/msg/DetectionArray": _from_yolo_msgs}


class Candidates:
    """It subscribes once a detector is there, with that detector's type."""

    def __init__(self, ports: Ports, settings: Settings, session: Session, pick: Callable[[Box, int], None]) -> None:
        self._ports, self._settings, self._session, self._pick = ports, settings, session, pick
        self._topic = ports.node.resolve_topic_name("candidates")
        self._read: Callable[[Any], Iterator[Candidate]] | None = None
        self._lost_since = math.inf
        self._wanted = False

    def take(self, result: Result) -> None:
        self._lost_since = min(self._lost_since, result.arrived) if result.estimate.lost else math.inf
        self._wanted = 0 < self._settings.pick_again_after < result.arrived - self._lost_since

    def tick(self) -> None:
        if self._read:
            return
        types = {info.topic_type for info in self._ports.node.get_publishers_info_by_topic(self._topic)}
        name = next((name for name in READERS if name in types), "")
        package, _, kind = name.partition("/msg/")
        if name and find_spec(package):
            self._read = READERS[name]
            message = getattr(import_module(f"{package}.msg"), kind)
            self._ports.subscribe(message, self._topic, self._on_candidates, NEWEST_BEST_EFFORT)
        else:
            cause = f"install or source {package}" if name else f"nobody publishes {' or '.join(READERS)} on it"
            self._ports.complain(f"cannot pick from {self._topic}: {cause}", 30.0)

    def _on_candidates(self, message: Any) -> None:
        session, settings = self._session, self._settings
        if not (self._read and session.newest and (session.wants_target or self._wanted)):
            return
        wanted = str(settings.pick_class).strip().lower()
        boxes = [
            box
            for names, score, box in self._read(message)
            if wanted in map(str.lower, names) and score >= settings.pick_score and math.isfinite(sum(box))
        ]
        if boxes and (size := session.size()):
            middle = size[0] / 2, size[1] / 2
            self._pick(min(boxes, key=lambda box: math.dist(box.centre, middle)), stamp_of(message))


class Detections:
    def __init__(self, ports: Ports, label: str) -> None:
        self._messages, self._label = import_module("vision_msgs.msg"), label
        self._publisher = ports.publisher(self._messages.Detection2DArray, "detections")

    def take(self, result: Result) -> None:
        """The array is empty while the target is lost."""
        if not self._publisher.get_subscription_count():
            return
        found, estimate = self._messages.Detection2DArray(header=result.header), result.estimate
        if not estimate.lost:
            guess = self._messages.ObjectHypothesisWithPose()
            guess.hypothesis.class_id, guess.hypothesis.score = self._label, float(estimate.confidence)
            detection = self._messages.Detection2D(header=result.header, results=[guess], id=str(result.target.number))
            box, centre = detection.bbox, detection.bbox.center.position
            centre.x, centre.y, box.size_x, box.size_y = map(float, (*estimate.box.centre, *estimate.box[2:]))
            found.detections = [detection]
        self._publisher.publish(found)
