"""What the three storage formats have in common."""

from __future__ import annotations

import bz2
from collections.abc import Collection, Iterator
from typing import NamedTuple, Protocol

import lz4.frame
import zstandard

from ...errors import InputError

MAX_RECORD = 2**30
"""Bytes. A longer record is taken for damage, and not read into memory."""


class Topic(NamedTuple):
    name: str
    type: str
    """As ROS 2 spells it: `sensor_msgs/msg/Image`."""
    ros1: bool


class Record(NamedTuple):
    topic: Topic
    received: int
    """Nanoseconds, on the recorder's clock."""
    data: bytes


class CutShort(Exception):
    """The file ends, or stops making sense, here. All that came before was good."""


class Storage(Protocol):
    counts: dict[Topic, int]
    whole: bool
    """False if the file is known to lack its end."""

    def records(self, names: Collection[str]) -> Iterator[Record]:
        """In the order of recording, one in memory at a time. May end with `CutShort`."""


def ros2_type(name: str) -> str:
    package, _, rest = name.partition("/")
    return name if "/" in rest else f"{package}/msg/{rest}"


def unpack(data: bytes, compression: str) -> bytes:
    """As much of a chunk as is there: the libraries' one-shot calls give nothing of one that was cut."""
    try:
        if compression == "zstd":
            return zstandard.ZstdDecompressor().decompressobj().decompress(data)
        if compression == "lz4":
            return bytes(lz4.frame.LZ4FrameDecompressor().decompress(data))
        if compression == "bz2":
            return bz2.BZ2Decompressor().decompress(data)
    except (zstandard.ZstdError, RuntimeError, OSError) as error:
        raise CutShort from error
    if compression:
        raise InputError(f"the bag's chunks are compressed with {compression!r}, which is not supported")
    return data
