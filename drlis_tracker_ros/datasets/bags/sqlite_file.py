"""Reading rosbag2's sqlite3 files.

Their two tables are queried directly, because `rosbags` refuses a truncated file.
"""

from __future__ import annotations

import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import closing
from pathlib import Path

from ...core.errors import InputError
from .storage import Record, Topic, TruncatedFileError, ros2_type


class SqliteFile:
    """The `Storage` for a rosbag2 sqlite3 file."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.complete = True
        self.counts: dict[Topic, int] = Counter()
        try:
            with closing(self._connect()) as database:
                rows = database.execute("SELECT id, name, type FROM topics")
                self._topics = {key: Topic(str(name), ros2_type(str(kind)), ros1=False) for key, name, kind in rows}
                try:
                    for (key,) in database.execute("SELECT topic_id FROM messages ORDER BY id"):
                        self.counts[self._topics[key]] += 1
                except (sqlite3.DatabaseError, KeyError):
                    self.complete = False
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            raise InputError(f"{path} is not a readable rosbag2 database: {error}") from None

    def _connect(self) -> sqlite3.Connection:
        # After a crash the last messages are in the write-ahead log. Without one, nothing is written beside the bag.
        mode = "mode=ro" if Path(f"{self._path}-wal").exists() else "immutable=1"
        database = sqlite3.connect(f"{self._path.absolute().as_uri()}?{mode}", uri=True)
        database.execute("PRAGMA writable_schema = ON")  # This lets sqlite read a file that is shorter than it claims.
        return database

    def records(self, names: Collection[str]) -> Iterator[Record]:
        keys = [key for key, topic in self._topics.items() if topic.name in names]
        query = f"SELECT topic_id, timestamp, data FROM messages WHERE topic_id IN ({','.join('?' * len(keys))})"
        with closing(self._connect()) as database:
            try:
                for key, received, data in database.execute(f"{query} ORDER BY id", keys):
                    if not (isinstance(received, int) and isinstance(data, bytes)):
                        raise TruncatedFileError
                    yield Record(self._topics[key], received, data)
            except sqlite3.DatabaseError as error:
                raise TruncatedFileError from error
