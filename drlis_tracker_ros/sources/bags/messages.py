"""The message types that are read from bags. Old bags carry no definitions, so they stand here."""

from __future__ import annotations

import struct
from functools import cache
from typing import Any

import zstandard
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from ...errors import InputError
from .storage import Record

IMAGE = "sensor_msgs/msg/Image"
COMPRESSED_IMAGE = "sensor_msgs/msg/CompressedImage"
CAMERA_INFO = "sensor_msgs/msg/CameraInfo"
REGION = "sensor_msgs/msg/RegionOfInterest"
BOX = "drlis_tracker_ros/msg/Box"
STATUS = "drlis_tracker_ros/msg/TrackingStatus"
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
    STATUS: "Header header, uint8 state, uint8[] actions, uint8 action, float32 confidence, string tracker",
}
IDLE, TRACKING, LOST = range(3)


@cache
def typestore(ros1: bool = False) -> Typestore:
    """Only these few types: a whole distribution's take longer to load than a short clip takes to track."""
    store, types = get_typestore(Stores.EMPTY), {}
    for name, fields in DEFINITIONS.items():
        text = f"uint32 seq, {fields}" if ros1 and name == HEADER else fields
        types.update(get_types_from_msg(text.replace(", ", "\n"), name))
    store.register(types)
    return store


def deserialize(record: Record) -> Any:
    data, store = record.data, typestore(record.topic.ros1)
    try:
        if record.topic.ros1:
            return store.deserialize_ros1(data, record.topic.type)
        if data[:4] == zstandard.FRAME_HEADER:  # rosbag2's compression by message; CDR itself begins with a zero
            data = zstandard.ZstdDecompressor().decompressobj().decompress(data)
        return store.deserialize_cdr(data, record.topic.type)
    except (SerdeError, zstandard.ZstdError, struct.error, ValueError, IndexError, AssertionError):
        raise InputError(f"a message on {record.topic.name} is not a valid {record.topic.type}") from None
