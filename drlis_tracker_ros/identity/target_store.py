"""The folder of targets that have been saved by name."""

from __future__ import annotations

import os
import unicodedata
from pathlib import Path
from urllib.parse import quote, unquote

from ..core.errors import InputError
from ..core.tracker import Tracker

SUFFIX = ".npz"
MAX_NAME_BYTES = 80
"""Each byte may take three characters in the file's name, which has room for 255."""


def ros_home() -> Path:
    return Path(os.environ.get("ROS_HOME") or "~/.ros").expanduser()


def checked_name(name: str) -> str:
    """Returns a name without spaces at its ends, or raises `InputError`. Any other printable text is allowed."""
    name = unicodedata.normalize("NFC", name).strip()
    if not name:
        raise InputError("the target needs a name")
    if any(unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp") for character in name):
        raise InputError("a name cannot hold a line break or another control character")
    if len(name.encode()) > MAX_NAME_BYTES:
        raise InputError(f"the name is too long; the limit is {MAX_NAME_BYTES} bytes of UTF-8")
    return name


class TargetStore:
    """Keeps one file for each name. The name is percent-encoded in the file's, so it can never lead elsewhere."""

    def __init__(self) -> None:
        self.folder = ros_home() / "drlis" / "targets"

    def names(self) -> list[str]:
        return sorted(self._files(), key=str.casefold)

    def save(self, tracker: Tracker, name: str) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tracker.save_target(self._path(name))

    def delete(self, name: str) -> None:
        self.file_of(name).unlink()

    def file_of(self, name: str) -> Path:
        """Returns the file of a saved target, or raises an `InputError` that lists those there are."""
        if not (path := self._path(name)).is_file():
            names = ", ".join(map(repr, self.names())) or "none"
            raise InputError(f"no target is saved as {name!r}; the saved ones are: {names}")
        return path

    def _path(self, name: str) -> Path:
        name = checked_name(name)
        return self._files().get(name) or self.folder / (quote(name, safe="").replace(".", "%2E") + SUFFIX)

    def _files(self) -> dict[str, Path]:
        """The files by name. One that a user has copied in need not be percent-encoded."""
        return {unquote(path.name.removesuffix(SUFFIX)): path for path in self.folder.glob(f"*{SUFFIX}")}
