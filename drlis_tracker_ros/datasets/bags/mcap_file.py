"""Reading MCAP files.

The `mcap` library parses the records, but its iterator is not used: that sorts an unindexed file in memory, and drops
all of a truncated chunk.
"""

from __future__ import annotations

import struct
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.reader import SeekingReader
from mcap.records import Channel, Chunk, Message, Schema
from mcap.summary import Summary

from ...core.errors import InputError
from .storage import MAX_RECORD, Record, Topic, TruncatedFileError, ros2_type, unpack

MAGIC = b"\x89MCAP0\r\n"
PREFIX = struct.Struct("<BQ")
"""Every record starts with its opcode and its length."""
PARSE_ERRORS = (McapError, struct.error, UnicodeDecodeError, KeyError, OSError, OverflowError, MemoryError)
"""The errors that parsing a damaged file can raise."""


class McapFile:
    """The `Storage` for an MCAP file. It uses the file's index if there is one, and otherwise scans the file."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._types: dict[int, str] = {0: ""}
        self._topics: dict[int, Topic] = {}
        self._summary = summary = self._read_summary()
        self.complete = True
        self.counts: dict[Topic, int] = Counter()
        if summary and summary.statistics and summary.statistics.channel_message_counts.keys() <= self._topics.keys():
            for channel, count in summary.statistics.channel_message_counts.items():
                self.counts[self._topics[channel]] += count
            return
        try:
            for record in self.records(None):
                self.counts[record.topic] += 1
        except TruncatedFileError:
            self.complete = False

    def _read_summary(self) -> Summary | None:
        """Returns the index at the end of the file, or `None` if it is missing or damaged."""
        with self._path.open("rb") as file:
            if file.read(len(MAGIC)) != MAGIC[: self._path.stat().st_size]:
                raise InputError(f"{self._path} is not an MCAP file")
            file.seek(0)
            with suppress(*PARSE_ERRORS, ValueError):
                summary = SeekingReader(file, record_size_limit=MAX_RECORD).get_summary()
                if summary and summary.channels:
                    self._types |= {key: schema.name for key, schema in summary.schemas.items()}
                    for channel in summary.channels.values():
                        self._add_channel(channel)
                    return summary
        return None

    def _add_channel(self, channel: Channel) -> None:
        encoding = channel.message_encoding
        kind = ros2_type(self._types[channel.schema_id]) if encoding in ("cdr", "ros1") else encoding
        self._topics[channel.id] = Topic(channel.topic, kind, ros1=encoding == "ros1")

    def records(self, names: Collection[str] | None) -> Iterator[Record]:
        with self._path.open("rb") as file:
            try:
                chunks = self._summary.chunk_indexes if self._summary else []
                for chunk in sorted(chunks, key=lambda chunk: chunk.chunk_start_offset):
                    chunk_topics = {self._topics[channel].name for channel in chunk.message_index_offsets}
                    if names is None or not chunk_topics or not chunk_topics.isdisjoint(names):
                        file.seek(min(chunk.chunk_start_offset, self._path.stat().st_size))
                        yield from self._read_record(file, names)
                if not chunks:
                    file.seek(len(MAGIC))
                    while file.peek(1)[:1] not in (bytes([Opcode.DATA_END]), bytes([Opcode.FOOTER])):
                        yield from self._read_record(file, names)
            except PARSE_ERRORS as error:
                raise TruncatedFileError from error

    def _read_record(self, file: BinaryIO, names: Collection[str] | None) -> Iterator[Record]:
        """Reads one record, and yields the wanted messages in it. `names` is `None` for all topics."""
        opcode, length = PREFIX.unpack(file.read(PREFIX.size))
        if not opcode or length > MAX_RECORD:
            raise TruncatedFileError
        stream = ReadDataStream(file)
        if opcode == Opcode.CHUNK:
            chunk = Chunk.read(stream)
            inner = BytesIO(unpack(chunk.data, chunk.compression))
            while inner.tell() < chunk.uncompressed_size:
                yield from self._read_record(inner, names)
        elif opcode == Opcode.MESSAGE:
            message = Message.read(stream, length)
            topic = self._topics[message.channel_id]
            if stream.count == length and (names is None or topic.name in names):
                yield Record(topic, message.log_time, message.data)
        elif opcode == Opcode.SCHEMA:
            schema = Schema.read(stream)
            self._types[schema.id] = schema.name
        elif opcode == Opcode.CHANNEL:
            self._add_channel(Channel.read(stream))
        stream.read(length - stream.count)
        if stream.count < length:
            raise TruncatedFileError
