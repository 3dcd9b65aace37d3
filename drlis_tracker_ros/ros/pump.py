"""Spinning a node. rclpy's executor spends more on each message than a light tracker does, and more for each topic."""

from __future__ import annotations

import inspect
import time
from collections.abc import Callable
from typing import Any

from rclpy.executors import SingleThreadedExecutor
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.subscription import Subscription

EVENT_SECONDS = 1.0


class ServiceExecutor(SingleThreadedExecutor):
    def can_execute(self, entity: Any) -> bool:
        return not isinstance(entity, Subscription) and bool(super().can_execute(entity))


def _arguments(callback: Callable[..., object]) -> int:
    """A callback that needs a second gets the message's info."""
    return sum(one.default is one.empty for one in inspect.signature(callback).parameters.values())


class Pump:
    """It takes messages itself, as `rclpy.wait_for_message` does, and leaves services and events to an executor."""

    def __init__(self, node: Node, tick: Callable[[], None], period: float) -> None:
        self._node, self._tick, self._period = node, tick, period
        self._executor = ServiceExecutor()
        self._executor.add_node(node)
        self._tick_due = self._events_due = time.monotonic()
        self._entities: tuple[list[Any], list[Any]] = [], []

    def spin_once(self) -> None:
        """Returns after one period at most. Ticks keep to the steady clock."""
        subscriptions, services = entities = list(self._node.subscriptions), list(self._node.services)
        if entities != self._entities:
            self._prepare(subscriptions, services)
        waits = self._waits
        waits.clear_entities()
        for handle in self._subscription_handles:
            waits.add_subscription(handle)
        for handle in self._service_handles:
            waits.add_service(handle)
        waits.wait(max(round(1e9 * (self._tick_due - time.monotonic())), 0))
        for pointer in waits.get_ready_entities("subscription"):
            subscription, count = self._takers[pointer]
            if taken := subscription.handle.take_message(subscription.msg_type, subscription.raw):
                subscription.callback(*taken[:count])
        now = time.monotonic()
        if waits.get_ready_entities("service") or now >= self._events_due:
            self._events_due = now + EVENT_SECONDS
            self._serve()
        if now >= self._tick_due:
            self._tick_due = max(self._tick_due + self._period, now + self._period / 2)
            self._tick()

    def _prepare(self, subscriptions: list[Any], services: list[Any]) -> None:
        self._entities = subscriptions, services
        self._subscription_handles, self._service_handles = ([one.handle for one in kind] for kind in self._entities)
        self._takers = {one.handle.pointer: (one, _arguments(one.callback)) for one in subscriptions}
        counts = len(subscriptions), 0, 0, 0, len(services), 0
        self._waits = rclpy_implementation.WaitSet(*counts, self._node.context.handle)

    def _serve(self) -> None:
        try:
            self._executor.spin_once(0.0)
        except rclpy_implementation.RCLError as error:
            if "transition" not in str(error).lower():
                raise
            # rclpy lets a request for a transition that is not available escape from its own service.
            self._node.get_logger().warning("ignoring a lifecycle transition that is not available in this state")
