"""Players that publish a recording or a capture device on a camera's topics."""

from __future__ import annotations

import array
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, RegionOfInterest
from std_msgs.msg import Header

from ...core.decoding import COMPRESSED_DEPTH, decode, stamp_of
from ...core.errors import InputError
from ...core.frame import Pixels
from ...datasets.bags.bag import Bag
from ...datasets.bags.messages import CAMERA_INFO, COMPRESSED_IMAGE, IMAGE, deserialize
from ...datasets.bags.topics import BagFootage
from ...datasets.footage import open_footage
from ...datasets.paths import bag_files
from ...localization.depth import read_depth
from ..common.messages import header_at, image_message
from ..common.resources import NodeResources
from .camera_output import CameraOutput

HOLD_SECONDS = 0.1
"""How often the first image is repeated while the tracker has no target, and the pause before starting over."""
LONGEST_GAP_NS = 10**9
"""Nanoseconds. A longer pause in a recording is cut to this."""


class CaptureDevicePlayer:
    """Publishes a camera through OpenCV, and opens it again when it fails."""

    period = 0.001
    """Seconds between ticks. It is short because each read blocks until the camera has an image."""

    def __init__(self, resources: NodeResources, output: CameraOutput, name: str) -> None:
        self._resources, self._output = resources, output
        self._name = int(name) if name.isdecimal() else str(Path(name).expanduser())
        self._capture = cv2.VideoCapture(self._name)
        resources.callback(self._capture.release)
        if not self._capture.isOpened():
            raise InputError(f"cannot open camera {name}: is it plugged in and free, and are you in the group video?")

    def tick(self) -> None:
        found, image = self._capture.read()
        if found:
            self._output.send(image, self._output.header())
        else:
            self._resources.warn_throttled(f"camera {self._name} gives no image; opening it again")
            time.sleep(0.2)
            self._capture.open(self._name)


class RecordedMessage(NamedTuple):
    """One message of a recording, with its stamp in nanoseconds and its TF frame."""

    stamp: int
    frame: str
    content: Pixels | Image | CompressedImage | CameraInfo
    """The image to track, a depth image, or a calibration."""


class RecordingPlayer:
    """Plays a video, a folder of images or a bag in a loop, at the recorded pace.

    It repeats the first image until the tracker has a target, so that there is time to pick one.
    """

    period = 0.004

    def __init__(self, resources: NodeResources, output: CameraOutput, path: Path) -> None:
        self._resources, self._output = resources, output
        depth, info = (resources.node.resolve_topic_name(name) for name in ("depth", "camera_info"))
        if path.exists() and bag_files(path):
            bag = Bag(path)
            named = [topic for topic in bag.topics(IMAGE, COMPRESSED_IMAGE) if _is_same_topic(topic, output.topic)]
            image = BagFootage(bag, named[0] if named else None, "image:=").topic
            beside = image.removesuffix("/compressed").rpartition("/")[0] + "/camera_info"
            infos = [
                topic for name in (info, beside) for topic in bag.topics(CAMERA_INFO) if _is_same_topic(topic, name)
            ]
            depths = [
                topic
                for name in (depth, depth + COMPRESSED_DEPTH)
                for topic in bag.topics(IMAGE, COMPRESSED_IMAGE)
                if topic.strip("/") == name.strip("/")
            ]
            others = depths[:1] + infos[:1]
            self._read = lambda: self._bag_messages(bag, image, others)
        else:
            footage = open_footage(path)
            self._read = lambda: (RecordedMessage(entry.stamp, "camera", entry.frame.bgr()) for entry in footage)
        self._path, self._steps, self._due = path, self._play(), 0.0

    def tick(self) -> None:
        if (now := time.monotonic()) >= self._due:
            self._due = max(self._due, now - HOLD_SECONDS) + next(self._steps)

    def _play(self) -> Iterator[float]:
        """Publishes the messages with stamps moved to the present, and yields the seconds to wait between them."""
        while True:
            last = offset = None
            for item in self._read():
                if isinstance(item.content, np.ndarray):
                    if last is not None:
                        yield min(max(item.stamp - last, 0), LONGEST_GAP_NS) / 1e9
                    while last is None and not self._output.tracker_state:
                        self._output.send(item.content, self._output.header(item.frame))
                        yield HOLD_SECONDS
                    last, now = item.stamp, self._resources.node.get_clock().now().nanoseconds
                    offset = (
                        offset if offset and abs(item.stamp + offset - now) < LONGEST_GAP_NS / 10 else now - item.stamp
                    )
                if offset is not None:
                    self._publish(item.content, header_at(max(item.stamp + offset, 0), item.frame))
            if last is None:
                raise InputError(f"{self._path} has no readable image")
            yield HOLD_SECONDS

    def _publish(self, content: Pixels | Image | CompressedImage | CameraInfo, header: Header) -> None:
        if isinstance(content, np.ndarray):
            self._output.send(content, header)
        else:
            content.header = header
            (self._output.infos if isinstance(content, CameraInfo) else self._output.depths).publish(content)

    def _bag_messages(self, bag: Bag, image: str, others: list[str]) -> Iterator[RecordedMessage]:
        for record in bag.records([image, *others]):
            try:
                message = deserialize(record)
                if record.topic.name == image:
                    content = decode(message).bgr()
                elif record.topic.type == CAMERA_INFO:
                    content = _info_message(message)
                else:
                    content = _depth_message(message, self._output.depths.msg_type)
                yield RecordedMessage(stamp_of(message) or record.received, message.header.frame_id, content)
            except InputError as error:
                self._resources.warn_throttled(f"skipping a message on {record.topic.name}: {error}")


def _is_same_topic(recorded: str, name: str) -> bool:
    """Whether a recorded topic is the named one, in raw or compressed form."""
    return recorded.removesuffix("/compressed").strip("/") == name.strip("/")


def _depth_message(message: Any, kind: type) -> Image | CompressedImage:
    """Copies a depth image that was read from a bag into an rclpy message of this kind."""
    if kind is CompressedImage:
        return CompressedImage(format=message.format, data=array.array("B", message.data.tobytes()))
    if hasattr(message, "format"):
        samples, metres = read_depth(message)
        return image_message((samples * (1e3 * metres)).clip(0, 65535).round().astype(np.uint16), Header())
    fields = {name: getattr(message, name) for name in ("height", "width", "encoding", "is_bigendian", "step")}
    return Image(data=array.array("B", message.data.tobytes()), **fields)


def _info_message(message: Any) -> CameraInfo:
    """Copies a calibration that was read from a bag into an rclpy message."""
    fields = {
        name: getattr(message, name) for name in ("height", "width", "distortion_model", "binning_x", "binning_y")
    }
    region = RegionOfInterest(
        **{name: getattr(message.roi, name) for name in ("x_offset", "y_offset", "height", "width")}
    )
    return CameraInfo(roi=region, **fields, **{name: getattr(message, name).tolist() for name in "dkrp"})
