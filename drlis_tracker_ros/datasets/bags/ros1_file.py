"""Reading ROS 1 bags. They are scanned from the start, because a recorder that crashed leaves no index."""

from __future__ import annotations

import os
import struct
from collections import Counter
from collections.abc import Collection, Iterator
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from rosbags.rosbag1.reader import Header, Reader, ReaderError, RecordType, read_bytes, read_uint32

from ...core.errors import InputError
from .storage import MAX_RECORD, Record, Topic, TruncatedFileError, ros2_type, unpack

MAGIC = b"#ROSBAG V2.0\n"
PARSE_ERRORS = (ReaderError, KeyError, ValueError, OverflowError, struct.error)
"""The errors that parsing a damaged file can raise."""


class Ros1File:
    """The `Storage` for a ROS 1 bag of version 2.0."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._topics: dict[int, Topic] = {}
        self.complete = True
        self.counts: dict[Topic, int] = Counter()
        with path.open("rb") as file:
            if file.read(len(MAGIC)) != MAGIC:
                raise InputError(f"{path} is not a ROS 1 bag of version 2.0")
        try:
            with Reader(path) as reader:
                for connection in reader.connections:
                    self._topics[connection.id] = topic = Topic(connection.topic, connection.msgtype, ros1=True)
                    self.counts[topic] += connection.msgcount
        except (*PARSE_ERRORS, AssertionError, IndexError, OSError):
            self.complete = False
            try:
                for record in self.records(None):
                    self.counts[record.topic] += 1
            except TruncatedFileError:
                return

    def records(self, names: Collection[str] | None) -> Iterator[Record]:
        with self._path.open("rb") as file:
            file.seek(len(MAGIC))
            try:
                yield from self._scan(file, self._path.stat().st_size, names)
            except PARSE_ERRORS as error:
                raise TruncatedFileError from error

    def _scan(self, file: BinaryIO, end: int, names: Collection[str] | None) -> Iterator[Record]:
        """Yields the wanted messages of a file or an unpacked chunk, up to the offset `end`."""
        while file.tell() < end:
            header, length = Header.read(file), read_uint32(file)
            kind = header.get_uint8("op")
            if kind == RecordType.CHUNK:
                # An uncompressed chunk's records follow in the file. A chunk that was never closed has length 0.
                if (compression := header.get_string("compression")) != "none":
                    chunk = unpack(file.read(min(length or MAX_RECORD, end - file.tell())), compression)
                    yield from self._scan(BytesIO(chunk), len(chunk), names)
            elif length > end - file.tell():
                raise TruncatedFileError
            elif kind == RecordType.CONNECTION:
                details = Header.read(BytesIO(length.to_bytes(4, "little") + read_bytes(file, length)))
                topic = Topic(header.get_string("topic"), ros2_type(details.get_string("type")), ros1=True)
                self._topics.setdefault(header.get_uint32("conn"), topic)
            elif kind == RecordType.MSGDATA and self._wanted(topic := self._topics[header.get_uint32("conn")], names):
                yield Record(topic, header.get_time("time"), file.read(length))
            else:
                file.seek(length, os.SEEK_CUR)

    @staticmethod
    def _wanted(topic: Topic, names: Collection[str] | None) -> bool:
        return names is None or topic.name in names
