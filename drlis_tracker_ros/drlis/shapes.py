"""The sizes and layouts that the networks and the torch-free loop agree on."""

from __future__ import annotations

from typing import NamedTuple

CROP = 7
"""f is this many cells a side: 5 on the box, and a ring of context."""
FEATURES = 32
KEYS = 24
TAPS = 9
"""The online filter is 3x3 cells of keys, two cells apart."""
FILTER = TAPS * KEYS
MIXED = 48
FC4 = 192
HIDDEN = 100
"""Units between fc4 and δ."""
PEAKS = 6


class Cues(NamedTuple):
    """What the loop knows about a candidate that its crop does not show. All are of the order of 1."""

    score: float  # of the peak that it started from
    response: float  # of the online filter at that peak
    rival: float  # the best score elsewhere in the window
    was_rival: float  # the score of a rival in the last tracked frame, as far as this is at its place
    distance: float  # from the last box, as log(1 + target sizes)
    resize: float  # against the last box, as |Δw| + |Δh|
    recolour: float  # how far its colours are from the target's recent ones
    first_recolour: float  # and from those in the first frame
    match: float  # how like its pattern is to the target's recent one
    first_match: float
    last_match: float
    scene_recolour: float  # how far its surroundings' colours are from the target's at the last update
    scene_match: float
    last_scene_match: float  # against the last tracked frame
    last_score: float
    usual_score: float  # these four are means over the recent tracked frames
    usual_rival: float
    usual_match: float
    usual_distance: float
    shifts: float  # since the peak, over 2
    restarted: float
    lost: float
    lost_for: float  # log(1 + frames) / 3
    held_for: float  # the same, since the target was last found
    stale_for: float  # frames since the last update, up to 8, over 4


class Readings(NamedTuple):
    """What the pretrained network says about a candidate."""

    overlap: float  # its IoU estimate
    motion: float  # the length of δ
    likeness: float  # the mean cosine between the cells of f and of f*
    first_likeness: float  # the same, with the first frame's f


STATE = FC4 + len(Cues._fields) + len(Readings._fields)
"""The state s that the actor and the critic read: fc4, then the cues, then the readings."""
CUES = slice(FC4, FC4 + len(Cues._fields))
