"""Carries out requests to pick and to save a target. Each method replies in words, or raises `InputError`."""

from __future__ import annotations

import math
from collections.abc import Callable

from ... import srv
from ...core.decoding import box_of, stamp_of
from ...core.errors import InputError
from ...core.geometry import Box
from ...core.tracker import Estimate
from ...identity.target_store import TargetStore, checked_name
from ...streaming.people_in_view import PeopleInView, PersonInView
from ...streaming.session import TrackingSession


class TargetPicker:
    """Starts the session's target. `on_target` gets the first estimate of each, or None for a saved one."""

    def __init__(
        self, session: TrackingSession, people: PeopleInView, on_target: Callable[[Estimate | None], None]
    ) -> None:
        self._session, self._people, self._on_target = session, people, on_target

    def pick(self, request: srv.Pick.Request) -> str:
        modes, box, stamp = srv.Pick.Request, box_of(request.box), stamp_of(request.box)
        if request.mode == modes.NEAREST:
            return self.start_on(self._people.nearest())
        if request.mode == modes.PERSON:
            return self.start_on(self._people.numbered(request.person))
        if request.mode == modes.POINT:
            if not (person := self._people.at(*box.centre, stamp, math.sqrt(2))):
                raise InputError("nobody is seen at {:.0f},{:.0f}; pick with a box instead".format(*box.centre))
            return self._start(person, stamp, "the person at {:.0f},{:.0f}".format(*box.centre))
        if request.mode == modes.BOX:
            return self._start(box, stamp, "the box {:.0f},{:.0f},{:.0f},{:.0f}".format(*box))
        if request.mode == modes.SAVED:
            return self.recall(request.name)
        raise InputError(f"mode {request.mode} is none of NEAREST, POINT, BOX, PERSON and SAVED")

    def start_on(self, person: PersonInView) -> str:
        return self._start(
            person.box, 0, f"person {person.number}" + f", {person.range:.1f} m away" * bool(person.range)
        )

    def recall(self, name: str) -> str:
        name = checked_name(name)
        self._session.load_target(TargetStore().file_of(name), name)
        self._on_target(None)
        return f"looking for {name}"

    def save(self, name: str) -> str:
        name, store = checked_name(name), TargetStore()
        if not self._session.target:
            raise InputError("there is no target to save: pick one first")
        replaced = name in store.names()
        store.save(self._session.tracker, name)
        self._session.name = name
        return f"saved {name}" + ", in place of the earlier one" * replaced

    def _start(self, box: Box, stamp: int, what: str) -> str:
        self._on_target(self._session.start_target(box, stamp))
        return f"picked {what}"
