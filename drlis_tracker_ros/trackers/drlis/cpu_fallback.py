"""Keeps DRL-IS tracking on the CPU when its GPU fails or runs out of memory."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable
from typing import TypeVar

from ...core.errors import DeviceError
from ...core.frame import Frame, Pixels
from ...core.geometry import Box
from ...core.tracker import Estimate
from .engine import Backend, Engine
from .loop import DrlisTracker
from .policies import Policy

T = TypeVar("T")

log = logging.getLogger(__name__)


def give_up_cuda(name: str, error: DeviceError) -> None:
    """Logs that the tracker `name` goes on without its GPU, and why."""
    log.warning("CUDA failed, so %s goes on with the CPU: %s", name, error)


class FailsafeTracker(DrlisTracker):
    """A tracker that, on a `DeviceError`, opens a fallback backend and repeats the frame there. It keeps its track."""

    def __init__(self, name: str, engine: Engine, policy: Policy, open_fallback: Callable[[], Backend]) -> None:
        super().__init__(name, engine, policy)
        self._open_fallback = open_fallback

    def init(self, image: Pixels | Frame, box: Iterable[float]) -> Estimate:
        values = tuple(box) if isinstance(box, Iterable) else box  # An iterator could not be read twice.
        return self._with_fallback(lambda: DrlisTracker.init(self, image, values))

    def update(self, image: Pixels | Frame) -> Estimate:
        return self._with_fallback(lambda: DrlisTracker.update(self, image))

    def confirm(self, frame: Frame, box: Box) -> None:
        self._with_fallback(lambda: DrlisTracker.confirm(self, frame, box))

    def continue_from(self, other: DrlisTracker, frame: Frame | None) -> None:
        self._with_fallback(lambda: DrlisTracker.continue_from(self, other, frame))

    def _with_fallback(self, step: Callable[[], T]) -> T:
        try:
            return step()
        except DeviceError as error:
            give_up_cuda(self.name, error)
        self.engine.change_backend(self._open_fallback())
        return step()
