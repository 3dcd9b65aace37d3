"""What the parts of a node share: topics that close together, and warnings that do not flood the log."""

from __future__ import annotations

import re
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import wraps
from typing import Any, ParamSpec

from rclpy.node import Node
from rclpy.qos import QoSProfile

from ...core.errors import InputError
from .transport import RELIABLE_QUEUE

P = ParamSpec("P")

REPEAT_SECONDS = 5.0
"""The default time before the same warning is logged again."""
ACTIVE_SECONDS = 2.5
"""A warning counts as active for this long after its cause was last seen."""


class NodeResources(ExitStack):
    """A node's publishers, subscriptions and other things to release. After `close` it can be filled again."""

    def __init__(self, node: Node) -> None:
        super().__init__()
        self.node = node
        self._logged_at: dict[str, float] = {}
        self._warnings: dict[str, tuple[float, str]] = {}
        self._callback_error: BaseException | None = None

    def publisher(self, kind: type, topic: str, qos: QoSProfile = RELIABLE_QUEUE) -> Any:
        publisher = self.node.create_publisher(kind, topic, qos)
        self.callback(self.node.destroy_publisher, publisher)
        return publisher

    def subscribe(
        self, kind: type, topic: str, receive: Callable[[Any], None], qos: QoSProfile = RELIABLE_QUEUE
    ) -> None:
        subscription = self.node.create_subscription(kind, topic, self.while_open(lambda one: receive(one)), qos)
        self.callback(self.node.destroy_subscription, subscription)

    def serve(self, kind: type, name: str, answer: Callable[[Any], str]) -> None:
        """Offers a service whose reply has `success` and `message`. `answer` gives the text or raises `InputError`."""

        def reply(request: Any, response: Any) -> Any:
            try:
                response.message, response.success = answer(request), True
            except (InputError, OSError) as error:
                response.message = str(error)
            return response

        self.node.create_service(kind, name, reply)

    def while_open(self, callback: Callable[P, object]) -> Callable[P, None]:
        """Wraps a callback like `catching_errors`, and makes it do nothing after `close`.

        An executor may still deliver what it had queued for a subscription that has been destroyed.
        """
        is_open = [True]
        self.callback(is_open.clear)
        return self.catching_errors(callback, is_open.__len__)

    def catching_errors(
        self, callback: Callable[P, object], enabled: Callable[[], object] = lambda: True
    ) -> Callable[P, None]:
        """Wraps a callback so that what it raises is kept for `raise_callback_error`.

        `EventsExecutor` logs a traceback even for Ctrl-C or an `InputError`, and crashes the process if a task raises.
        """

        @wraps(callback)
        def guarded(*arguments: P.args, **keywords: P.kwargs) -> None:
            try:
                if enabled():
                    callback(*arguments, **keywords)
            except BaseException as error:
                self._callback_error = self._callback_error or error

        return guarded

    def raise_callback_error(self) -> None:
        if error := self._callback_error:
            self._callback_error = None
            raise error

    def warn_throttled(self, text: str, every: float = REPEAT_SECONDS) -> None:
        """Logs a warning at most once in `every` seconds. Texts that differ only in numbers or quotes count as one."""
        kind, now = re.sub(r"-?\d[\d.e+-]*|'.*'", "", text), time.monotonic()
        self._warnings[kind] = now, text
        if now - self._logged_at.get(kind, -every) >= every:
            self._logged_at[kind] = now
            self.node.get_logger().warning(text)

    def active_warnings(self) -> list[str]:
        """The warnings whose cause was seen in the last few seconds, whether or not they were logged then."""
        return [text for seen, text in list(self._warnings.values()) if time.monotonic() - seen < ACTIVE_SECONDS]
