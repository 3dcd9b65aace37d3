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
from ..selector.plan import STATES, Plan, state_of
from ..selector.policy import Ladder, Level, write_policy
from ..selector.switch import Switch
from .q_learning import Step, q_values
from .run import Run
from .takes import Take, Takes

PRICES = (0.003, 0.02, 0.045, 0.08, 0.13, 0.19, 0.28, 0.6)
SOFTNESS = 0.002
MIXES = (0.06, 0.12, 0.25, 0.5)
"""The model's share of the frames in each random run."""
LIGHT_ODDS = {"lk": 8.0, "flow": 1.0, "ivt": 1.0, "haar": 4.0}
OFF_TARGET = 0.9
SEARCH_EVERY = 8
USUAL_COSTS = {"drlis": 1.6, "drlis-large": 3.4, "lk": 0.1, "flow": 0.12, "ivt": 0.33, "haar": 2.0}
"""Their ratios price the frames to come. The frame at hand is priced at run time, by what is measured then."""

log = logging.getLogger(__name__)

Errors = NDArray[np.float64]


class Decision(NamedTuple):
    frame: int
    state: int
    choice: str
    extra_cost: float


class Recorder(Switch):
    """It counts each tracker's frames, with costs that do not depend on the clock, so that a run repeats."""

    def __init__(self, model: DrlisTracker, costs: dict[str, float]) -> None:
        super().__init__({model.name: model}, available_followers(), Meter(1, costs))
        self.uses: Counter[str] = Counter()
        self.decided: tuple[int, str] | None = None

    def choose(self, glance: Glance, confidence: float) -> str:
        name = super().choose(glance, confidence)
        self.decided = state_of(glance.speed(), self.run, confidence), name
        return name

    def play(self, take: Take, plan: Plan, seed: int = 0) -> tuple[Errors, list[Decision]]:
        """Each frame's 1 - IoU, and the decisions."""
        self.plan, costs = plan, self.meter.costs
        self.init(*take[0])
        self.rng.seed(seed)
        errors: list[float] = []
        decisions: list[Decision] = []
        for index, (frame, truth) in enumerate(take[1:]):
            self.decided = None
            estimate = self.update(frame)
            spent = self.meter.drain()[1]
            errors.append(1 - estimate.box.iou(truth))
            self.uses[estimate.tracker] += round(spent / costs[estimate.tracker])
            if self.decided:
                state, name = self.decided
                decisions.append(Decision(index, state, name, max(spent - costs[name], 0.0)))
        return np.array(errors), decisions


def explore(recorder: Recorder, take: Take, choices: list[str], rng: Generator) -> tuple[float, list[Step]]:
    """The model's error alone, and steps of random runs. Their errors are taken less the model's on the same frame."""
    alone, steps = recorder.play(take, Plan(choices[:1]))[0], []
    light = np.array([LIGHT_ODDS[name] * (name in recorder.costs) for name in choices[1:]])
    for share in MIXES:
        odds = np.log(np.append(share, (1 - share) * light / light.sum()) + 1e-99).tolist()
        plan = Plan(choices, [odds] * len(STATES), [0.0] * len(odds))
        errors, decisions = recorder.play(take, plan, int(rng.integers(2**31)))
        for (index, state, name, extra), (then, following, _, _) in pairwise(decisions):
            if alone[index] > OFF_TARGET:
                break
            gone = errors[index : index + 10].min() > OFF_TARGET
            error = float((errors - alone)[index : index + 1 if gone else then].sum())
            steps.append(Step(state, choices.index(name), error, extra, -1 if gone else following))
            if gone:
                break
    return float(alone.mean()), steps


def learn_ladder(model: DrlisTracker, takes: Takes, run: Run) -> Ladder:
    costs = {name: USUAL_COSTS[name] / USUAL_COSTS[model.name] for name in (model.name, *light_names())}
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
    """The levels with their uses and errors. The errors are fitted to the gap between looks, as each alone is noisy."""
    uses: list[Counter[str]] = [Counter() for _ in ladder.levels]
    excess, frames, count = np.zeros(len(uses)), 0, -(-run.takes // 4)
    for index in trange(count, desc=f"{ladder.choices[0]}: trying", unit="take", disable=None):
        take = takes.draw(np.random.default_rng([run.seed, 2, index]))
        frames += len(take) - 1
        for number, level in enumerate(ladder.levels):
            recorder.uses = uses[number]
            errors, _ = recorder.play(take, ladder.plan(level, recorder.meter.costs, SEARCH_EVERY), index)
            excess[number] += (errors.mean() - alone[index]) / count
    shares = np.array([[used[name] / frames for name in ladder.choices] for used in uses])
    shares[:, 0] = shares[:, 0].clip(1e-3)
    gaps = (1 / shares[:, 0] - 1).clip(0)
    fitted = fmean(alone) + gaps * max(gaps @ excess / (gaps @ gaps + 1e-9), 0.0)
    log.info("%s: looks %s, excess error %s", ladder.choices[0], shares[:, 0].round(2), excess.round(3))
    rows = zip(ladder.levels, fitted.round(4).tolist(), shares.round(4).tolist(), strict=True)
    levels = [level._replace(error=error, uses=used) for level, error, used in rows]
    return sorted(levels, key=lambda level: -level.uses[0])


def train_selector(run: Run) -> None:
    takes = Takes(run)
    ladders = [learn_ladder(model, takes, run) for model in open_models(run.device, 1, run.start_from).values()]
    recipe = {name: getattr(run, name) for name in ("seed", "takes", "discount", "leave_out")}
    write_policy(run.out / "policy.json", ladders, recipe)
    log.info("saved %s", run.out / "policy.json")
