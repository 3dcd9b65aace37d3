"""The people in the newest image of a stream, with their numbers and ranges."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

from ..core.errors import InputError
from ..core.geometry import Box
from ..core.stamped_image import StampedImage
from ..identity.networks import IdentityNetworks
from ..identity.people import NumberedPerson, PeopleTracker, find_people, nearest_first
from .session import TrackingSession
from .tuning import TUNING


class ImageInfo(NamedTuple):
    """An image's header, and its width and height."""

    header: Any
    size: tuple[int, int]


class PersonInView(NamedTuple):
    """Someone in one image. The range is in metres, and 0 if it is unknown."""

    number: int
    box: Box
    range: float
    score: float
    is_new: bool
    """Whether this is their first detection, which may yet turn out to be a false one."""
    velocity: complex
    """In pixels a second, as x + iy."""


class PeopleInView:
    """Runs the detector only when it is asked. Its networks are opened at the first request."""

    def __init__(
        self,
        session: TrackingSession,
        open_networks: Callable[[], IdentityNetworks],
        range_of: Callable[[Box, ImageInfo], float],
    ) -> None:
        self._session, self._open_networks, self._range_of = session, open_networks, range_of
        self._image: StampedImage | None = None
        self._people: list[PersonInView] = []

    @cached_property
    def _networks(self) -> IdentityNetworks:
        return self._open_networks()

    @cached_property
    def _tracker(self) -> PeopleTracker:
        return PeopleTracker(self._networks)

    def now(self) -> list[PersonInView]:
        """Returns the people in the newest image, the nearest first. Without an image it raises `InputError`."""
        image, frame = self._session.newest()
        if image is not self._image:
            info, found = ImageInfo(image.header, frame.size), self._tracker.update(frame, image.stamp / 1e9)
            people = [_in_view(one, self._range_of(one.box, info)) for one in found]
            order = nearest_first([one.box for one in people], [one.range for one in people])
            self._image, self._people = image, [people[index] for index in order]
        return self._people

    def expected(self) -> list[PersonInView]:
        """Returns the people of the last search, moved on to the time of the newest image. This costs nothing."""
        newest = self._session.history.newest
        seconds = (newest.stamp - self._image.stamp) / 1e9 if newest and self._image else 0.0
        moves = (one.velocity * min(max(seconds, 0.0), TUNING.max_coast_seconds) for one in self._people)
        return [
            one._replace(box=one.box._replace(x=one.box.x + move.real, y=one.box.y + move.imag))
            for one, move in zip(self._people, moves, strict=True)
        ]

    def nearest(self) -> PersonInView:
        if not (people := self.now()):
            raise InputError("nobody is in view")
        return people[0]

    def numbered(self, number: int) -> PersonInView:
        if not (person := next((one for one in self.now() if one.number == number), None)):
            raise InputError(f"person {number} is not in view")
        return person

    def at(self, x: float, y: float, stamp: int, reach: float) -> Box | None:
        """Returns the box of the person at a point of the image with this stamp, where 0 means the newest.

        The point must lie in an ellipse, which touches the box's sides at a `reach` of 1, and its corners at √2.
        """

        def offset(box: Box) -> float:
            return 2 * math.hypot((x - box.centre[0]) / box.width, (y - box.centre[1]) / box.height)

        frame = self._session.newest()[1]
        frame = self._session.history.since(stamp)[0].decode() if stamp else frame
        boxes = [box for box, _ in find_people(self._networks, frame)]
        return min((box for box in boxes if offset(box) < reach), key=offset, default=None)

    def nearest_of(self, boxes: list[Box]) -> Box:
        """Returns the nearest of the people whom another detector has found."""
        image, frame = self._session.newest()
        ranges = [self._range_of(box, ImageInfo(image.header, frame.size)) for box in boxes]
        return boxes[nearest_first(boxes, ranges)[0]]


def target_among(people: list[PersonInView], target: Box | None) -> int:
    """Returns the number of the person in the target's box, or 0."""
    overlap, number = max(((one.box.iou(target), one.number) for one in people if target), default=(0.0, 0))
    return number if overlap > TUNING.target_iou else 0


def _in_view(person: NumberedPerson, metres: float) -> PersonInView:
    return PersonInView(person.number, person.box, metres, person.score, person.sightings == 1, person.velocity)
