"""Who decides among the actions: the trained actor, or one of the simpler rules that it is compared with."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ..tracker import Action
from .engine import Verdict
from .shapes import CUES, Cues

KEEP = 0.15
FIND = 0.4
LEARN = 0.4

Policy = Callable[[Verdict, Sequence[Action]], Action]


def cues_of(verdict: Verdict) -> Cues:
    return Cues(*verdict.state[CUES].tolist())


def likeliest(verdict: Verdict, allowed: Sequence[Action]) -> Action:
    """The mode of Eq. 3."""
    return max(allowed, key=verdict.logits.__getitem__)


def by_thresholds(verdict: Verdict, allowed: Sequence[Action]) -> Action:
    """Fixed thresholds on the peak's score. The actor starts its training by imitating them."""
    cues = cues_of(verdict)
    if cues.score < (FIND if cues.lost or cues.distance > 0.9 else KEEP):
        return Action.RESTART
    if not cues.shifts and Action.CONTINUE in allowed:
        return Action.CONTINUE
    return Action.UPDATE if cues.score > LEARN and cues.stale_for else Action.IGNORE


def iterate_and_update(verdict: Verdict, allowed: Sequence[Action]) -> Action:
    """The paper's Shift+IS: the actor, left with *continue* and *stop & update*."""
    return Action.CONTINUE if likeliest(verdict, allowed) is Action.CONTINUE else Action.UPDATE


ABLATIONS: dict[str, Policy] = {
    "shift": lambda verdict, allowed: Action.IGNORE,
    "shift-update": lambda verdict, allowed: Action.UPDATE,
    "shift-is": iterate_and_update,
    "thresholds": by_thresholds,
}
