"""The networks as the loop sees them: boxes in, decisions out. Arrays stay wherever the backend keeps them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import cv2
import numpy as np
from numpy.typing import NDArray

from ..frame import Frame, Pixels
from ..geometry import Box
from .shapes import CROP, FEATURES, FILTER, Cues
from .window import PIXELS, STRIDE, Window, window_around

RHO = 0.06
"""ρ of Eq. 4."""
ANCHOR = 0.3
"""The share of the appearance model that stays the first frame's."""
FIRST_SOLVES = 3
FIRST_TURN = 20
"""Degrees."""

Array = Any


class Backend(Protocol):
    """Runs the graphs of graphs.py. It takes numpy arrays and its own, and returns its own."""

    device: str
    any_window: bool
    """Whether it takes windows of fewer cells too."""

    def run(self, graph: str, *inputs: Array) -> Sequence[Array]: ...

    def to_numpy(self, array: Array) -> NDArray[np.float32]: ...


class Appearance(NamedTuple):
    """What has been learned of the target: f*, and ψ's online filter with its normal equations."""

    targets: Array  # f*, and the first frame's f
    matrix: Array
    side: Array
    weights: Array


BLANK = Appearance(
    *(
        np.zeros((1, *shape), np.float32)
        for shape in [(2, CROP, CROP, FEATURES), (FILTER, FILTER), (FILTER, 1), (FILTER, 1)]
    )
)


class Peak(NamedTuple):
    box: Box
    score: float
    response: float


class View(NamedTuple):
    """One window of a frame, encoded and compared with the target."""

    window: Window
    maps: Array
    keys: Array
    peaks: list[Peak]  # the strongest first


class Verdict(NamedTuple):
    """What the networks make of one box."""

    box: Box
    shift: list[float]
    logits: list[float]
    confidence: float
    state: NDArray[np.float32]


class Engine:
    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.first = self.appearance = BLANK
        self._origin: tuple[Pixels, Box] | None = None

    def start(self, frame: Frame, box: Box) -> None:
        """Forgets the old target, and models the one in `box`."""
        self._origin = frame.crop(window_around(box).region, PIXELS), box
        self._model(*self._origin)

    def move_to(self, backend: Backend) -> None:
        """What the old backend held may be unreadable, so the target is modelled again from its first window."""
        self.backend = backend
        if self._origin:
            self._model(*self._origin)

    def _model(self, real: Pixels, box: Box) -> None:
        self.first = self.appearance = BLANK
        window = window_around(box)
        view = self._view(real, window, box)
        self._blend(view, box, (0.0, 0.0, 1.0))
        targets = self.appearance.targets
        for count, pixels in enumerate(_variations(real), 3):  # the real view counts twice
            self._blend(self._view(pixels, window, box), box, (1 - 1 / count, 0.0, 1 / count))
        for _ in range(FIRST_SOLVES):
            self._blend(view, box, (1.0, 0.0, 0.0))
        self.first = self.appearance = self.appearance._replace(targets=targets)

    def look(self, frame: Frame, window: Window, expected: Box) -> View:
        return self._view(frame.crop(window.region, STRIDE * window.cells), window, expected)

    def _view(self, pixels: Pixels, window: Window, expected: Box) -> View:
        model, size = self.appearance, np.array([window.to_cells(expected)[2:]], np.float32)
        maps, keys, found = self.backend.run("look", pixels[None], size, model.targets, model.weights)
        rows = self.backend.to_numpy(found).tolist()
        return View(window, maps, keys, [Peak(window.from_cells(row[:4]), row[4], row[5]) for row in rows])

    def judge(self, view: View, candidates: Sequence[tuple[Box, Cues]]) -> list[Verdict]:
        rows = np.array([view.window.to_cells(box) + cues for box, cues in candidates], np.float32)
        (judged,) = self.backend.run("judge", view.maps, rows, self.appearance.targets)
        verdicts = []
        for (box, _), row in zip(candidates, self.backend.to_numpy(judged), strict=True):
            head = row[:9].tolist()
            verdicts.append(Verdict(box, head[:4], head[4:8], head[8], row[9:]))
        return verdicts

    def best(self, verdicts: Sequence[Verdict]) -> int:
        """Eq. 6: the candidate to which the critic gives the highest Q for stopping."""
        (values,) = self.backend.run("value", np.stack([verdict.state for verdict in verdicts]))
        return int(self.backend.to_numpy(values).argmax())

    def learn(self, view: View, box: Box, verdict: Verdict, steps: int = 1) -> None:
        """Eq. 4 `steps` times over, and the refit of the online filter."""
        rate = 1 - (1 - RHO) ** steps
        self._blend(view, box, (1 - rate, rate * ANCHOR, rate * (1 - ANCHOR)))

    def catch_up(self, frame: Frame, box: Box) -> None:
        """Learns as much from one box as from the many frames that another engine has had."""
        view = self.look(frame, window_around(box), box)
        self._blend(view, box, (0.3, 0.7 * ANCHOR, 0.7 * (1 - ANCHOR)))
        self._blend(view, box, (1.0, 0.0, 0.0))

    def _blend(self, view: View, box: Box, rates: tuple[float, float, float]) -> None:
        cells, shares = np.array([view.window.to_cells(box)], np.float32), np.array(rates, np.float32)
        self.appearance = Appearance(
            *self.backend.run(
                "learn", view.maps, view.keys, cells, shares, *self.appearance, self.first.matrix, self.first.side
            )
        )


def _variations(pixels: Pixels) -> list[Pixels]:
    """The first window as the target may soon look: mirrored, turned and blurred."""
    turns = (cv2.getRotationMatrix2D(((PIXELS - 1) / 2,) * 2, angle, 1) for angle in (FIRST_TURN, -FIRST_TURN))
    turned = (cv2.warpAffine(pixels, turn, (PIXELS, PIXELS), borderMode=cv2.BORDER_REPLICATE) for turn in turns)
    return [cv2.flip(pixels, 1), *turned, cv2.GaussianBlur(pixels, (0, 0), 2)]
