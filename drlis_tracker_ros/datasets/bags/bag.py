"""A bag: one storage file, or the folder of a recording that may be split and compressed."""

from __future__ import annotations

import logging
import re
import shutil
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import zstandard

from ...core.errors import InputError
from ..paths import bag_files
from .storage import Record, Storage, Topic, TruncatedFileError

log = logging.getLogger(__name__)


class Bag:
    """Reads the messages of a ROS 1 or ROS 2 bag, including one that is truncated.

    Topics and counts come from the storage files, so `metadata.yaml` may be of any version, or missing.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.complete = True
        self._scratch: TemporaryDirectory[str] | None = None
        files = bag_files(path)
        self._storages = [self._open(file) for file in files]
        self.counts: Counter[Topic] = Counter()
        for storage in self._storages:
            self.counts.update(storage.counts)
        metadata = path / "metadata.yaml"
        if metadata.is_file():
            listed = re.findall(r"([^\s/'\"]+\.(?:db3|mcap))", metadata.read_text("utf-8", "replace"))
            if missing := set(listed) - {file.name.removesuffix(".zstd") for file in files}:
                self._mark_incomplete(f"lacks {', '.join(sorted(missing))}")
        if not all(storage.complete for storage in self._storages):
            self._mark_incomplete("was cut short")
        elif path.is_dir() and ".db3" in files[0].suffixes and not metadata.is_file():
            # A sqlite3 file has no end marker, so only the metadata shows that the recorder stopped cleanly.
            self._mark_incomplete("has no metadata.yaml, so its recording may have been cut short")

    def _open(self, file: Path) -> Storage:
        """Opens one storage file. A compressed one is first unpacked into a temporary folder."""
        if file.suffix == ".zstd":
            self._scratch = self._scratch or TemporaryDirectory(prefix="drlis-")
            packed, file = file, Path(self._scratch.name, file.stem)
            with zstandard.open(packed) as source, file.open("wb") as target:
                try:
                    shutil.copyfileobj(source, target)
                except zstandard.ZstdError as error:
                    if not target.tell():
                        raise InputError(f"{packed} cannot be decompressed: {error}") from None
        if file.suffix.lower() == ".db3":
            from .sqlite_file import SqliteFile

            return SqliteFile(file)
        if file.suffix.lower() == ".mcap":
            from .mcap_file import McapFile

            return McapFile(file)
        from .ros1_file import Ros1File

        return Ros1File(file)

    def _mark_incomplete(self, problem: str) -> None:
        """Marks the bag as incomplete. Only the first problem is logged."""
        if self.complete:
            log.warning("%s %s; reading the messages that it has", self.path, problem)
        self.complete = False

    def topics(self, *types: str) -> list[str]:
        """Returns the names of the topics that have messages of one of these types."""
        return sorted({topic.name for topic, count in self.counts.items() if count and topic.type in types})

    def find(self, name: str, *types: str) -> str:
        """Returns the topic that the user named, with or without its leading slash, or raises an `InputError`."""
        found = self.topics(*types)
        for topic in found:
            if topic.strip("/") == name.strip("/"):
                return topic
        kinds = " or ".join(kind.rpartition("/")[2] for kind in types)
        raise InputError(f"{self.path} has no {kinds} messages on {name}; it has them on: {', '.join(found) or 'none'}")

    def records(self, names: Collection[str]) -> Iterator[Record]:
        """Yields the messages on these topics in recording order. Damage ends a storage file with a warning."""
        for storage in self._storages:
            try:
                yield from storage.records(names)
            except TruncatedFileError:
                self._mark_incomplete("was cut short or is damaged")
