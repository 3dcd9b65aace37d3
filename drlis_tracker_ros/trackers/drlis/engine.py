"""The engine: it runs the networks for the loop, and holds the target's appearance model.

The loop passes boxes in the frame's pixels and gets plain numbers back. Feature maps and the appearance model stay in
the backend's own arrays, so on a GPU they never leave the device.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import cv2
import numpy as np
from numpy.typing import NDArray

from ...core.frame import Frame, Pixels
from ...core.geometry import Box
from .search_region import PIXELS, STRIDE, SearchRegion, search_region_around
from .shapes import CROP, FEATURES, FILTER, CandidateContext
from .tuning import TUNING

Array = Any
"""A numpy array, or an array of the backend's own kind."""


class Backend(Protocol):
    """Runs the graphs of nets/graphs.py by name. It takes numpy arrays or its own, and returns its own."""

    device: str

    def run(self, graph: str, *inputs: Array) -> Sequence[Array]: ...

    def to_numpy(self, array: Array) -> NDArray[np.float32]: ...


class Appearance(NamedTuple):
    """The appearance model: all that the networks have learned about the target."""

    templates: Array
    """f*, and the first frame's f."""
    normal_matrix: Array
    """The matrix of the normal equations whose solution is ψ's online filter."""
    right_side: Array
    """The right-hand side of those equations."""
    filter_weights: Array
    """The online filter."""


EMPTY_APPEARANCE = Appearance(
    *(
        np.zeros((1, *shape), np.float32)
        for shape in [(2, CROP, CROP, FEATURES), (FILTER, FILTER), (FILTER, 1), (FILTER, 1)]
    )
)


class Peak(NamedTuple):
    """A local maximum of a score map, with the box predicted there and the online filter's response."""

    box: Box
    score: float
    response: float


class EncodedRegion(NamedTuple):
    """One search region of a frame, after the backbone has run on it and it was compared with the target."""

    search_region: SearchRegion
    maps: Array
    """The feature maps from which each candidate's f is cropped."""
    keys: Array
    """The feature map that the online filter reads."""
    peaks: list[Peak]
    """The peaks of the score map, the strongest first."""

    def strongest_peak_other_than(self, peak: Peak) -> Peak:
        return self.peaks[1 if peak is self.peaks[0] else 0]


class CandidateScore(NamedTuple):
    """The networks' outputs for one candidate box."""

    box: Box
    shift: list[float]
    """δ of Eq. 1."""
    logits: list[float]
    """The actor's logits of Eq. 3, one for each `Action`."""
    confidence: float
    """The estimated probability that the box overlaps the target by an IoU above 0.5."""
    state: NDArray[np.float32]
    """The state s that the actor read, and that the critic reads."""


class Engine:
    """Extracts features, scores candidates and updates the appearance model of one target, on any backend."""

    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.first_appearance = self._saved_appearance = self.appearance = EMPTY_APPEARANCE
        self._first_region: tuple[Pixels, Box] | None = None

    def set_target(self, frame: Frame, box: Box) -> None:
        """Forgets the old target, and learns the one in `box`."""
        self._first_region = frame.crop(search_region_around(box).region, PIXELS), box
        self._learn_first_appearance(*self._first_region)

    def change_backend(self, backend: Backend) -> None:
        """Goes on with another backend. The old one's arrays may be unreadable, so the first frame is learned again."""
        self.backend = backend
        if self._first_region:
            self._learn_first_appearance(*self._first_region)

    def extract_features(self, frame: Frame, search_region: SearchRegion, expected_box: Box) -> EncodedRegion:
        """Runs the backbone on a search region, and finds the peaks for a target of about `expected_box`'s size."""
        return self._encode(frame.crop(search_region.region, STRIDE * search_region.cells), search_region, expected_box)

    def score_candidates(
        self, encoded: EncodedRegion, candidates: Sequence[tuple[Box, CandidateContext]]
    ) -> list[CandidateScore]:
        """Computes δ (Eq. 1), the actor's logits (Eq. 3) and the confidence of each box in one search region."""
        rows = np.array([encoded.search_region.to_cells(box) + context for box, context in candidates], np.float32)
        (outputs,) = self.backend.run("score_candidates", encoded.maps, rows, self.appearance.templates)
        scores = []
        for (box, _), row in zip(candidates, self.backend.to_numpy(outputs), strict=True):
            values = row[:9].tolist()
            scores.append(CandidateScore(box, values[:4], values[4:8], values[8], row[9:]))
        return scores

    def best_candidate(self, scores: Sequence[CandidateScore]) -> int:
        """Eq. 6: the index of the candidate to which the critic gives the highest value for stopping."""
        (values,) = self.backend.run("stop_value", np.stack([score.state for score in scores]))
        return int(self.backend.to_numpy(values).argmax())

    def update_appearance(self, encoded: EncodedRegion, box: Box, score: CandidateScore, steps: int = 1) -> None:
        """Applies Eq. 4 to f* `steps` times over, and refits the online filter, which takes the place of Eq. 5."""
        self._update_at_rate(encoded, box, 1 - (1 - TUNING.update_rate) ** steps)

    def save_appearance(self) -> None:
        """Marks the appearance model as the one that `restore_appearance` returns to."""
        self._saved_appearance = self.appearance

    def restore_appearance(self) -> None:
        self.appearance = self._saved_appearance

    def catch_up(self, frame: Frame, box: Box) -> None:
        """Makes one large update from `box`, in place of the many frames that another model has tracked."""
        encoded = self.extract_features(frame, search_region_around(box), box)
        self._update_at_rate(encoded, box, TUNING.catch_up_rate)
        self._blend(encoded, box, current=1.0)

    def _learn_first_appearance(self, pixels: Pixels, box: Box) -> None:
        """Fits the online filter to the first search region and to augmented copies. f* comes from the real one."""
        self.first_appearance = self.appearance = EMPTY_APPEARANCE
        search_region = search_region_around(box)
        encoded = self._encode(pixels, search_region, box)
        self._blend(encoded, box, new=1.0)
        templates = self.appearance.templates
        for count, augmented in enumerate(_augmented_copies(pixels), 3):  # The real image counts twice in this mean.
            self._blend(self._encode(augmented, search_region, box), box, current=1 - 1 / count, new=1 / count)
        for _ in range(TUNING.initial_solver_runs):
            self._blend(encoded, box, current=1.0)
        self.appearance = self.appearance._replace(templates=templates)
        self.first_appearance = self._saved_appearance = self.appearance

    def _encode(self, pixels: Pixels, search_region: SearchRegion, expected_box: Box) -> EncodedRegion:
        size = np.array([search_region.to_cells(expected_box)[2:]], np.float32)
        maps, keys, peak_rows = self.backend.run(
            "extract_features", pixels[None], size, self.appearance.templates, self.appearance.filter_weights
        )
        rows = self.backend.to_numpy(peak_rows).tolist()
        peaks = [Peak(search_region.from_cells(row[:4]), row[4], row[5]) for row in rows]
        return EncodedRegion(search_region, maps, keys, peaks)

    def _update_at_rate(self, encoded: EncodedRegion, box: Box, rate: float) -> None:
        """Eq. 4 with ρ = `rate`, except that a part of what is blended in is the first frame's model."""
        share = TUNING.first_frame_share
        self._blend(encoded, box, current=1 - rate, first=rate * share, new=rate * (1 - share))

    def _blend(
        self, encoded: EncodedRegion, box: Box, current: float = 0.0, first: float = 0.0, new: float = 0.0
    ) -> None:
        """Replaces the appearance model by a weighted sum of itself, the first frame's model and that of `box`.

        Each call also runs the online filter's solver, so `current=1.0` alone refines the filter.
        """
        box_cells = np.array([encoded.search_region.to_cells(box)], np.float32)
        rates = np.array((current, first, new), np.float32)
        first_equations = self.first_appearance.normal_matrix, self.first_appearance.right_side
        self.appearance = Appearance(
            *self.backend.run(
                "update_appearance", encoded.maps, encoded.keys, box_cells, rates, *self.appearance, *first_equations
            )
        )


def _augmented_copies(pixels: Pixels) -> list[Pixels]:
    """The first search region as the target may soon look: mirrored, turned to each side, and blurred."""
    centre, angles = ((PIXELS - 1) / 2,) * 2, (TUNING.initial_rotation, -TUNING.initial_rotation)
    rotations = (cv2.getRotationMatrix2D(centre, angle, 1) for angle in angles)
    turned = (cv2.warpAffine(pixels, matrix, (PIXELS, PIXELS), borderMode=cv2.BORDER_REPLICATE) for matrix in rotations)
    return [cv2.flip(pixels, 1), *turned, cv2.GaussianBlur(pixels, (0, 0), TUNING.initial_blur)]
