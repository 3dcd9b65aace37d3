"""A thread for work that may be left out, such as an image for a viewer."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from .resources import NodeResources


class DroppingWorker:
    """Runs one job at a time, and has no queue. A job's error becomes a warning that there is no `product`."""

    def __init__(self, resources: NodeResources, product: str) -> None:
        self._resources, self._product = resources, product
        self._thread = resources.enter_context(ThreadPoolExecutor(1))
        self._job: Future[None] | None = None

    def is_free(self) -> bool:
        return not self._job or self._job.done()

    def start(self, job: Callable[[], None]) -> None:
        if self._job and (error := self._job.exception()):
            self._resources.warn_throttled(f"no {self._product}: {error}")
        self._job = self._thread.submit(job)
