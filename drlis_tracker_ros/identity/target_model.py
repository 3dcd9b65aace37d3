"""The model of the target: a ridge classifier on embeddings, which is refitted as the target and others are seen."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..core.frame import Pixels
from .networks import EmbeddedCrop, Vectors
from .tuning import TUNING

TYPICAL_LEAD = 0.35
"""The cosine by which a new view of the target is usually nearer to a known one than to any negative example."""


class TargetModel:
    """Scores embeddings, near 1 for the target and near 0 for anything else. Its memory is bounded.

    The positive examples are `views` of the target, of which the first ones are never replaced. The negative ones are
    those most recently seen beside the target, and the `background` from the training data.
    """

    def __init__(self, first_views: Sequence[EmbeddedCrop], background: Vectors, others: Vectors | None = None) -> None:
        self.views, self._fixed_views = list(first_views), len(first_views)
        self.learned_views = len(first_views)
        """How many views there have been, including those that were dropped."""
        self.others = background[:0] if others is None else others
        self._background = background
        identity = np.eye(background.shape[1], dtype=np.float32)
        self._background_moments = TUNING.background_weight * _moments(background) + TUNING.ridge * identity
        self._fit()

    def score(self, appearance: EmbeddedCrop) -> float:
        """The classifier's output, plus a share of how much nearer the nearest view is than the nearest negative."""
        embedding = appearance.embedding
        nearest_negative = max((self._background @ embedding).max(), (self.others @ embedding).max(initial=0))
        lead = (self._view_embeddings @ embedding).max() - nearest_negative
        return float(embedding @ self._weights + TUNING.neighbour_weight * lead) / (
            1 + TUNING.neighbour_weight * TYPICAL_LEAD
        )

    def crops(self) -> Pixels:
        return np.stack([view.crop for view in self.views])

    def learn(self, view: EmbeddedCrop | None, others: Sequence[EmbeddedCrop]) -> None:
        """Adds a view of the target, if there is a clear one, and the `others` who were seen in the same frame."""
        if view:
            self.views = [*self.views, view]  # A new list leaves shallow copies of the model as they are.
            self.learned_views += 1
        if len(self.views) > self._fixed_views + TUNING.gallery:
            del self.views[self._most_redundant_view()]
        self.others = np.vstack([self.others, *(other.embedding for other in others)])[-TUNING.max_others :]
        self._fit()

    def _most_redundant_view(self) -> int:
        """The view that is most like a later one. Dropping it keeps the target's rarer looks the longest."""
        embeddings = np.array([view.embedding for view in self.views[self._fixed_views :]])
        return self._fixed_views + int(np.triu(embeddings @ embeddings.T, 1).max(1).argmax())

    def _fit(self) -> None:
        views = self._view_embeddings = np.array([view.embedding for view in self.views])
        recent = TUNING.recent_weight
        moments = self._background_moments + TUNING.others_weight * _moments(self.others, 8)
        moments += _moments(views) + recent * _moments(views[-2:])
        self._weights = np.linalg.solve(moments, views.mean(0) + recent * views[-2:].mean(0))


def _moments(rows: Vectors, min_count: int = 1) -> Vectors:
    """The mean outer product of the rows. Fewer than `min_count` of them weigh less."""
    return np.asarray(rows.T @ rows / max(len(rows), min_count))
