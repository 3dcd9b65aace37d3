"""Reads the commands that the page sends over its WebSocket."""

from __future__ import annotations

import json
import math
from typing import Any, NamedTuple

from ..core.errors import InputError
from ..core.geometry import Box

KINDS = ("shown", "beat", "follow", "release", "stop", "person", "point", "box", "save", "recall", "forget")


class Command(NamedTuple):
    """One command. Each kind uses only some of the fields."""

    kind: str
    time: float = 0.0
    """The server's time in the newest state that the page has received. It shows how late the link is."""
    distance: float = 0.0
    speed: float = 0.0
    person: int = 0
    box: Box = Box(0, 0, 0, 0)
    stamp: int = 0
    """The stamp of the picture that `box` refers to, in nanoseconds."""
    name: str = ""


def parse_command(text: str) -> Command:
    """Reads a JSON object with these fields, or raises `InputError`."""
    try:
        given = Command(**json.loads(text))
        command = Command(
            KINDS[KINDS.index(given.kind)],
            _number(given.time),
            _number(given.distance),
            _number(given.speed),
            _whole(given.person, 2**32),
            Box(*map(_number, given.box)),
            _whole(given.stamp, 2**31 * 10**9),
            given.name.encode().decode(),
        )
    except (AttributeError, OverflowError, RecursionError, TypeError, ValueError) as error:
        raise InputError(f"the command was not understood: {error}") from None
    if "\0" in command.name:  # A ROS message would end the name there.
        raise InputError("a name cannot hold a control character")
    return command


def _number(value: Any) -> float:
    if not (math.isfinite(value) and abs(value) < 1e30):
        raise ValueError(f"{value} is out of range")
    return float(value)


def _whole(value: Any, limit: int) -> int:
    if not 0 <= int(value) < limit:
        raise ValueError(f"{value} is out of range")
    return int(value)
