"""Reading frames, initial boxes, ground truth and a tracker node's results from the topics of a bag."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...core.decoding import COMPRESSED_DEPTH, VIDEO_ADVICE, VIDEO_TYPES, box_of, decode, stamp_of
from ...core.errors import InputError
from ...core.frame import Frame
from ...core.geometry import Box
from ...core.tracker import DEFAULT_FRAME_RATE, Action, Estimate
from ...localization.depth import UNITS
from ..annotations import Labels
from ..frames import Footage, FrameEntry
from ..tuning import TUNING
from .bag import Bag
from .messages import BOX, COMPRESSED_IMAGE, IDLE, IMAGE, LOST, STATUS, deserialize
from .storage import Record


class BagFootage(Footage):
    """The images on one topic of a bag."""

    def __init__(self, bag: Bag, topic: str | None, option: str = "--topic") -> None:
        """`topic` may be left out if the bag has one camera. If not, the error tells the user to set `option`."""
        self.bag, self.path = bag, bag.path
        self.topic = bag.find(topic, IMAGE, COMPRESSED_IMAGE) if topic else _only_camera(bag, option)
        self.count = sum(count for found, count in bag.counts.items() if found.name == self.topic)

    @property
    def complete(self) -> bool:
        return self.bag.complete

    def measure_rate(self) -> float:
        stamps = [entry.stamp for entry in itertools.islice(self.entries(), TUNING.rate_sample_frames)]
        return (len(stamps) - 1) * 1e9 / (stamps[-1] - stamps[0]) if stamps[-1] > stamps[0] else DEFAULT_FRAME_RATE

    def entries(self) -> Iterator[FrameEntry]:
        for number, record in enumerate(self.bag.records([self.topic])):
            try:
                message = deserialize(record)
                stamp, frame_id = stamp_of(message) or record.received, message.header.frame_id
            except InputError:  # The error is reported when the frame is loaded.
                stamp, frame_id = record.received, ""
            yield FrameEntry(number, stamp, partial(_load, record), record.received, frame_id)


class BlankFootage(Footage):
    """Blank frames at the stamps of recorded boxes. They let a bag without images be scored."""

    has_images = False

    def __init__(self, bag: Bag, recorded: dict[int, Estimate]) -> None:
        self.bag, self.path, self.count, self._stamps = bag, bag.path, len(recorded), list(recorded)
        furthest_corner = np.array([estimate.box for estimate in recorded.values()]).reshape(-1, 2, 2).sum(1).max(0)
        width, height = np.nan_to_num(furthest_corner).clip(64, 8000).astype(int) + 1
        self._blank = np.full((height, width, 3), 128, np.uint8)

    def entries(self) -> Iterator[FrameEntry]:
        return (
            FrameEntry(number, stamp, partial(Frame, self._blank), stamp) for number, stamp in enumerate(self._stamps)
        )


def open_recording(path: Path, topic: str | None, namespace: str | None) -> tuple[Footage, dict[int, Estimate]]:
    """Returns a bag's footage, and the estimates that a tracker node published into it, by stamp."""
    bag = Bag(path)
    recorded = recorded_estimates(bag, namespace)
    return BagFootage(bag, topic) if bag.topics(IMAGE, COMPRESSED_IMAGE) else BlankFootage(bag, recorded), recorded


def _load(record: Record) -> Frame:
    return decode(deserialize(record))


def depth_topics(bag: Bag) -> list[str]:
    """Returns the image topics that hold depth. A thermal camera sends 16 bits too, so those need the name as well."""

    def is_depth(topic: str) -> bool:
        if topic.endswith(COMPRESSED_DEPTH):
            return True
        with suppress(InputError, StopIteration):
            first = deserialize(next(bag.records([topic])))
            encoding = (first.format if hasattr(first, "format") else first.encoding).lower()
            return "depth" in topic.lower() and encoding.partition(";")[0].strip() in UNITS
        return False

    return list(filter(is_depth, bag.topics(IMAGE, COMPRESSED_IMAGE)))


def _only_camera(bag: Bag, option: str) -> str:
    """Returns the bag's one camera. Debug images, depth, infrared and compressed copies count only without another."""
    cameras = bag.topics(IMAGE, COMPRESSED_IMAGE)
    copies = {f"{raw}/{transport}" for raw in cameras for transport in ("compressed", "zstd")}
    cameras = [topic for topic in cameras if topic not in copies]
    cameras = [topic for topic in cameras if "debug_image" not in topic.split("/")] or cameras
    depths = depth_topics(bag) if len(cameras) > 1 else []
    cameras = [topic for topic in cameras if topic not in depths] or cameras
    cameras = [topic for topic in cameras if not re.search(r"/(infra(red)?_?\d*|ir)/", topic.lower())] or cameras
    if not cameras:
        if videos := [topic.name for topic in bag.counts if topic.type.endswith(VIDEO_TYPES)]:
            raise InputError(f"{bag.path} has its images on {videos[0]}. {VIDEO_ADVICE}")
        others = sorted(topic.name for topic in bag.counts)
        raise InputError(f"{bag.path} has no image topic; it has: {', '.join(others[:8]) or 'no messages'}")
    if len(cameras) > 1:
        raise InputError(f"{bag.path} has several image topics; choose one with {option}: {', '.join(cameras)}")
    return cameras[0]


class InitBox(NamedTuple):
    """An `init_box` message, with its header stamp and the time of its recording, both in nanoseconds."""

    box: Box
    stamp: int
    received: int


def _node_topic(bag: Bag, name: str, kind: str, namespace: str | None) -> str | None:
    """Finds the tracker node's topic `name`. The namespace is needed only if several nodes were recorded."""
    topics = [topic for topic in bag.topics(kind) if topic.rpartition("/")[2] == name]
    if namespace is not None:
        topics = [topic for topic in topics if topic.rpartition("/")[0].strip("/") == namespace.strip("/")]
    if len(topics) > 1:
        raise InputError(f"{bag.path} has {' and '.join(topics)}; choose the tracker node with --namespace")
    return topics[0] if topics else None


def read_init_boxes(bag: Bag, namespace: str | None) -> list[InitBox]:
    topic = _node_topic(bag, "init_box", BOX, namespace)
    messages = [(deserialize(record), record.received) for record in bag.records([topic])] if topic else []
    return [InitBox(box_of(message), stamp_of(message), received) for message, received in messages]


def topic_labels(bag: Bag, topic: str) -> Labels:
    """Reads ground truth from `Box` messages. A box without area means that the target is hidden."""
    messages = ((deserialize(record), record.received) for record in bag.records([bag.find(topic, BOX)]))
    boxes = {stamp_of(m) or received: box_of(m) if m.width > 0 and m.height > 0 else None for m, received in messages}
    return Labels(boxes, by_stamp=True)


def recorded_estimates(bag: Bag, namespace: str | None) -> dict[int, Estimate]:
    """Returns what a tracker node published, by stamp.

    If the bag has no `status` topic, every box counts as tracked with full confidence.
    """
    box_topic, status_topic = _node_topic(bag, "box", BOX, namespace), _node_topic(bag, "status", STATUS, namespace)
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
