"""DRL-IS on a GPU that may fail or run out of memory."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable
from typing import TypeVar

from ..errors import DeviceError
from ..frame import Frame, Pixels
from ..tracker import Estimate
from .engine import Backend, Engine
from .loop import DrlisTracker
from .policies import Policy

T = TypeVar("T")

log = logging.getLogger(__name__)


def give_up_cuda(name: str, error: DeviceError) -> None:
    log.warning("CUDA failed, so %s goes on with the CPU: %s", name, error)


class FailsafeTracker(DrlisTracker):
    """It moves to the `spare` backend within the same frame, and keeps the track."""

    def __init__(self, name: str, engine: Engine, policy: Policy, spare: Callable[[], Backend]) -> None:
        super().__init__(name, engine, policy)
        self._spare = spare

    def init(self, image: Pixels | Frame, box: Iterable[float]) -> Estimate:
        values = tuple(box) if isinstance(box, Iterable) else box
        return self._guarded(lambda: DrlisTracker.init(self, image, values))

    def update(self, image: Pixels | Frame) -> Estimate:
        return self._guarded(lambda: DrlisTracker.update(self, image))

    def take_over(self, other: DrlisTracker, frame: Frame | None) -> None:
        self._guarded(lambda: DrlisTracker.take_over(self, other, frame))

    def _guarded(self, step: Callable[[], T]) -> T:
        try:
            return step()
        except DeviceError as error:
            give_up_cuda(self.name, error)
        self.engine.move_to(self._spare())
        return step()
