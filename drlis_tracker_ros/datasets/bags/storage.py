"""The types and helpers that the MCAP, sqlite3 and ROS 1 readers share."""

from __future__ import annotations

import bz2
from collections.abc import Collection, Iterator
from typing import NamedTuple, Protocol

import lz4.frame
import zstandard

from ...core.errors import InputError

MAX_RECORD = 2**30
"""The longest record in bytes. A longer one is treated as damage, and is not read into memory."""


class Topic(NamedTuple):
    """A topic of a bag."""

    name: str
    type: str
    """The message type as ROS 2 spells it, such as `sensor_msgs/msg/Image`."""
    ros1: bool
    """Whether its messages have the ROS 1 serialisation, and not CDR."""


class Record(NamedTuple):
    """One message of a bag, still serialised."""

    topic: Topic
    received: int
    """When the recorder received it, in nanoseconds on the recorder's clock."""
    data: bytes


class TruncatedFileError(Exception):
    """A storage file ends early or is damaged at this point. The records that were read before are valid."""


class Storage(Protocol):
    """One storage file of a bag."""

    counts: dict[Topic, int]
    """The number of messages on each topic."""
    complete: bool
    """This is false if the file is known to be truncated."""

    def records(self, names: Collection[str]) -> Iterator[Record]:
        """Yields the messages on these topics in recording order. It may end by raising `TruncatedFileError`."""


def ros2_type(name: str) -> str:
    """Converts a type name such as `sensor_msgs/Image` to its ROS 2 spelling."""
    package, _, rest = name.partition("/")
    return name if "/" in rest else f"{package}/msg/{rest}"


def unpack(data: bytes, compression: str) -> bytes:
    """Decompresses as much of a chunk as is present. The libraries' one-shot functions fail on a truncated chunk."""
    try:
        if compression == "zstd":
            return zstandard.ZstdDecompressor().decompressobj().decompress(data)
        if compression == "lz4":
            return bytes(lz4.frame.LZ4FrameDecompressor().decompress(data))
        if compression == "bz2":
            return bz2.BZ2Decompressor().decompress(data)
    except (zstandard.ZstdError, RuntimeError, OSError) as error:
        raise TruncatedFileError from error
    if compression:
        raise InputError(f"the bag's chunks are compressed with {compression!r}, which is not supported")
    return data
