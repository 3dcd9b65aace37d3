"""The policies that choose the loop's actions: the trained actor, and the simpler rules that it is compared with."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ...core.tracker import Action
from .engine import CandidateScore
from .shapes import CONTEXT_SLICE, CandidateContext
from .tuning import TUNING

Policy = Callable[[CandidateScore, Sequence[Action]], Action]
"""Given a scored candidate and the actions that are allowed, a policy returns one of those actions."""


def context_in(score: CandidateScore) -> CandidateContext:
    """Reads the candidate's context back from its state vector."""
    return CandidateContext(*score.state[CONTEXT_SLICE].tolist())


def likeliest(score: CandidateScore, allowed: Sequence[Action]) -> Action:
    """Takes the action that the actor finds most likely (Eq. 3). It does not sample, so that runs repeat."""
    return max(allowed, key=score.logits.__getitem__)


def by_thresholds(score: CandidateScore, allowed: Sequence[Action]) -> Action:
    """Decides by fixed thresholds on the peak's score. The actor starts its training by imitating this policy.

    It shifts each candidate once, and updates on at most every other frame.
    """
    context = context_in(score)
    is_newly_found = context.lost or context.distance > TUNING.far_distance
    if context.score < (TUNING.find_score if is_newly_found else TUNING.keep_score):
        return Action.RESTART
    if not context.shifts and Action.CONTINUE in allowed:
        return Action.CONTINUE
    return Action.UPDATE if context.score > TUNING.update_score and context.time_since_update else Action.IGNORE


def iterate_and_update(score: CandidateScore, allowed: Sequence[Action]) -> Action:
    """The paper's ablation Shift+IS: the actor decides only between *continue* and *stop & update*."""
    return Action.CONTINUE if likeliest(score, allowed) is Action.CONTINUE else Action.UPDATE


ABLATIONS: dict[str, Policy] = {
    "shift": lambda score, allowed: Action.IGNORE,
    "shift-update": lambda score, allowed: Action.UPDATE,
    "shift-is": iterate_and_update,
    "thresholds": by_thresholds,
}
"""The policies that replace the actor, by the names of their trackers."""
