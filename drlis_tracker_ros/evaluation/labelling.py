"""Labelling a few frames with the mouse, starting with those on which the trackers disagree most."""

from __future__ import annotations

import csv
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..core.errors import InputError
from ..core.geometry import Box
from ..core.tables import read_text
from ..datasets import results_csv
from ..datasets.annotations import read_labels
from ..datasets.clips import Clip
from ..datasets.frames import DecodedFrame, decode_entries
from ..datasets.playback import Playback
from ..viz.box_picker import BoxPicker
from .sequence import EvaluationOptions, run_sequence
from .trace import SequencePass
from .tuning import TUNING

COLUMNS = ("frame", "stamp", *Box._fields, "lost")
HELP = "drag a box | Enter: save | h: hidden | s: skip | q: quit"


def most_disputed(run: SequencePass, count: int, done: Collection[int]) -> list[int]:
    """Returns up to `count` frame numbers to label, ranked by disagreement and then by low confidence.

    Frames near one that is already chosen or in `done` are left out, because they add little.
    """
    uncertainty = 1 - np.min([trace.confidence for trace in run.traces.values()], 0)
    priority, numbers = run.disagreement + TUNING.uncertainty_weight * uncertainty, np.array(run.timeline.numbers)
    spacing = len(numbers) // (TUNING.label_spacing * count)
    chosen: list[int] = []
    for number in done:
        priority[abs(numbers - number) <= spacing] = -1
    while len(chosen) < count and priority.max() >= 0:
        chosen.append(number := int(numbers[priority.argmax()]))
        priority[abs(numbers - number) <= spacing] = -1
    return chosen


class LabelFile:
    """The CSV file of labels. Each label is appended at once, so quitting loses none and a later run adds more."""

    def __init__(self, path: Path) -> None:
        self.path, self.added = path, 0
        lines = read_text(path).splitlines() if path.exists() else []
        if lines and lines[0] != ",".join(COLUMNS):
            raise InputError(f"{path} was not written by `drlis annotate`; name another file with --out")
        self.labels = read_labels(path) if len(lines) > 1 else None

    def add(self, decoded: DecodedFrame, box: Box | None) -> None:
        """Appends a frame's label. `None` means that the target is hidden."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        before = read_text(self.path) if self.path.exists() else ""
        with self.path.open("a", newline="", encoding="utf-8") as file:
            file.write(",".join(COLUMNS) + "\n" if not before else "" if before.endswith("\n") else "\n")
            cells = [f"{value:.1f}" for value in box] if box else [""] * 4
            csv.writer(file, lineterminator="\n").writerow(
                [decoded.number, results_csv.seconds(decoded.stamp), *cells, int(not box)]
            )
        self.added += 1


def label_frames(clip: Clip, options: EvaluationOptions, count: int, file: LabelFile, picker: BoxPicker) -> None:
    """Runs the trackers over a clip, and then asks the user to label up to `count` of its frames."""
    clip = replace(clip, tracks=(file.labels,) if file.labels else ())
    playback = Playback(clip, lambda first: picker.first_box(first.frame), options.replays)
    first = next(iter(playback))
    if not (playback.init_boxes or playback.labels):
        playback.clip = replace(clip, box=first.init_box)
    run = run_sequence(playback, options).forward
    if not first.labelled:
        file.add(first.decoded, first.init_box)  # This tells `drlis evaluate` where to start.
    done = {first.decoded.number, *np.array(run.timeline.numbers)[run.timeline.labelled].tolist()}
    order = most_disputed(run, count, done)
    entries = [entry for entry in playback.footage.entries() if entry.number in order]
    entries.sort(key=lambda entry: order.index(entry.number))
    for position, decoded in enumerate(decode_entries(entries, clip.footage) if entries else (), 1):
        key, box = picker.ask(decoded.frame.bgr(), f"{position}/{len(order)}, frame {decoded.number} | {HELP}", "hsq")
        if key == "q":
            return
        if key != "s":
            file.add(decoded, box)
