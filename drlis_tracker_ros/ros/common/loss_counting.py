"""A subscription that counts the messages that are lost in transport."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile

try:
    from rclpy.event_handler import SubscriptionEventCallbacks, UnsupportedEventTypeError
except ImportError:  # Humble
    from rclpy.qos_event import SubscriptionEventCallbacks, UnsupportedEventTypeError


class LossCountingSubscription:
    """Polls the middleware's count of lost messages, and keeps the handler of that event away from the executor.

    Jazzy's `EventsExecutor` crashes the process if an event arrives while its subscription is being destroyed, which
    is likely for a camera that loses frames. The subscription has none of rclpy's default warnings about QoS either.
    """

    def __init__(self, node: Node, kind: type, topic: str, callback: Callable[..., None], qos: QoSProfile) -> None:
        def subscribe(on_loss: Callable[[Any], None] | None) -> Any:
            events = SubscriptionEventCallbacks(message_lost=on_loss, use_default_callbacks=False)
            return node.create_subscription(kind, topic, callback, qos, event_callbacks=events)

        self._node = node
        try:
            self._subscription = subscribe(lambda _: None)
        except UnsupportedEventTypeError:
            self._subscription = subscribe(None)
        for handler in self._subscription.event_handlers:
            node.remove_waitable(handler)

    def take_lost_count(self) -> int:
        """Returns how many messages were lost since the last call. It is 0 if the middleware does not count them."""
        lost, wait_set = 0, _AlwaysReadyWaitSet()
        for handler in self._subscription.event_handlers:
            handler.add_to_wait_set(wait_set)
            if handler.is_ready(wait_set) and (status := handler.take_data()):
                lost += status.total_count_change
        return lost

    def destroy(self) -> None:
        for handler in self._subscription.event_handlers:  # rclpy expects to find them on the node.
            self._node.add_waitable(handler)
        self._node.destroy_subscription(self._subscription)


class _AlwaysReadyWaitSet:
    """Stands in for an executor's wait set, because an event handler gives its status only after it was ready."""

    def add_event(self, event: object) -> int:
        return 0

    def is_ready(self, kind: str, index: int) -> bool:
        return True
