"""What the follower is doing and why, in a form that a program can act on."""

from __future__ import annotations

from enum import IntEnum
from typing import NamedTuple


class State(IntEnum):
    """msg/FollowStatus.msg explains the states, and has the same numbers."""

    DISARMED = 0
    WAITING = 1
    TURNING = 2
    FOLLOWING = 3


class Reason(IntEnum):
    """Why the robot does not drive, as numbered and explained in msg/FollowStatus.msg and the action's result."""

    NONE = 0
    AT_DISTANCE = 1
    NO_TARGET = 2
    TARGET_LOST = 3
    TARGET_UNSURE = 4
    BAD_IMAGES = 5
    NO_BEARING = 6
    NO_RANGE = 7
    OBSTACLE = 8
    OBSTACLES_UNKNOWN = 9
    NO_BASE = 10

    NOT_ARMED = 20
    STOPPED = 21
    CANCELED = 22
    TARGET_CHANGED = 23
    LOST_TIMEOUT = 24
    NO_HEARTBEAT = 25
    NODE_ENDING = 26
    REPLACED = 27
    INVALID_GOAL = 28


class Status(NamedTuple):
    """The follower's state, with its reason as a constant and in words."""

    state: State
    reason: Reason
    cause: str = ""

    def __str__(self) -> str:
        label = "turning only" if self.state is State.TURNING else self.state.name.lower()
        return f"{label}: {self.cause}" if self.cause else label
