"""Which of rclpy's executors runs the nodes, and what differs between the two.

`EventsExecutor` is used where rclpy has it, because its cost for each message does not grow with the number of topics
and services. Humble lacks it, and gets `SingleThreadedExecutor`. So does any process that is started with
`DRLIS_EXECUTOR=single_threaded`, for a middleware that does not deliver events.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import wraps
from typing import Any

from rclpy.executors import Executor, SingleThreadedExecutor
from rclpy.node import Node

try:
    from rclpy.experimental import EventsExecutor
except ImportError:
    EventsExecutor = None


def create_executor() -> Executor:
    if EventsExecutor is None or os.environ.get("DRLIS_EXECUTOR") == "single_threaded":
        return SingleThreadedExecutor()
    return EventsExecutor()


def call_after_pending(node: Node, callback: Callable[[], None]) -> None:
    """Runs slow work so that it cannot starve the node's timers and services. The callback must not raise.

    `EventsExecutor` queues one event for each message that arrives. If each event ran the tracker, a camera that is
    faster than the tracker would make that queue grow without end, and timers would wait behind it. So the work goes
    to the back of the queue. `SingleThreadedExecutor` serves everything in turn, and can do the work at once.
    """
    executor = node.executor
    if isinstance(executor, SingleThreadedExecutor):
        callback()
    else:
        executor.create_task(callback)


def with_message_info(callback: Callable[[Any, dict[str, Any]], None]) -> Callable[..., None]:
    """Adapts a subscription callback that takes a message and its info to every executor.

    `SingleThreadedExecutor` passes two arguments, and `EventsExecutor` passes them as one tuple. Humble passes only
    the message, and the info is then empty.
    """

    @wraps(callback)  # rclpy reads the signature to see that the info is wanted.
    def adapter(first: Any, info: dict[str, Any] | None = None) -> None:
        if isinstance(first, tuple):
            callback(*first)
        else:
            callback(first, info or {})

    return adapter


def sent_time(info: dict[str, Any]) -> float | None:
    """The publisher's system time when it sent a message, in seconds, if the message's info has it."""
    return (info.get("source_timestamp") or 0) / 1e9 or None
