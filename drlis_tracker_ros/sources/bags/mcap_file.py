"""MCAP files. `mcap` parses the records; its own iteration sorts an unindexed file in memory and drops a cut chunk."""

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

from ...errors import InputError
from .storage import MAX_RECORD, CutShort, Record, Topic, ros2_type, unpack

MAGIC = b"\x89MCAP0\r\n"
PREFIX = struct.Struct("<BQ")
DAMAGE = (McapError, struct.error, UnicodeDecodeError, KeyError, OSError, OverflowError, MemoryError)


class McapFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._types: dict[int, str] = {0: ""}
        self._topics: dict[int, Topic] = {}
        self._summary = summary = self._read_summary()
        self.whole = True
        self.counts: dict[Topic, int] = Counter()
        if summary and summary.statistics and summary.statistics.channel_message_counts.keys() <= self._topics.keys():
            for channel, count in summary.statistics.channel_message_counts.items():
                self.counts[self._topics[channel]] += count
            return
        try:
            for record in self.records(None):
                self.counts[record.topic] += 1
        except CutShort:
            self.whole = False

    def _read_summary(self) -> Summary | None:
        with self._path.open("rb") as file:
            if file.read(len(MAGIC)) != MAGIC[: self._path.stat().st_size]:
                raise InputError(f"{self._path} is not an MCAP file")
            file.seek(0)
            with suppress(*DAMAGE, ValueError):
                summary = SeekingReader(file, record_size_limit=MAX_RECORD).get_summary()
                if summary and summary.channels:
                    self._types |= {key: schema.name for key, schema in summary.schemas.items()}
                    for channel in summary.channels.values():
                        self._note(channel)
                    return summary
        return None

    def _note(self, channel: Channel) -> None:
        encoding = channel.message_encoding
        kind = ros2_type(self._types[channel.schema_id]) if encoding in ("cdr", "ros1") else encoding
        self._topics[channel.id] = Topic(channel.topic, kind, ros1=encoding == "ros1")

    def records(self, names: Collection[str] | None) -> Iterator[Record]:
        with self._path.open("rb") as file:
            try:
                chunks = self._summary.chunk_indexes if self._summary else []
                for chunk in sorted(chunks, key=lambda chunk: chunk.chunk_start_offset):
                    inside = {self._topics[channel].name for channel in chunk.message_index_offsets}
                    if names is None or not inside or not inside.isdisjoint(names):
                        file.seek(min(chunk.chunk_start_offset, self._path.stat().st_size))
                        yield from self._read_record(file, names)
                if not chunks:
                    file.seek(len(MAGIC))
                    while file.peek(1)[:1] not in (bytes([Opcode.DATA_END]), bytes([Opcode.FOOTER])):
                        yield from self._read_record(file, names)
            except DAMAGE as error:
                raise CutShort from error

    def _read_record(self, file: BinaryIO, names: Collection[str] | None) -> Iterator[Record]:
        opcode, length = PREFIX.unpack(file.read(PREFIX.size))
        if not opcode or length > MAX_RECORD:
            raise CutShort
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
            self._note(Channel.read(stream))
        stream.read(length - stream.count)
        if stream.count < length:
            raise CutShort
