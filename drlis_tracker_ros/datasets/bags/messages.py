"""The message types that are read from bags. They are defined here because old bags carry no definitions."""

from __future__ import annotations

import struct
from contextlib import suppress
from functools import cache
from typing import Any

import zstandard
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from ...core.errors import InputError
from .storage import Record

IMAGE = "sensor_msgs/msg/Image"
COMPRESSED_IMAGE = "sensor_msgs/msg/CompressedImage"
CAMERA_INFO = "sensor_msgs/msg/CameraInfo"
REGION = "sensor_msgs/msg/RegionOfInterest"
BOX = "drlis_tracker_ros/msg/Box"
STATUS = "drlis_tracker_ros/msg/TrackingStatus"
FIRST_STATUS = "drlis_tracker_ros/msg/FirstTrackingStatus"
"""The layout that `TrackingStatus` has in bags from release 0.1.0."""
HEADER = "std_msgs/msg/Header"
TIME = "builtin_interfaces/msg/Time"

DEFINITIONS = {
    TIME: "int32 sec, uint32 nanosec",
    HEADER: "builtin_interfaces/Time stamp, string frame_id",
    IMAGE: "Header header, uint32 height, uint32 width, string encoding, uint8 is_bigendian, uint32 step, uint8[] data",
    COMPRESSED_IMAGE: "Header header, string format, uint8[] data",
    REGION: "uint32 x_offset, uint32 y_offset, uint32 height, uint32 width, bool do_rectify",
    CAMERA_INFO: "Header header, uint32 height, uint32 width, string distortion_model, float64[] d, float64[9] k, "
    "float64[9] r, float64[12] p, uint32 binning_x, uint32 binning_y, RegionOfInterest roi",
    BOX: "Header header, float32 x, float32 y, float32 width, float32 height",
    FIRST_STATUS: "Header header, uint8 state, uint8[] actions, uint8 action, float32 confidence, string tracker",
}
DEFINITIONS[STATUS] = f"{DEFINITIONS[FIRST_STATUS]}, float32 identity_confidence"
DECODING_ERRORS = (SerdeError, zstandard.ZstdError, struct.error, ValueError, IndexError, AssertionError)
IDLE, TRACKING, LOST = range(3)
"""The values of `TrackingStatus.state`."""


@cache
def typestore(ros1: bool = False) -> Typestore:
    """Returns a type store with only these types. Loading all of a distro's takes longer than tracking a short clip."""
    store, types = get_typestore(Stores.EMPTY), {}
    for name, fields in DEFINITIONS.items():
        text = f"uint32 seq, {fields}" if ros1 and name == HEADER else fields
        types.update(get_types_from_msg(text.replace(", ", "\n"), name))
    store.register(types)
    return store


def deserialize(record: Record) -> Any:
    """Returns the message in a record, or raises an `InputError` if it is damaged."""
    data, store = record.data, typestore(record.topic.ros1)
    try:
        if record.topic.ros1:
            return store.deserialize_ros1(data, record.topic.type)
        if data[:4] == zstandard.FRAME_HEADER:  # rosbag2 can compress each message. Plain CDR begins with a zero.
            data = zstandard.ZstdDecompressor().decompressobj().decompress(data)
        if record.topic.type == STATUS:
            with suppress(*DECODING_ERRORS):
                return store.deserialize_cdr(data, STATUS)
            return store.deserialize_cdr(data, FIRST_STATUS)
        return store.deserialize_cdr(data, record.topic.type)
    except DECODING_ERRORS:
        raise InputError(f"a message on {record.topic.name} is not a valid {record.topic.type}") from None
