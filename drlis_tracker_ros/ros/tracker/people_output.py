"""Publishes who is in view, and runs the detector for that only while someone needs it."""

from __future__ import annotations

import time

from ... import msg
from ...core.geometry import Box
from ...streaming.people_in_view import PeopleInView, PersonInView, target_among
from ..common.messages import box_message
from ..common.resources import NodeResources
from .tuning import TUNING


class PeopleOutput:
    """Searches for people regularly while the topic people has a subscriber, or a viewer shows them."""

    def __init__(self, resources: NodeResources, people: PeopleInView) -> None:
        self._people, self._publisher, self._due_at = people, resources.publisher(msg.People, "people"), 0.0
        self._target_number = 0

    @property
    def others(self) -> list[PersonInView]:
        """The people who are not the target."""
        return [one for one in self._people.expected() if one.number != self._target_number]

    def refresh_soon(self) -> None:
        """Makes the next image count, as the target has changed."""
        self._due_at = 0.0

    def offer(self, header: object, target: Box | None, has_viewer: bool) -> None:
        """Searches the newest image if that is due. `target` is the tracker's box in it."""
        now = time.monotonic()
        if now < self._due_at or not ((has_subscriber := self._publisher.get_subscription_count()) or has_viewer):
            return
        cpu_before = time.thread_time()
        self._target_number = target_among(self._people.now(), target)
        affordable = (time.thread_time() - cpu_before) / TUNING.people_share
        self._due_at = now + min(max(affordable, TUNING.people_seconds), TUNING.slowest_people_seconds)
        if has_subscriber:
            self._publisher.publish(msg.People(header=header, people=self.messages(header)))

    def messages(self, header: object) -> list[msg.Person]:
        return [
            msg.Person(
                number=one.number,
                box=box_message(one.box, header),
                range=float(one.range),
                is_target=one.number == self._target_number,
            )
            for one in self._people.expected()
        ]
