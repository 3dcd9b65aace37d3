"""Compares the selector's accuracy with that of its baselines at five CPU budgets, and plots the result.

The baselines are a single tracker, a model on every Nth frame, and a model on random frames. Each sequence is tracked
forwards and backwards.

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

from drlis_tracker_ros import Box, Estimate
from drlis_tracker_ros.core.frame import Frame
from drlis_tracker_ros.core.tracker import BoxTracker
from drlis_tracker_ros.datasets.clips import Clip, find_clips
from drlis_tracker_ros.datasets.footage import open_footage
from drlis_tracker_ros.evaluation.metrics import success_curve
from drlis_tracker_ros.registry import MODELS, create_box_tracker
from drlis_tracker_ros.trackers.light.flow import LucasKanadeTracker
from drlis_tracker_ros.trackers.light.patches import PatchPair, cut_patch, move_between

BUDGETS = [("drlis-large", 1), ("drlis-large", 0.5), ("drlis", 1), ("drlis", 1 / 3), ("drlis", 0.2)]
"""Each budget is a share of what a model costs on this machine."""
GAPS = {"drlis": (3, 4, 5, 6, 8, 9, 10), "drlis-large": (2, 3, 4, 8)}
"""For each model, the values of N that are tried when it runs on every Nth frame."""
SEEDS = 5
"""The number of runs over which a random mix is averaged."""
FIRST_BOX_SHIFTS = (0.0, 0.005, -0.005)
"""Shifts of the first box, as shares of its size. Runs are averaged over them, as one can be off by 0.01 of AUC."""

LabelledSequence = list[tuple[Frame, Box]]
Setup = tuple
"""The arguments of `build`."""
Results = dict[Setup, tuple[float, float]]
"""The success AUC and the CPU milliseconds a frame of each setup."""


class ScheduledTracker:
    """A baseline that runs a model on the frames that `schedule()` marks, and Lucas-Kanade on the others.

    Unlike the selector, it spends no time on measuring the flow or on checking boxes.
    """

    def __init__(self, model: str, schedule: Callable[[], Iterator[bool]]) -> None:
        self._model, self._schedule, self._light = create_box_tracker(model, "cpu"), schedule, LucasKanadeTracker()

    def init(self, frame: Frame, box: Box) -> Estimate:
        self._due = self._schedule()
        return self._remember(frame, self._model.init(frame, box))

    def update(self, frame: Frame) -> Estimate:
        if next(self._due):
            return self._remember(frame, self._model.update(frame))
        last = self._last
        if last.lost:
            return last
        offset = move_between(self._patch_box, last.box)
        patches = PatchPair(frame, last.box, cut_patch(frame, last.box), self._patch, offset)
        box = self._light.predict(patches) or last.box
        self._model.propagate(box)
        self._patch, self._patch_box, self._last = (
            patches.current,
            last.box,
            Estimate(box, False, last.confidence, "lk"),
        )
        return self._last

    def _remember(self, frame: Frame, estimate: Estimate) -> Estimate:
        self._patch, self._patch_box, self._last = cut_patch(frame, estimate.box), estimate.box, estimate
        return estimate


def build(kind: str, name: str, setting: float | None = None, seed: int = 0) -> BoxTracker:
    """Returns a tracker. `setting` is N for every Nth frame, the model's share for a random mix, or else a budget."""
    if kind == "every Nth frame":
        return ScheduledTracker(name, lambda: (index % setting == 0 for index in itertools.count(1)))
    if kind == "random mix":
        rng = random.Random(seed)
        return ScheduledTracker(name, lambda: iter(lambda: rng.random() < setting, None))
    return create_box_tracker(name, "cpu", budget_ms=setting)


def load_sequence(clip: Clip) -> LabelledSequence:
    return [(entry.frame, clip.tracks[0].boxes[entry.number]) for entry in open_footage(clip.footage)]


def track(tracker: BoxTracker, sequence: LabelledSequence, shift: float = 0.0) -> tuple[np.ndarray, np.ndarray]:
    """Tracks a sequence, and returns the boxes and the CPU milliseconds of each update."""
    boxes, times = [tracker.init(sequence[0][0], sequence[0][1].shifted([shift] * 4)).box], []
    for frame, _ in sequence[1:]:
        started = time.thread_time()
        boxes.append(tracker.update(frame).box)
        times.append(1e3 * (time.thread_time() - started))
    return np.array(boxes), np.array(times)


def run_clip(clip: Clip, setups: list[Setup]) -> list[np.ndarray]:
    """Returns the AUC, the total milliseconds and the number of frames of each setup, as means over its runs."""
    cv2.setNumThreads(1)
    forward, rows = load_sequence(clip), []
    for setup in setups:
        tracker = build(*setup)
        runs = [
            (*track(tracker, sequence, shift), np.array([box for _, box in sequence]))
            for sequence in (forward, forward[::-1])
            for shift in (FIRST_BOX_SHIFTS[:1] if setup[0] == "random mix" else FIRST_BOX_SHIFTS)
        ]
        rows.append(np.mean([(success_curve(b, truth).mean(), t.sum(), len(t)) for b, t, truth in runs], 0))
    return rows


def measure(clips: list[Clip], setups: list[Setup]) -> Results:
    with multiprocessing.get_context("spawn").Pool() as pool:
        auc, spent, frames = np.mean(pool.starmap(run_clip, [(clip, setups) for clip in clips], chunksize=1), 0).T
    return dict(zip(setups, zip(auc.tolist(), (spent / frames).tolist(), strict=True), strict=True))


def random_mixes(clips: list[Clip], budgets: list[float], fixed: Results) -> Results:
    """Measures a random mix at each budget, with the model that did best on every Nth frame, at a share that fits."""
    light, setups = fixed["single tracker", "lk"][1], []
    for budget in budgets:
        _, model, gap = best(fixed, ("every Nth frame",), budget)
        model_cost = (fixed["every Nth frame", model, gap][1] - light) * gap
        if (share := 0.95 * (budget - light) / model_cost) < 0.8:
            setups.append(("random mix", model, share))
    found = measure(clips, [(*setup, seed) for setup in setups for seed in range(SEEDS)])
    return {setup: tuple(np.mean([found[(*setup, seed)] for seed in range(SEEDS)], 0)) for setup in setups}


def best(results: Results, kinds: tuple[str, ...], budget: float) -> Setup:
    """Returns the most accurate setup of these kinds that keeps within the budget."""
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
        # A single tracker is a special case of each baseline.
        curves[kind] = [results[best(results, (kind, "single tracker"), budget)] for budget in budgets]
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
