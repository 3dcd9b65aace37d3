"""Each tracker through the Python interface."""

from __future__ import annotations

import itertools
import json
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import asdict
from statistics import fmean, median

import numpy as np

from ..evaluation.metrics import success_curve
from ..evaluation.variants import Variant
from ..geometry import Box
from .footage import FULL_HD, IN_VIEW, VGA, Shots, walk
from .timing import Stopwatch, Table

BLOCK = 50
"""Frames that a tracker has in one go. Turns this short share out whatever else the machine does."""
NEURAL_PEERS = ("nano", "vit")
ROUNDS = 7


class Entrant:
    def __init__(self, variant: Variant) -> None:
        self.variant, self.tracker = variant, variant.create()
        self.inits, self.updates = Stopwatch(variant.threads), Stopwatch(variant.threads)
        self.aucs: list[float] = []

    def figures(self) -> dict[str, float]:
        cpu, started = (
            self.updates.cpu,
            [sys.executable, "-m", f"{__package__}.start", json.dumps(asdict(self.variant))],
        )
        return {
            "auc": fmean(self.aucs),
            "cpu_ms": fmean(cpu),
            "wall_ms": fmean(self.updates.wall),
            "p99_ms": float(np.percentile(self.updates.wall, 99)),
            "p99_to_mean": float(np.percentile(cpu, 99)) / fmean(cpu),
            "init_to_frame": median(self.inits.cpu) / median(cpu),
            **json.loads(subprocess.check_output(started)),
        }


def race(entrants: list[Entrant], clips: Iterable[Shots]) -> Table:
    for shots in clips:
        _run_clip(entrants, shots)
    table: Table = {entrant.variant.label: entrant.figures() for entrant in entrants}
    peer = min((table[e.variant.label]["cpu_ms"] for e in entrants if e.variant.tracker in NEURAL_PEERS), default=None)
    return {label: figures | {"cpu_to_peer": peer and figures["cpu_ms"] / peer} for label, figures in table.items()}


def _run_clip(entrants: list[Entrant], shots: Shots) -> None:
    image, first = next(shots)
    pairs: list[list[tuple[Box, Box]]] = [
        [(e.inits.time(e.tracker.init, image, first).box, first)] for e in entrants if first
    ]
    while block := list(itertools.islice(shots, BLOCK)):
        for entrant, scored in zip(entrants, pairs, strict=True):
            boxes = [entrant.updates.time(entrant.tracker.update, image).box for image, _ in block]
            scored += [(box, truth) for box, (_, truth) in zip(boxes, block, strict=True) if truth]
    for entrant, scored in zip(entrants, pairs, strict=True):
        entrant.aucs.append(float(success_curve(*np.array(scored).transpose(1, 0, 2)).mean()))


def sizes(entrants: list[Entrant]) -> Table:
    """The same walk at 640x480, and against that at 1920x1080, and with a target that fills half the frame."""
    walks = {
        "vga_ms": walk(VGA),
        "1080p": walk(FULL_HD),
        "filling": walk(VGA, True),
        "1080p_filling": walk(FULL_HD, True),
    }
    table: Table = {}
    for entrant in entrants:
        means: dict[str, list[float]] = {name: [] for name in walks}
        for _, (name, shots) in itertools.product(range(ROUNDS), walks.items()):
            entrant.tracker.init(*shots[0])
            watch = Stopwatch(entrant.variant.threads)
            for index in range(1, IN_VIEW):
                watch.time(entrant.tracker.update, shots[index][0])
            means[name].append(fmean(watch.cpu))
        base = median(means.pop("vga_ms"))
        table[entrant.variant.label] = {"vga_ms": base} | {f"{n}_to_vga": median(ms) / base for n, ms in means.items()}
    return table
