"""Learning the selector's policy: choices at random, Q-learning at each price, and a trial of each result."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from tqdm import trange

from ..drlis.loop import DrlisTracker
from ..light.glance import Glance
from ..registry import open_models
from ..selector.assembly import available_followers, light_names
from ..selector.meter import Meter
from ..selector.plan import PARTS, ROWS, Plan, State, state_of
from ..selector.policy import Ladder, Level, write_policy
from ..selector.switch import Switch
from .q_learning import Step, q_values
from .run import Run
from .takes import Take, Takes

PRICES = (0.003, 0.012, 0.025, 0.04, 0.055, 0.07, 0.085, 0.1, 0.115, 0.13, 0.145, 0.16, 0.18, 0.21, 0.26, 0.4)
SOFTNESS = 0.002
MIXES = (0.06, 0.12, 0.25, 0.5)
"""The model's share of the frames in each random run."""
LIGHT_ODDS = {"lk": 8.0, "flow": 1.0, "ivt": 1.0, "haar": 4.0}
OFF_TARGET = 0.9
SEARCH_EVERY = 8
USUAL_COSTS = {"drlis": 1.3, "drlis-large": 2.6, "lk": 0.06, "flow": 0.1, "ivt": 0.33, "haar": 2.0}
"""Their ratios price the frames to come. The frame at hand is priced at run time, by what is measured then."""

log = logging.getLogger(__name__)

Errors = NDArray[np.float64]


class Decision(NamedTuple):
    frame: int
    state: State
    choice: str
    overruled: bool
    """The light tracker failed its check, so the model had the frame too."""


class Recorder(Switch):
    """Its costs do not depend on the clock, so that a run repeats."""

    def __init__(self, model: DrlisTracker, costs: dict[str, float]) -> None:
        super().__init__({model.name: model}, available_followers(), Meter(1, costs))
        self.uses: Counter[str] = Counter()
        """Of the frames that the plan decided. Searches depend on the footage, and would swamp the cheap levels."""
        self.decided: tuple[State, str] | None = None

    def choose(self, glance: Glance, drift: float, confidence: float) -> str:
        name = super().choose(glance, drift, confidence)
        self.decided = state_of(glance.speed(), self.run, drift, confidence), name
        return name

    def play(self, take: Take, plan: Plan, seed: int = 0) -> tuple[Errors, list[Decision]]:
        """Each frame's 1 - IoU, and the decisions."""
        self.plan = plan
        self.init(*take[0])
        self.rng.seed(seed)
        errors: list[float] = []
        decisions: list[Decision] = []
        for index, (frame, truth) in enumerate(take[1:]):
            self.decided = None
            estimate = self.update(frame)
            errors.append(1 - estimate.box.iou(truth))
            if self.decided or not plan.values:
                self.uses[estimate.tracker] += 1
            if self.decided:
                state, name = self.decided
                decisions.append(Decision(index, state, name, name != estimate.tracker))
        return np.array(errors), decisions


def explore(recorder: Recorder, take: Take, choices: list[str], rng: Generator) -> tuple[float, list[Step]]:
    """The model's error alone, and steps of random runs. Their errors are taken less the model's on the same frame."""
    alone, steps = recorder.play(take, Plan(choices[:1]))[0], []
    light = np.array([LIGHT_ODDS[name] * (name in recorder.costs) for name in choices[1:]])
    for share in MIXES:
        odds = np.log(np.append(share, (1 - share) * light / light.sum()) + 1e-99)
        plan = Plan(choices, [(odds / len(PARTS)).tolist()] * len(ROWS), [0.0] * len(odds))
        errors, decisions = recorder.play(take, plan, int(rng.integers(2**31)))
        for (index, state, name, overruled), (_, following, _, _) in pairwise(decisions):
            if alone[index] > OFF_TARGET:
                break
            gone = errors[index : index + 10].min() > OFF_TARGET
            # A search is not charged to the look that began it, or the policy learns not to look when in doubt.
            error = float(errors[index] - alone[index])
            steps.append(Step(state, choices.index(name), error, float(overruled), None if gone else following))
            if gone:
                break
    return float(alone.mean()), steps


def learn_ladder(model: DrlisTracker, takes: Takes, run: Run) -> Ladder:
    names = model.name, *light_names()
    costs = {name: USUAL_COSTS[name] / USUAL_COSTS[model.name] for name in names}
    recorder, choices, alone, steps = Recorder(model, costs), list(costs), [], []
    for index in trange(run.takes, desc=f"{model.name}: exploring", unit="take", disable=None):
        rng = np.random.default_rng([run.seed, 2, index])
        error, found = explore(recorder, takes.draw(rng), choices, rng)
        alone.append(error)
        steps += found
    tables = [q_values(steps, np.array(list(costs.values())), price, run.discount) for price in PRICES]
    levels = [Level(p, 0.0, [], (q - q[:, :1]).round(4).tolist()) for p, q in zip(PRICES, tables, strict=True)]
    ladder = Ladder(choices, SOFTNESS, [Level(0.0, 0.0, [], []), *levels])
    return ladder._replace(levels=_tried(ladder, recorder, takes, alone, run))


def _tried(ladder: Ladder, recorder: Recorder, takes: Takes, alone: Sequence[float], run: Run) -> list[Level]:
    """The levels with their uses and errors. The errors are fitted to a curve in the cost, as each alone is noisy."""
    uses: list[Counter[str]] = [Counter() for _ in ladder.levels]
    excess, count = np.zeros(len(uses)), -(-run.takes // 4)
    for index in trange(count, desc=f"{ladder.choices[0]}: trying", unit="take", disable=None):
        take = takes.draw(np.random.default_rng([run.seed, 2, index]))
        for number, level in enumerate(ladder.levels):
            recorder.uses = uses[number]
            errors, _ = recorder.play(take, ladder.plan(level, recorder.meter.costs, SEARCH_EVERY), index)
            excess[number] += (errors.mean() - alone[index]) / count
    shares = np.array([[used[name] / max(used.total(), 1) for name in ladder.choices] for used in uses])
    shares[:, 0] = shares[:, 0].clip(1e-3)
    spending = shares @ [recorder.meter.costs[name] for name in ladder.choices]
    gaps = (1 / spending - 1).clip(0)
    fitted = fmean(alone) + gaps * max(gaps @ excess / (gaps @ gaps + 1e-9), 0.0)
    log.info("%s: cost %s, excess error %s", ladder.choices[0], spending.round(2), excess.round(3))
    rows = zip(ladder.levels, fitted.round(4).tolist(), shares.round(4).tolist(), strict=True)
    levels = [level._replace(error=error, uses=used) for level, error, used in rows]
    return [levels[index] for index in np.argsort(-spending)]


def train_selector(run: Run) -> None:
    takes = Takes(run)
    ladders = [learn_ladder(model, takes, run) for model in open_models(run.device, 1, run.start_from).values()]
    recipe = {name: getattr(run, name) for name in ("seed", "takes", "discount", "leave_out")}
    write_policy(run.out / "policy.json", ladders, recipe)
    log.info("saved %s", run.out / "policy.json")
