"""A tracker on a live stream, where boxes arrive apart from the frames that they were drawn on."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from .drlis.window import PIXELS, window_side
from .errors import InputError
from .frame import Frame
from .geometry import Box
from .sources.decoding import decode, decode_coarsely, stamp_of
from .tracker import Estimate, Tracker

SAME_MOMENT = 500_000_000
"""Nanoseconds. If a box's own frame was dropped, the nearest one within this time stands in for it."""
MAX_HISTORY = 600
MAX_CATCH_UP = 30
"""Frames tracked on the way from a past frame to the newest; a longer history is thinned."""


class Request(NamedTuple):
    box: Box
    stamp: int


class Target(NamedTuple):
    number: int
    """From 1."""
    box: Box
    size: tuple[int, int]
    """The first box, and the size of its image."""


class Result(NamedTuple):
    """One tracked or searched frame."""

    header: Any
    size: tuple[int, int]
    arrived: float
    """Seconds, on the steady clock."""
    target: Target
    estimate: Estimate


class Session:
    """Takes image messages and boxes. What is wrong with either goes to `warn`, and tracking goes on."""

    def __init__(self, tracker: Tracker, history_bytes: int, warn: Callable[[str], None]) -> None:
        self.tracker = tracker
        self.target: Target | None = None
        self.frame: Frame | None = None
        """The newest, if it was decoded."""
        self._targets, self._spare = 0, 0.0
        self._history: deque[Any] = deque()
        self._bytes, self._max_bytes = 0, history_bytes
        self._request: Request | None = None
        self._warn = warn

    @property
    def newest(self) -> Any | None:
        return self._history[-1] if self._history else None

    @property
    def wants_target(self) -> bool:
        return not (self.target or self._request)

    def remembers(self, stamp: int) -> bool:
        return any(abs(stamp_of(message) - stamp) <= SAME_MOMENT for message in self._history)

    def size(self) -> tuple[int, int] | None:
        """Of the newest frame, if that is usable."""
        with suppress(InputError):
            self.frame = self.frame or decode(self._history[-1])
        return (self.frame.width, self.frame.height) if self.frame else None

    def result(self, estimate: Estimate, arrived: float) -> Result:
        """Of the newest frame."""
        assert self.frame and self.target
        return Result(self._history[-1].header, (self.frame.width, self.frame.height), arrived, self.target, estimate)

    def clear(self) -> None:
        self.target = self._request = None

    def reset(self) -> None:
        """Drops the frames as well as the target."""
        self.clear()
        self._forget_frames()

    def take_image(self, message: Any) -> Estimate | None:
        """The estimate for this frame, if there is a target. An unusable frame raises `InputError`."""
        if self.frame and self._spare and not self._request:
            self.frame = decode_coarsely(message, (self.frame.width, self.frame.height), self._spare)
        else:  # Checking a raw image is free. A compressed one is not decoded while nobody needs it.
            self.frame = decode(message) if not self.wants_target or hasattr(message, "encoding") else None
        self._remember(message)
        estimate = self._serve_request()
        if not estimate and self.frame and self.target:
            estimate = self.tracker.update(self.frame)
        self._spare = window_side(estimate.box) / (2 * PIXELS) if estimate else 0.0
        return estimate

    def take_box(self, box: Box, stamp: int) -> Estimate | None:
        """The estimate for the newest frame, unless the box is refused or has to wait for its frame."""
        self._request = Request(box, stamp)
        return self._serve_request()

    def _forget_frames(self) -> None:
        self._history.clear()
        self._bytes = 0

    def _remember(self, message: Any) -> None:
        if self._history and stamp_of(message) < stamp_of(self._history[-1]):  # a bag looped, or the clock was reset
            self._forget_frames()
        self._history.append(message)
        self._bytes += len(message.data)
        while len(self._history) > 1 and (self._bytes > self._max_bytes or len(self._history) > MAX_HISTORY):
            self._bytes -= len(self._history.popleft().data)

    def _serve_request(self) -> Estimate | None:
        if self._request is None or not self._history:
            return None
        box, stamp = self._request
        if stamp and 0 < stamp - stamp_of(self._history[-1]) <= SAME_MOMENT:  # the box overtook its frame
            return None
        self._request = None
        try:
            first, *rest = self._frames_from(stamp)
            frame = decode(first)
            estimate = self.tracker.init(frame, box)
        except InputError as error:
            self._warn(str(error))
            return None
        self._targets, self._spare = self._targets + 1, 0.0
        self.target, self.frame = Target(self._targets, estimate.box, (frame.width, frame.height)), frame
        for message in rest[:: -(len(rest) // MAX_CATCH_UP + 1)][::-1]:
            try:
                self.frame = decode(message)
                estimate = self.tracker.update(self.frame)
            except InputError:
                continue
        return estimate

    def _frames_from(self, stamp: int) -> list[Any]:
        history = list(self._history)
        if not stamp:
            return history[-1:]
        gaps = [abs(stamp_of(message) - stamp) for message in history]
        if min(gaps) > SAME_MOMENT:
            kept = f"{stamp_of(history[0]) / 1e9:.3f} to {stamp_of(history[-1]) / 1e9:.3f}"
            raise InputError(
                f"its stamp {stamp / 1e9:.3f} names no recent frame (those kept are from {kept}); "
                "leave the stamp zero for the newest frame, or raise history_mb"
            )
        return history[len(gaps) - 1 - gaps[::-1].index(min(gaps)) :]
