"""The sizes and layouts of the networks' inputs and outputs. The trained weights fix them all.

They stand apart from the networks because the loop needs them too, and must run without torch.
"""

from __future__ import annotations

from typing import NamedTuple

CROP = 7
"""The side of a box's feature crop f, in cells: five on the box, and a ring of one around it."""
FEATURES = 32
"""The channels of f."""
KEYS = 24
"""The channels of the key map, which is the feature map that the online filter reads."""
TAPS = 9
"""The positions that the online filter reads: 3x3 cells, two cells apart."""
FILTER = TAPS * KEYS
"""The weights of the online filter."""
MIXED = 48
"""The channels of the map that mixes a search region's features with their similarity to the target."""
FC4 = 192
"""The units of the paper's layer fc4, which describes a candidate together with the target."""
HIDDEN = 100
"""The units of the layer between fc4 and δ."""
PEAKS = 6
"""The peaks of a score map that are returned."""


class CandidateContext(NamedTuple):
    """What the loop knows about a candidate that its feature crop does not show. All values are of the order of 1.

    They are part of the actor's input, so their order and their scaling must stay as they were in training.
    """

    score: float
    """The score of the peak that the candidate started from."""
    response: float
    """The online filter's response at that peak."""
    distractor_score: float
    """The score of the strongest other peak in the search region."""
    former_distractor_score: float
    """The score of a distractor in the last tracked frame, weighted by how near the candidate is to where it was."""
    distance: float
    """The distance from the last box, as log(1 + target sizes)."""
    size_change: float
    """The change in size from the last box, as |Δw| + |Δh|."""
    colour_distance: float
    """The distance of the candidate's colours from the target's recent colours."""
    first_colour_distance: float
    """The same, from the target's colours in the first frame."""
    correlation: float
    """The correlation of the candidate's pattern with the target's recent pattern."""
    first_correlation: float
    """The same, with the target's pattern in the first frame."""
    last_correlation: float
    """The same, with the target's pattern in the last tracked frame."""
    surroundings_colour_distance: float
    """The distance of the colours around the candidate from those around the target at the last update."""
    surroundings_correlation: float
    """The correlation of the pattern around the candidate with that around the target at the last update."""
    last_surroundings_correlation: float
    """The same, with the pattern around the target in the last tracked frame."""
    last_score: float
    """The target's score in the last tracked frame."""
    mean_score: float
    """The running mean of `score` over the tracked frames. The next three fields are such means too."""
    mean_distractor_score: float
    mean_correlation: float
    mean_distance: float
    shifts: float
    """Half the number of shifts since the candidate was taken from its peak."""
    restarted: float
    """1 if the candidate comes from a restart, else 0."""
    lost: float
    """1 if the target was lost when the frame began, else 0."""
    time_lost: float
    """The frames for which the target has been lost, up to 30, as log(1 + frames) / 3."""
    time_tracked: float
    """The frames since the target was last found again, on the same scale."""
    time_since_update: float
    """A quarter of the frames since the last update, counted up to 8."""

    def after_shift(self, size_change: float) -> CandidateContext:
        """The context of the same candidate after one more shift, which left it with this `size_change`."""
        return self._replace(shifts=self.shifts + 0.5, size_change=size_change)


class PredictorOutputs(NamedTuple):
    """What the pretrained prediction network says about a candidate."""

    overlap: float
    """Its estimate of the candidate's IoU with the target."""
    shift_length: float
    """Three times the L1 norm of δ."""
    similarity: float
    """The mean cosine between the cells of f and those of f*."""
    first_similarity: float
    """The same, with the cells of the first frame's f."""


STATE = FC4 + len(CandidateContext._fields) + len(PredictorOutputs._fields)
"""The length of the state s that the actor and the critic read: fc4, the context, and the predictor's outputs."""
CONTEXT_SLICE = slice(FC4, FC4 + len(CandidateContext._fields))
"""Where the context lies in the state."""
