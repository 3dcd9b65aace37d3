"""Measuring the accuracy and the cost of trackers through the Python interface."""

from __future__ import annotations

import itertools
import json
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import asdict
from statistics import fmean, median

import numpy as np

from ..core.geometry import Box
from ..evaluation.metrics import success_curve
from ..evaluation.variants import Variant
from . import NEURAL_PEERS
from .footage import FULL_HD, VGA, LabelledImages, walk
from .timing import Stopwatch, Table
from .tuning import TUNING


class TimedTracker:
    """A variant's tracker, with its timings and its AUC on each clip so far."""

    def __init__(self, variant: Variant) -> None:
        self.variant, self.tracker = variant, variant.create()
        self.inits, self.updates = Stopwatch(variant.threads), Stopwatch(variant.threads)
        self.aucs: list[float] = []

    def figures(self) -> dict[str, float]:
        """Returns the tracker's row of the table. Start-up time and memory are measured in a new process."""
        cpu = self.updates.cpu
        start_command = [sys.executable, "-m", f"{__package__}.start", json.dumps(asdict(self.variant))]
        return {
            "auc": fmean(self.aucs),
            "cpu_ms": fmean(cpu),
            "wall_ms": fmean(self.updates.wall),
            "p99_ms": float(np.percentile(self.updates.wall, 99)),
            "p99_to_mean": float(np.percentile(cpu, 99)) / fmean(cpu),
            "init_to_frame": median(self.inits.cpu) / median(cpu),
            **json.loads(subprocess.check_output(start_command)),
        }


def compare_trackers(trackers: list[TimedTracker], clips: Iterable[LabelledImages]) -> Table:
    """Runs all trackers over the same clips, and returns a row of figures for each."""
    for frames in clips:
        _run_clip(trackers, frames)
    table: Table = {timed.variant.label: timed.figures() for timed in trackers}
    peers = [timed.variant.label for timed in trackers if timed.variant.tracker in NEURAL_PEERS]
    peer = min((table[label]["cpu_ms"] for label in peers), default=None)
    return {label: figures | {"cpu_to_peer": peer and figures["cpu_ms"] / peer} for label, figures in table.items()}


def _run_clip(trackers: list[TimedTracker], frames: LabelledImages) -> None:
    """Runs the trackers over one clip in turns, and records their times and their AUC."""
    image, first = next(frames)
    pairs: list[list[tuple[Box, Box]]] = [
        [(timed.inits.time(timed.tracker.init, image, first).box, first)] for timed in trackers if first
    ]
    while block := list(itertools.islice(frames, TUNING.frames_per_turn)):
        for timed, scored in zip(trackers, pairs, strict=True):
            boxes = [timed.updates.time(timed.tracker.update, image).box for image, _ in block]
            scored += [(box, truth) for box, (_, truth) in zip(boxes, block, strict=True) if truth]
    for timed, scored in zip(trackers, pairs, strict=True):
        timed.aucs.append(float(success_curve(*np.array(scored).transpose(1, 0, 2)).mean()))


def sizes(trackers: list[TimedTracker]) -> Table:
    """Measures how the cost of a frame depends on the size of the image and of the target.

    Each row has the CPU milliseconds at 640x480, and the ratios to that at 1920x1080 and with a target that fills half
    the frame.
    """
    sequences = {
        "vga_ms": walk(VGA),
        "1080p": walk(FULL_HD),
        "filling": walk(VGA, True),
        "1080p_filling": walk(FULL_HD, True),
    }
    table: Table = {}
    for timed in trackers:
        means: dict[str, list[float]] = {name: [] for name in sequences}
        for _, (name, frames) in itertools.product(range(TUNING.size_rounds), sequences.items()):
            timed.tracker.init(*frames[0])
            watch = Stopwatch(timed.variant.threads)
            for image, _ in frames[1:]:
                watch.time(timed.tracker.update, image)
            means[name].append(fmean(watch.cpu))
        base = median(means.pop("vga_ms"))
        table[timed.variant.label] = {"vga_ms": base} | {f"{n}_to_vga": median(ms) / base for n, ms in means.items()}
    return table
