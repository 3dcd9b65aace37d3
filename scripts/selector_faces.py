"""The table and Fig. 3 of the selector's paper. The last sequence is the one that is plotted.

python scripts/selector_faces.py FIGURE.png SEQUENCE...
"""

import sys
from pathlib import Path

import cv2
import matplotlib.pyplot as plt
import numpy as np
from selector_curve import Moments, follow, moments_of

from drlis_tracker_ros import Tracker, create_tracker
from drlis_tracker_ros.evaluation.metrics import centre_errors
from drlis_tracker_ros.light.glance import Lookout
from drlis_tracker_ros.selector.plan import ROWS, Plan
from drlis_tracker_ros.sources.clips import find_clips

WINDOW = 15
"""Frames over which the paper averages the rate."""


def at_random() -> Tracker:
    switch, choices = create_tracker("selector", "cpu").switch, ["drlis", "ivt", "haar", "flow", "lk"]
    switch.plan = Plan(choices, [[0.0] * len(choices)] * len(ROWS), [0.0] * len(choices))
    return switch


def run(tracker: Tracker, moments: Moments) -> tuple[np.ndarray, np.ndarray]:
    """Each later frame's centre error and milliseconds."""
    boxes, times = follow(tracker, moments)
    return centre_errors(boxes, np.array([box for _, box in moments]))[1:], times


def main(picture: str, *folders: str) -> None:
    cv2.setNumThreads(1)
    sequences = [moments_of(clip) for folder in folders for clip in find_clips(Path(folder))]
    trackers = {name: create_tracker(name, "cpu") for name in ("ivt", "haar", "flow", "lk", "drlis", "drlis-large")}
    third = run(trackers["drlis"], sequences[-1])[1].mean() / 3
    trackers |= {"random": at_random(), "learned": create_tracker("selector", "cpu", budget_ms=third)}
    runs = {name: [run(tracker, moments) for moments in sequences] for name, tracker in trackers.items()}
    for name, each in runs.items():
        mean, deviation = np.mean([(errors.mean(), errors.std()) for errors, _ in each], 0)
        print(f"{name}\t{1e3 / np.concatenate([times for _, times in each]).mean():.0f}\t{mean:.1f}\t{deviation:.1f}")

    _, (flow, rate, error) = plt.subplots(3, sharex=True, figsize=(6.4, 4.8), layout="constrained")
    steps = zip(sequences[-1], sequences[-1][1:], strict=False)
    flow.plot([Lookout(frame, box).glance(following, box).speed() for (frame, box), (following, _) in steps], "grey")
    for name, colour in (("random", "tab:red"), ("learned", "tab:blue")):
        errors, times = runs[name][-1]
        rate.plot(1e3 * WINDOW / np.convolve(times, np.ones(WINDOW), "same"), colour, label=name)
        error.plot(errors, colour, linewidth=0.8)
    flow.set(ylabel="Flow, target sizes")
    rate.set(ylabel="Frames a second")
    error.set(ylabel="Error, pixels", xlabel="Frame")
    rate.legend(ncols=2)
    plt.savefig(picture)


if __name__ == "__main__":
    main(*sys.argv[1:])
