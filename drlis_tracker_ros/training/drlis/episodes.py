"""Lines 3 to 13 of Algorithm 1: the real tracking loop plays an episode, and every decision is recorded."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from ...core.geometry import Box
from ...core.tracker import Action
from ...trackers.drlis.engine import Backend, CandidateScore, Engine
from ...trackers.drlis.loop import DrlisTracker
from ...trackers.drlis.policies import by_thresholds
from .episode_augmentation import EpisodeFrame
from .pairs import pick
from .tuning import ACTOR_CRITIC

NO_ACTION = -1
"""The action of a row that no decision follows: a restart's candidate, or the last row of an episode."""


class Experience(NamedTuple):
    """A table with one row for each scored box. The row after a decision is the next decision of its episode.

    The field names are keys in the checkpoints.
    """

    state: Tensor
    truth: Tensor
    """The ground truth's centre and size (4 values), relative to the box's."""
    visible: Tensor
    """1 if the frame shows the target, else 0."""
    may_shift: Tensor
    """1 if *continue* was allowed, else 0."""
    action: Tensor
    """The `Action` that the loop took, or `NO_ACTION`."""
    discount: Tensor
    """The factor on the next row's value."""
    advice: Tensor
    """The `Action` that the policy `by_thresholds` would have taken."""

    def rows(self, index: Tensor | slice) -> Experience:
        return Experience(*(column[index] for column in self))


class ActorDecision(NamedTuple):
    """One scored box, with the fields of `Experience` that are known without the ground truth."""

    score: CandidateScore
    may_shift: bool
    action: int
    advice: int


class RecordingEngine(Engine):
    """An engine with an exploring policy, `choose_action`. It records each decision, and some restart candidates.

    With `use_thresholds`, the thresholds decide in place of the actor.
    """

    def __init__(self, backend: Backend, rng: Generator, use_thresholds: bool) -> None:
        super().__init__(backend)
        self._rng, self._use_thresholds = rng, use_thresholds
        self.decisions: list[ActorDecision] = []
        self.candidates: list[ActorDecision] = []

    def best_candidate(self, scores: Sequence[CandidateScore]) -> int:
        """Also records the first candidate and a random one, so that the critic learns to value those it rejects."""
        for score in (pick(scores, self._rng), scores[0]):
            self.candidates.append(ActorDecision(score, True, NO_ACTION, by_thresholds(score, tuple(Action))))
        return super().best_candidate(scores)

    def choose_action(self, score: CandidateScore, allowed: Sequence[Action]) -> Action:
        """Draws an action from the actor's distribution (Eq. 3), or now and then uniformly."""
        action = advice = by_thresholds(score, allowed)
        if self._rng.random() < ACTOR_CRITIC.random_action_share:
            action = pick(allowed, self._rng)
        elif not self._use_thresholds:
            noisy_logits = score.logits + self._rng.gumbel(size=len(Action))
            action = max(allowed, key=lambda choice: noisy_logits[choice])
        self.decisions.append(ActorDecision(score, Action.CONTINUE in allowed, action, advice))
        return action


def play_episode(
    backend: Backend, frames: Iterator[EpisodeFrame], rng: Generator, use_thresholds: bool
) -> tuple[Experience, dict[str, float]] | None:
    """Tracks through `frames`, and returns the experience and the episode's figures. A single frame gives `None`.

    The discounts of the rows define the returns of Eq. 11 and 12.
    """
    engine = RecordingEngine(backend, rng, use_thresholds)
    tracker = DrlisTracker("training", engine, engine.choose_action)
    first = next(frames)
    assert first.truth is not None
    tracker.init(first.frame, first.truth)
    decisions: list[tuple[ActorDecision, Box | None, float]] = []
    candidates = []
    overlaps, missed_frames, reported_in_a_row, failed = [], 0, 0, False
    for frame, truth in frames:
        estimate = tracker.update(frame)
        # The loop overrides the policy for a candidate in another object's colours. The critic must see what was done.
        taken = zip(engine.decisions, estimate.actions[1:], strict=True)
        engine.decisions = [decision._replace(action=action) for decision, action in taken]
        # Only a frame's last decision is discounted. A shift or a restart pays a cost for its CPU time instead.
        for decision in engine.decisions:
            decisions.append((decision, truth, ACTOR_CRITIC.discount if decision is engine.decisions[-1] else 1.0))
        candidates += [(candidate, truth, 0.0) for candidate in engine.candidates]
        engine.decisions, engine.candidates = [], []

        overlaps.append(estimate.box.iou(truth) if truth and not estimate.lost else 0.0)
        missed_frames += estimate.lost and truth is not None
        reported_in_a_row = 0 if estimate.lost else reported_in_a_row + 1
        recent_iou = fmean(overlaps[-ACTOR_CRITIC.failure_frames :])
        failed = reported_in_a_row >= ACTOR_CRITIC.failure_frames and recent_iou < ACTOR_CRITIC.failure_iou
        if failed or missed_frames > ACTOR_CRITIC.max_missed_frames:
            break
    if not decisions:
        return None
    last, truth, _ = decisions[-1]
    decisions[-1] = (last._replace(action=NO_ACTION), truth, 0.0)
    figures = {"iou": fmean(overlaps), "missed": missed_frames / len(overlaps), "failed": failed}
    return _as_experience(decisions + candidates), figures


def _as_experience(records: Sequence[tuple[ActorDecision, Box | None, float]]) -> Experience:
    """Makes a table of decisions, each given with its frame's ground truth and its discount."""
    rows = [
        (score.state, _relative_truth(score.box, truth), truth is not None, may_shift, action, discount, advice)
        for (score, may_shift, action, advice), truth, discount in records
    ]
    return Experience(*(torch.from_numpy(np.array(column, np.float32)) for column in zip(*rows, strict=True)))


def _relative_truth(box: Box, truth: Box | None) -> tuple[float, float, float, float]:
    """The centre and size of `truth`, in coordinates in which `box` is the unit square around the origin."""
    dx, dy, dw, dh = box.shift_to(truth or box)
    return dx, dy, math.exp(dw), math.exp(dh)
