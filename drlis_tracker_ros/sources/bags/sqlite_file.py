"""rosbag2's sqlite3 files. Their two tables are read directly, as `rosbags` refuses a file that was cut."""

from __future__ import annotations

import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import closing
from pathlib import Path

from ...errors import InputError
from .storage import CutShort, Record, Topic, ros2_type


class SqliteFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.whole = True
        self.counts: dict[Topic, int] = Counter()
        try:
            with closing(self._connect()) as database:
                rows = database.execute("SELECT id, name, type FROM topics")
                self._topics = {key: Topic(str(name), ros2_type(str(kind)), ros1=False) for key, name, kind in rows}
                try:
                    for (key,) in database.execute("SELECT topic_id FROM messages ORDER BY id"):
                        self.counts[self._topics[key]] += 1
                except (sqlite3.DatabaseError, KeyError):
                    self.whole = False
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            raise InputError(f"{path} is not a readable rosbag2 database: {error}") from None

    def _connect(self) -> sqlite3.Connection:
        # After a crash the last messages are in the write-ahead log. Without one, nothing is written beside the bag.
        mode = "mode=ro" if Path(f"{self._path}-wal").exists() else "immutable=1"
        database = sqlite3.connect(f"{self._path.absolute().as_uri()}?{mode}", uri=True)
        database.execute("PRAGMA writable_schema = ON")  # which also lets a file be shorter than its header says
        return database

    def records(self, names: Collection[str]) -> Iterator[Record]:
        keys = [key for key, topic in self._topics.items() if topic.name in names]
        query = f"SELECT topic_id, timestamp, data FROM messages WHERE topic_id IN ({','.join('?' * len(keys))})"
        with closing(self._connect()) as database:
            try:
                for key, received, data in database.execute(f"{query} ORDER BY id", keys):
                    if not (isinstance(received, int) and isinstance(data, bytes)):
                        raise CutShort
                    yield Record(self._topics[key], received, data)
            except sqlite3.DatabaseError as error:
                raise CutShort from error
