"""Recordings and capture devices as a camera."""

from __future__ import annotations

import array
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import cv2
from sensor_msgs.msg import CameraInfo, Image, RegionOfInterest
from std_msgs.msg import Header

from ..errors import InputError
from ..frame import Pixels
from ..sources.bags.bag import Bag
from ..sources.bags.messages import CAMERA_INFO, COMPRESSED_IMAGE, IMAGE, deserialize
from ..sources.bags.topics import BagFootage
from ..sources.decoding import decode, stamp_of
from ..sources.footage import open_footage
from ..sources.paths import bag_files
from .camera_output import CameraOutput
from .messages import header_at
from .ports import Ports

HOLD_SECONDS = 0.1
LONGEST_GAP = 10**9
"""Nanoseconds. A longer pause in a recording is cut to this."""


class Device:
    period = 0.001
    """Reading waits for the camera."""

    def __init__(self, ports: Ports, output: CameraOutput, name: str) -> None:
        self._ports, self._output, self._name = ports, output, int(name) if name.isdecimal() else name
        self._capture = cv2.VideoCapture(self._name)
        ports.callback(self._capture.release)
        if not self._capture.isOpened():
            raise InputError(f"cannot open camera {name}: is it plugged in and free, and are you in the group video?")

    def tick(self) -> None:
        found, image = self._capture.read()
        if found:
            self._output.send(image, self._output.header())
        else:
            self._ports.complain(f"camera {self._name} gives no image; opening it again")
            time.sleep(0.2)
            self._capture.open(self._name)


class Item(NamedTuple):
    stamp: int
    frame: str
    content: Pixels | Image | CameraInfo
    """The image to track, a depth image, or a calibration."""


class Recording:
    """It holds the first image until the tracker has a target, plays at the recorded pace, and then starts over."""

    period = 0.004

    def __init__(self, ports: Ports, output: CameraOutput, path: Path) -> None:
        self._ports, self._output = ports, output
        depth, info = (ports.node.resolve_topic_name(name) for name in ("depth", "camera_info"))
        if path.exists() and bag_files(path):
            bag = Bag(path)
            named = [topic for topic in bag.topics(IMAGE, COMPRESSED_IMAGE) if _same(topic, output.topic)]
            image = BagFootage(bag, named[0] if named else None, "image:=").topic
            beside = image.removesuffix("/compressed").rpartition("/")[0] + "/camera_info"
            infos = [topic for name in (info, beside) for topic in bag.topics(CAMERA_INFO) if _same(topic, name)]
            others = [topic for topic in bag.topics(IMAGE) if _same(topic, depth)] + infos[:1]
            self._read = lambda: self._bag_items(bag, image, others)
        else:
            footage = open_footage(path)
            self._read = lambda: (Item(shot.stamp, "camera", shot.frame.bgr()) for shot in footage)
        self._path, self._steps, self._due = path, self._play(), 0.0

    def tick(self) -> None:
        if (now := time.monotonic()) >= self._due:
            self._due = max(self._due, now - HOLD_SECONDS) + next(self._steps)

    def _play(self) -> Iterator[float]:
        """Publishes, and yields the seconds to wait."""
        while True:
            last = offset = None
            for item in self._read():
                if not isinstance(item.content, (Image, CameraInfo)):
                    if last is not None:
                        yield min(max(item.stamp - last, 0), LONGEST_GAP) / 1e9
                    while last is None and not self._output.state:
                        self._output.send(item.content, self._output.header(item.frame))
                        yield HOLD_SECONDS
                    last, now = item.stamp, self._ports.node.get_clock().now().nanoseconds
                    offset = (
                        offset if offset and abs(item.stamp + offset - now) < LONGEST_GAP / 10 else now - item.stamp
                    )
                if offset is not None:
                    self._publish(item.content, header_at(max(item.stamp + offset, 0), item.frame))
            if last is None:
                raise InputError(f"{self._path} has no readable image")
            yield HOLD_SECONDS

    def _publish(self, content: Pixels | Image | CameraInfo, header: Header) -> None:
        if isinstance(content, (Image, CameraInfo)):
            content.header = header
            (self._output.depths if isinstance(content, Image) else self._output.infos).publish(content)
        else:
            self._output.send(content, header)

    def _bag_items(self, bag: Bag, image: str, others: list[str]) -> Iterator[Item]:
        for record in bag.records([image, *others]):
            try:
                message = deserialize(record)
                if record.topic.name == image:
                    content = decode(message).bgr()
                else:
                    content = _depth(message) if record.topic.type == IMAGE else _info(message)
                yield Item(stamp_of(message) or record.received, message.header.frame_id, content)
            except InputError as error:
                self._ports.complain(f"skipping a message on {record.topic.name}: {error}")


def _same(recorded: str, name: str) -> bool:
    return recorded.removesuffix("/compressed").strip("/") == name.strip("/")


def _depth(message: Any) -> Image:
    fields = {name: getattr(message, name) for name in ("height", "width", "encoding", "is_bigendian", "step")}
    return Image(data=array.array("B", message.data.tobytes()), **fields)


def _info(message: Any) -> CameraInfo:
    fields = {
        name: getattr(message, name) for name in ("height", "width", "distortion_model", "binning_x", "binning_y")
    }
    region = RegionOfInterest(
        **{name: getattr(message.roi, name) for name in ("x_offset", "y_offset", "height", "width")}
    )
    return CameraInfo(roi=region, **fields, **{name: getattr(message, name).tolist() for name in "dkrp"})
