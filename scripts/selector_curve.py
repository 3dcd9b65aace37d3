"""The selector against its baselines at five budgets, forwards and backwards.

python scripts/selector_curve.py SEQUENCES CURVE.png
"""

import itertools
import multiprocessing
import random
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import matplotlib.pyplot as plt
import numpy as np

from drlis_tracker_ros import Box, Estimate, Tracker, create_tracker
from drlis_tracker_ros.evaluation.metrics import success_curve
from drlis_tracker_ros.frame import Frame
from drlis_tracker_ros.light.flow import LucasKanade
from drlis_tracker_ros.light.glance import Glance, move_between, patch_of
from drlis_tracker_ros.registry import MODELS
from drlis_tracker_ros.sources.clips import Clip, find_clips
from drlis_tracker_ros.sources.footage import open_footage

BUDGETS = [("drlis-large", 1), ("drlis-large", 0.5), ("drlis", 1), ("drlis", 1 / 3), ("drlis", 0.2)]
GAPS = {"drlis": (3, 4, 5, 6, 8, 9, 10), "drlis-large": (2, 3, 4, 8)}
SEEDS = 5
NUDGES = (0.0, 0.005, -0.005)
"""Of the first box, in its sizes. Near ties decide whole sequences, so one run can be off by 0.01."""

Moments = list[tuple[Frame, Box]]
Setup = tuple
"""The arguments of `build`."""
Results = dict[Setup, tuple[float, float]]
"""AUC, and milliseconds a frame."""


class Scheduled:
    """A model on the frames that `schedule()` marks, and Lucas-Kanade between. It pays for no flow and no check."""

    def __init__(self, model: str, schedule: Callable[[], Iterator[bool]]) -> None:
        self._model, self._schedule, self._light = create_tracker(model, "cpu"), schedule, LucasKanade()

    def init(self, frame: Frame, box: Box) -> Estimate:
        self._due = self._schedule()
        return self._anchored(frame, self._model.init(frame, box))

    def update(self, frame: Frame) -> Estimate:
        if next(self._due):
            return self._anchored(frame, self._model.update(frame))
        last = self._last
        if last.lost:
            return last
        glance = Glance(frame, last.box, patch_of(frame, last.box), self._before, move_between(self._place, last.box))
        box = self._light.follow(glance) or last.box
        self._model.carry(box)
        self._before, self._place, self._last = glance.patch, last.box, Estimate(box, False, last.confidence, "lk")
        return self._last

    def _anchored(self, frame: Frame, estimate: Estimate) -> Estimate:
        self._before, self._place, self._last = patch_of(frame, estimate.box), estimate.box, estimate
        return estimate


def build(kind: str, name: str, setting: float | None = None, seed: int = 0) -> Tracker:
    if kind == "every Nth frame":
        return Scheduled(name, lambda: (index % setting == 0 for index in itertools.count(1)))
    if kind == "random mix":
        rng = random.Random(seed)
        return Scheduled(name, lambda: iter(lambda: rng.random() < setting, None))
    return create_tracker(name, "cpu", budget_ms=setting)


def moments_of(clip: Clip) -> Moments:
    return [(shot.frame, clip.tracks[0].boxes[shot.number]) for shot in open_footage(clip.footage)]


def follow(tracker: Tracker, moments: Moments, nudge: float = 0.0) -> tuple[np.ndarray, np.ndarray]:
    """The boxes, and each update's CPU milliseconds."""
    boxes, times = [tracker.init(moments[0][0], moments[0][1].shifted([nudge] * 4)).box], []
    for frame, _ in moments[1:]:
        started = time.thread_time()
        boxes.append(tracker.update(frame).box)
        times.append(1e3 * (time.thread_time() - started))
    return np.array(boxes), np.array(times)


def run_clip(clip: Clip, setups: list[Setup]) -> list[np.ndarray]:
    cv2.setNumThreads(1)
    forward, rows = moments_of(clip), []
    for setup in setups:
        tracker = build(*setup)
        runs = [
            (*follow(tracker, moments, nudge), np.array([box for _, box in moments]))
            for moments in (forward, forward[::-1])
            for nudge in (NUDGES[:1] if setup[0] == "random mix" else NUDGES)
        ]
        rows.append(np.mean([(success_curve(b, truth).mean(), t.sum(), len(t)) for b, t, truth in runs], 0))
    return rows


def measure(clips: list[Clip], setups: list[Setup]) -> Results:
    with multiprocessing.get_context("spawn").Pool() as pool:
        auc, spent, frames = np.mean(pool.starmap(run_clip, [(clip, setups) for clip in clips], chunksize=1), 0).T
    return dict(zip(setups, zip(auc.tolist(), (spent / frames).tolist(), strict=True), strict=True))


def random_mixes(clips: list[Clip], budgets: list[float], fixed: Results) -> Results:
    """At each budget, for the model that did better on every Nth frame, and with the share that just fits."""
    light, setups = fixed["single tracker", "lk"][1], []
    for budget in budgets:
        _, model, gap = best(fixed, ("every Nth frame",), budget)
        each = (fixed["every Nth frame", model, gap][1] - light) * gap
        if (share := 0.95 * (budget - light) / each) < 0.8:
            setups.append(("random mix", model, share))
    found = measure(clips, [(*setup, seed) for setup in setups for seed in range(SEEDS)])
    return {setup: tuple(np.mean([found[(*setup, seed)] for seed in range(SEEDS)], 0)) for setup in setups}


def best(results: Results, kinds: tuple[str, ...], budget: float) -> Setup:
    fitting = [setup for setup, (_, cost) in results.items() if setup[0] in kinds and cost <= budget]
    return max(fitting, key=lambda setup: results[setup][0])


def main(sequences: str, picture: str) -> None:
    clips = find_clips(Path(sequences))
    setups = [("single tracker", name) for name in (*MODELS, "lk", "flow", "ivt")]
    results = measure(clips, setups + [("every Nth frame", name, gap) for name in GAPS for gap in GAPS[name]])
    budgets = [share * results["single tracker", model][1] for model, share in BUDGETS]
    results |= measure(clips, [("selector", "selector", budget) for budget in budgets])
    results |= random_mixes(clips, budgets, results)
    for setup, (auc, cost) in results.items():
        print(*setup, f"AUC {auc:.3f} at {cost:.3f} ms", sep="\t")

    curves = {"selector": [results["selector", "selector", budget] for budget in budgets]}
    for kind in ("every Nth frame", "random mix", "single tracker"):
        curves[kind] = [results[best(results, (kind, "single tracker"), budget)] for budget in budgets]  # a mix of one
    for index, (model, share) in enumerate(BUDGETS):
        spent = curves["selector"][index][1] / budgets[index]
        scores = "  ".join(f"{kind} {curve[index][0]:.3f}" for kind, curve in curves.items())
        print(f"{share:.0%} of {model}, {budgets[index]:.2f} ms: spent {spent:.2f} of it  {scores}")
    _, axes = plt.subplots(figsize=(6.4, 3.6), layout="constrained")
    for kind, curve in curves.items():
        points = sorted(zip(budgets, (auc for auc, _ in curve), strict=True))
        axes.plot(*zip(*points, strict=True), "o-" if kind == "selector" else ".--", label=kind)
    axes.set(xscale="log", xlabel="Budget, CPU ms a frame", ylabel="Success AUC, both ways")
    axes.set_xticks([0.3, 0.5, 1, 2], ["0.3", "0.5", "1", "2"])
    axes.legend()
    plt.savefig(picture)


if __name__ == "__main__":
    main(*sys.argv[1:])
