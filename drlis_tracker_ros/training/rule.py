"""Fixed thresholds in place of the actor. The actor starts by imitating them, and has to do better."""

from __future__ import annotations

from collections.abc import Sequence

from ..drlis.engine import Verdict
from ..drlis.shapes import CUES, Cues
from ..tracker import Action

KEEP = 0.15
FIND = 0.4
LEARN = 0.4


def by_thresholds(verdict: Verdict, allowed: Sequence[Action]) -> Action:
    cues = Cues(*verdict.state[CUES].tolist())
    if cues.score < (FIND if cues.lost or cues.distance > 0.9 else KEEP):
        return Action.RESTART
    if not cues.shifts and Action.CONTINUE in allowed:
        return Action.CONTINUE
    return Action.UPDATE if cues.score > LEARN and cues.stale_for else Action.IGNORE
