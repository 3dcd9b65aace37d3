"""Learns the selector's policy for each model, in three steps.

1. Play sequences under random plans, and record the transitions.
2. Learn Q from those transitions at each price of CPU time. Each price gives one level of the policy.
3. Play sequences under each level, to measure its error and how often it uses each tracker.
"""

from __future__ import annotations

import logging
import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean

import numpy as np
from numpy.random import Generator
from tqdm import trange

from ...registry import create_motion_trackers, load_models
from ...trackers.drlis.loop import DrlisTracker
from ...trackers.selector.plan import ROWS, STATE_PARTS, SelectionPlan
from ...trackers.selector.policy import ModelPolicy, PolicyLevel, write_policy
from ..run import TrainingOptions
from .q_learning import SelectorTransition, q_values
from .recording import RecordingSwitch
from .sequences import LabelledSequence, SequenceSampler
from .tuning import TUNING

log = logging.getLogger(__name__)


def train_selector(run: TrainingOptions) -> None:
    """Learns a policy for each model, and writes them to `policy.json` in the run's folder."""
    sampler = SequenceSampler(run)
    models = load_models(run.device, 1, run.start_from).values()
    policies = [learn_model_policy(model, sampler, run) for model in models]
    recipe = {name: getattr(run, name) for name in ("seed", "takes", "discount", "leave_out")}
    write_policy(run.out / "policy.json", policies, recipe)
    log.info("saved %s", run.out / "policy.json")


def learn_model_policy(model: DrlisTracker, sampler: SequenceSampler, run: TrainingOptions) -> ModelPolicy:
    """Takes the three steps for one model. Costs are counted in frames of that model."""
    motion_trackers, typical = create_motion_trackers(), TUNING.typical_costs
    choices = [model.name, *motion_trackers]
    costs = {name: typical[name] / typical[model.name] for name in choices}
    switch, model_errors, transitions = RecordingSwitch(model, motion_trackers, costs), [], []
    for index in trange(run.takes, desc=f"{model.name}: exploring", unit="sequence", disable=None):
        rng = _sequence_rng(run, index)
        model_error, recorded = explore(switch, sampler.draw(rng), choices, rng)
        model_errors.append(model_error)
        transitions += recorded

    levels = [PolicyLevel(0.0, 0.0, [], [])]  # at a price of 0, the model has every frame
    for price in TUNING.prices:
        q = q_values(transitions, np.array(list(costs.values())), price, run.discount)
        levels.append(PolicyLevel(price, 0.0, [], (q - q[:, :1]).round(4).tolist()))
    policy = ModelPolicy(choices, TUNING.softness, levels)
    return policy._replace(levels=_evaluate_levels(policy, switch, sampler, model_errors, run))


def explore(
    switch: RecordingSwitch, sequence: LabelledSequence, choices: list[str], rng: Generator
) -> tuple[float, list[SelectorTransition]]:
    """Returns the mean error of the model alone on `sequence`, and the transitions of several random plans on it.

    A transition's error is its excess over the model's on the same frame, which takes out how hard the footage is.
    """
    model_errors, transitions = switch.play(sequence, SelectionPlan(choices[:1]))[0], []
    light_odds = np.array([TUNING.light_odds[name] * (name in switch.costs) for name in choices[1:]])
    for share in TUNING.model_shares:
        log_odds = np.log(np.append(share, (1 - share) * light_odds / light_odds.sum()) + 1e-99)
        plan = SelectionPlan(choices, [(log_odds / len(STATE_PARTS)).tolist()] * len(ROWS), [0.0] * len(choices))
        errors, decisions = switch.play(sequence, plan, int(rng.integers(2**31)))
        for decision, following in pairwise(decisions):
            index = decision.frame
            if model_errors[index] > TUNING.off_target_error:
                break
            ends = errors[index : index + TUNING.off_target_frames].min() > TUNING.off_target_error
            # A search is not charged to the decision that led to it. If it were, the policy would learn to avoid the
            # model just when the target is in doubt.
            excess, extra_cost = float(errors[index] - model_errors[index]), float(decision.failed_check)
            choice, next_state = choices.index(decision.choice), None if ends else following.state
            transitions.append(SelectorTransition(decision.state, choice, excess, extra_cost, next_state))
            if ends:
                break
    return float(model_errors.mean()), transitions


def _evaluate_levels(
    policy: ModelPolicy,
    switch: RecordingSwitch,
    sampler: SequenceSampler,
    model_errors: Sequence[float],
    run: TrainingOptions,
) -> list[PolicyLevel]:
    """Returns the policy's levels with their `uses` and `error` filled in, the most expensive first."""
    costs, count = switch.meter.costs, math.ceil(TUNING.evaluation_share * run.takes)
    uses: list[Counter[str]] = [Counter() for _ in policy.levels]
    excess_errors = np.zeros(len(policy.levels))
    for index in trange(count, desc=f"{policy.model}: evaluating", unit="sequence", disable=None):
        sequence = sampler.draw(_sequence_rng(run, index))
        for number, level in enumerate(policy.levels):
            switch.uses = uses[number]
            errors, _ = switch.play(sequence, policy.plan(level, costs, TUNING.search_every), index)
            excess_errors[number] += (errors.mean() - model_errors[index]) / count
    shares = np.array([[used[name] / max(used.total(), 1) for name in policy.choices] for used in uses])
    shares[:, 0] = shares[:, 0].clip(1e-3)  # a policy file must give the model some share at every level
    level_costs = shares @ [costs[name] for name in policy.choices]
    log.info("%s: cost %s, excess error %s", policy.model, level_costs.round(2), excess_errors.round(3))

    # One level's error is noisy, so the excess errors are fitted as proportional to the gap between runs of the model.
    gaps = (1 / level_costs - 1).clip(0)
    fitted_errors = fmean(model_errors) + gaps * max(gaps @ excess_errors / (gaps @ gaps + 1e-9), 0.0)
    rows = zip(policy.levels, fitted_errors.round(4).tolist(), shares.round(4).tolist(), strict=True)
    levels = [level._replace(error=error, uses=used) for level, error, used in rows]
    return [levels[index] for index in np.argsort(-level_costs)]


def _sequence_rng(run: TrainingOptions, index: int) -> Generator:
    """Returns the generator that draws a run's sequence of this number, so that step 3 can draw those of step 1."""
    return np.random.default_rng([run.seed, 2, index])
