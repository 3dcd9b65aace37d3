"""Lines 3 to 13 of Algorithm 1: the real tracking loop plays a scenario, and every decision is noted."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from ..drlis.engine import Backend, Engine, Verdict
from ..drlis.loop import DrlisTracker
from ..drlis.policies import by_thresholds
from ..geometry import Box
from ..tracker import Action
from .pairs import pick
from .staging import Moment

GAMMA = 0.95
EXPLORE = 0.04
PATIENCE = 25
"""Frames for which an episode waits for a lost target to be found."""
NO_ACTION = -1


class Experience(NamedTuple):
    """One row a judged box. The row after a decision is the next decision."""

    state: Tensor
    truth: Tensor  # (4,) centre and size, relative to the box's
    visible: Tensor
    may_shift: Tensor
    action: Tensor  # NO_ACTION where nothing follows: a restart's candidates, and an episode's last row
    discount: Tensor  # of the next row's value
    advice: Tensor  # what the thresholds would do

    def rows(self, index: Tensor | slice) -> Experience:
        return Experience(*(column[index] for column in self))


class Decision(NamedTuple):
    verdict: Verdict
    may_shift: bool
    action: int
    advice: int


class Explorer(Engine):
    """An engine, and the policy for it, that keep what they were asked about."""

    def __init__(self, backend: Backend, rng: Generator, follow_rule: bool) -> None:
        super().__init__(backend)
        self._rng, self._follow_rule = rng, follow_rule
        self.decisions: list[Decision] = []
        self.candidates: list[Decision] = []

    def best(self, verdicts: Sequence[Verdict]) -> int:
        noted = (pick(verdicts, self._rng), verdicts[0])
        self.candidates += [Decision(v, True, NO_ACTION, by_thresholds(v, tuple(Action))) for v in noted]
        return super().best(verdicts)

    def decide(self, verdict: Verdict, allowed: Sequence[Action]) -> Action:
        """Draws from Eq. 3, and now and then at random."""
        action = advice = by_thresholds(verdict, allowed)
        if self._rng.random() < EXPLORE:
            action = pick(allowed, self._rng)
        elif not self._follow_rule:
            noisy = verdict.logits + self._rng.gumbel(size=len(Action))
            action = max(allowed, key=lambda choice: noisy[choice])
        self.decisions.append(Decision(verdict, Action.CONTINUE in allowed, action, advice))
        return action


def play(
    backend: Backend, scenario: Iterator[Moment], rng: Generator, follow_rule: bool
) -> tuple[Experience, dict[str, float]] | None:
    """The episode's rows and figures, if the scenario is long enough to have any."""
    explorer = Explorer(backend, rng, follow_rule)
    tracker = DrlisTracker("training", explorer, explorer.decide)
    first = next(scenario)
    assert first.truth is not None
    tracker.init(first.frame, first.truth)
    chain: list[tuple[Decision, Box | None, float]] = []
    spare = []
    overlaps, missed, claimed, failed = [], 0, 0, False
    for frame, truth in scenario:
        estimate = tracker.update(frame)
        # Time passes between frames; a shift or a restart pays its CPU cost instead.
        chain += [(d, truth, GAMMA if d is explorer.decisions[-1] else 1.0) for d in explorer.decisions]
        spare += [(d, truth, 0.0) for d in explorer.candidates]
        explorer.decisions, explorer.candidates = [], []
        overlaps.append(estimate.box.iou(truth) if truth and not estimate.lost else 0.0)
        missed += estimate.lost and truth is not None
        claimed = 0 if estimate.lost else claimed + 1
        failed = claimed >= 5 and fmean(overlaps[-5:]) < 0.2
        if failed or missed > PATIENCE:
            break
    if not chain:
        return None
    last, truth, _ = chain[-1]
    chain[-1] = (last._replace(action=NO_ACTION), truth, 0.0)
    rows = [
        (d.verdict.state, _relative(d.verdict.box, t), t is not None, *d[1:3], g, d.advice) for d, t, g in chain + spare
    ]
    columns = (torch.from_numpy(np.array(column, np.float32)) for column in zip(*rows, strict=True))
    return Experience(*columns), {"iou": fmean(overlaps), "missed": missed / len(overlaps), "failed": failed}


def _relative(box: Box, truth: Box | None) -> tuple[float, float, float, float]:
    dx, dy, dw, dh = box.shift_to(truth or box)
    return dx, dy, math.exp(dw), math.exp(dh)
