"""Reproduces the table and Fig. 3 of the selector's paper (Cohen and Pavlovic, ICPR 2010) on sequences of faces.

For each tracker it prints the frames a second, and the mean and the deviation of the centre error in pixels. The figure
shows the last sequence.

python scripts/selector_faces.py FIGURE.png SEQUENCE...
"""

import sys
from pathlib import Path

import cv2
import matplotlib.pyplot as plt
import numpy as np
from selector_curve import LabelledSequence, load_sequence, track

from drlis_tracker_ros.core.tracker import BoxTracker
from drlis_tracker_ros.datasets.clips import find_clips
from drlis_tracker_ros.evaluation.metrics import centre_errors
from drlis_tracker_ros.registry import create_box_tracker
from drlis_tracker_ros.trackers.light.patches import PatchVerifier
from drlis_tracker_ros.trackers.selector.plan import ROWS, SelectionPlan

AVERAGED_FRAMES = 15
"""The number of frames over which the paper averages the frame rate."""


def random_selector() -> BoxTracker:
    """Returns the paper's baseline, which chooses every tracker with equal odds."""
    switch, choices = create_box_tracker("selector", "cpu").switch, ["drlis", "ivt", "haar", "flow", "lk"]
    switch.plan = SelectionPlan(choices, [[0.0] * len(choices)] * len(ROWS), [0.0] * len(choices))
    return switch


def run(tracker: BoxTracker, sequence: LabelledSequence) -> tuple[np.ndarray, np.ndarray]:
    """Returns the centre error and the CPU milliseconds of each frame after the first."""
    boxes, times = track(tracker, sequence)
    return centre_errors(boxes, np.array([box for _, box in sequence]))[1:], times


def main(picture: str, *folders: str) -> None:
    cv2.setNumThreads(1)
    sequences = [load_sequence(clip) for folder in folders for clip in find_clips(Path(folder))]
    trackers = {name: create_box_tracker(name, "cpu") for name in ("ivt", "haar", "flow", "lk", "drlis", "drlis-large")}
    third = run(trackers["drlis"], sequences[-1])[1].mean() / 3
    trackers |= {"random": random_selector(), "learned": create_box_tracker("selector", "cpu", budget_ms=third)}
    runs = {name: [run(tracker, sequence) for sequence in sequences] for name, tracker in trackers.items()}
    for name, each in runs.items():
        mean, deviation = np.mean([(errors.mean(), errors.std()) for errors, _ in each], 0)
        print(f"{name}\t{1e3 / np.concatenate([times for _, times in each]).mean():.0f}\t{mean:.1f}\t{deviation:.1f}")

    _, (flow, rate, error) = plt.subplots(3, sharex=True, figsize=(6.4, 4.8), layout="constrained")
    steps = zip(sequences[-1], sequences[-1][1:], strict=False)
    flow.plot(
        [PatchVerifier(frame, box).patches(following, box).speed() for (frame, box), (following, _) in steps], "grey"
    )
    for name, colour in (("random", "tab:red"), ("learned", "tab:blue")):
        errors, times = runs[name][-1]
        rate.plot(1e3 * AVERAGED_FRAMES / np.convolve(times, np.ones(AVERAGED_FRAMES), "same"), colour, label=name)
        error.plot(errors, colour, linewidth=0.8)
    flow.set(ylabel="Flow, target sizes")
    rate.set(ylabel="Frames a second")
    error.set(ylabel="Error, pixels", xlabel="Frame")
    rate.legend(ncols=2)
    plt.savefig(picture)


if __name__ == "__main__":
    main(*sys.argv[1:])
