"""What a bag's topics hold: frames, first boxes, ground truth and a live run's results."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...errors import InputError
from ...frame import Frame
from ...geometry import Box
from ...tracker import Action, Estimate
from ..annotations import Labels
from ..decoding import box_of, decode, stamp_of
from ..footage import DEFAULT_RATE, Entry, Footage
from .bag import Bag
from .messages import BOX, COMPRESSED_IMAGE, IDLE, IMAGE, LOST, STATUS, deserialize
from .storage import Record


class BagFootage(Footage):
    def __init__(self, bag: Bag, topic: str | None, option: str = "--topic") -> None:
        self.bag, self.path = bag, bag.path
        self.topic = bag.find(topic, IMAGE, COMPRESSED_IMAGE) if topic else _only_camera(bag, option)
        self.count = sum(count for found, count in bag.counts.items() if found.name == self.topic)

    @property
    def whole(self) -> bool:
        return self.bag.whole

    def measure_rate(self) -> float:
        stamps = [entry.stamp for entry, _ in zip(self.entries(), range(30), strict=False)]
        return (len(stamps) - 1) * 1e9 / (stamps[-1] - stamps[0]) if stamps[-1] > stamps[0] else DEFAULT_RATE

    def entries(self) -> Iterator[Entry]:
        for number, record in enumerate(self.bag.records([self.topic])):
            try:
                message = deserialize(record)
                stamp, frame_id = stamp_of(message) or record.received, message.header.frame_id
            except InputError:  # loading it says so
                stamp, frame_id = record.received, ""
            yield Entry(number, stamp, partial(_load, record), record.received, frame_id)


class Unfilmed(Footage):
    """Blank frames at the stamps of recorded boxes, for a bag that was recorded without its images."""

    filmed = False

    def __init__(self, bag: Bag, recorded: dict[int, Estimate]) -> None:
        self.bag, self.path, self.count, self._stamps = bag, bag.path, len(recorded), list(recorded)
        far = np.array([estimate.box for estimate in recorded.values()]).reshape(-1, 2, 2).sum(1).max(0)
        width, height = np.nan_to_num(far).clip(64, 8000).astype(int) + 1
        self._blank = np.full((height, width, 3), 128, np.uint8)

    def entries(self) -> Iterator[Entry]:
        return (Entry(number, stamp, partial(Frame, self._blank), stamp) for number, stamp in enumerate(self._stamps))


def open_recording(path: Path, topic: str | None, namespace: str | None) -> tuple[Footage, dict[int, Estimate]]:
    bag = Bag(path)
    recorded = recorded_estimates(bag, namespace)
    return BagFootage(bag, topic) if bag.topics(IMAGE, COMPRESSED_IMAGE) else Unfilmed(bag, recorded), recorded


def _load(record: Record) -> Frame:
    return decode(deserialize(record))


def _only_camera(bag: Bag, option: str) -> str:
    topics = bag.topics(IMAGE, COMPRESSED_IMAGE)
    cameras = [topic for topic in topics if "debug_image" not in topic.split("/")] or topics
    if not cameras:
        others = sorted(topic.name for topic in bag.counts)
        raise InputError(f"{bag.path} has no image topic; it has: {', '.join(others[:8]) or 'no messages'}")
    if len(cameras) > 1:
        raise InputError(f"{bag.path} has several image topics; choose one with {option}: {', '.join(cameras)}")
    return cameras[0]


class InitBox(NamedTuple):
    box: Box
    stamp: int
    received: int


def _named(bag: Bag, name: str, kind: str, namespace: str | None) -> str | None:
    """The tracker node's topic `name`. The namespace is needed only where several nodes were recorded."""
    topics = [topic for topic in bag.topics(kind) if topic.rpartition("/")[2] == name]
    if namespace is not None:
        topics = [topic for topic in topics if topic.rpartition("/")[0].strip("/") == namespace.strip("/")]
    if len(topics) > 1:
        raise InputError(f"{bag.path} has {' and '.join(topics)}; choose the tracker node with --namespace")
    return topics[0] if topics else None


def init_boxes(bag: Bag, namespace: str | None) -> list[InitBox]:
    topic = _named(bag, "init_box", BOX, namespace)
    messages = [(deserialize(record), record.received) for record in bag.records([topic])] if topic else []
    return [InitBox(box_of(message), stamp_of(message), received) for message, received in messages]


def topic_labels(bag: Bag, topic: str) -> Labels:
    """From `Box` messages. One without area says that the target is hidden."""
    messages = ((deserialize(record), record.received) for record in bag.records([bag.find(topic, BOX)]))
    boxes = {stamp_of(m) or received: box_of(m) if m.width > 0 and m.height > 0 else None for m, received in messages}
    return Labels(boxes, by_stamp=True)


def recorded_estimates(bag: Bag, namespace: str | None) -> dict[int, Estimate]:
    """By stamp, what the node published. A bag without `status` gives the boxes alone."""
    box_topic, status_topic = _named(bag, "box", BOX, namespace), _named(bag, "status", STATUS, namespace)
    if not box_topic:
        raise InputError(f"{bag.path} has no recorded `box` topic to score")
    boxes, statuses = {}, {}
    for record in bag.records([box_topic, status_topic or box_topic]):
        message = deserialize(record)
        if record.topic.name == box_topic:
            boxes[stamp_of(message)] = box_of(message)
        elif message.state != IDLE:
            actions = tuple(Action(action) for action in message.actions if action < len(Action))
            statuses[stamp_of(message)] = (message.state == LOST, message.confidence, message.tracker, actions)
    estimates, box = {}, None
    for stamp in sorted(boxes.keys() | statuses.keys()):
        if box := boxes.get(stamp, box):
            estimates[stamp] = Estimate(box, *statuses.get(stamp, (False, 1.0, "recorded", ())))
    return estimates
