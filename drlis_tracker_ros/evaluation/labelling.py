"""Labelling a few frames with the mouse, starting where a label tells the most."""

from __future__ import annotations

import csv
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np

from .. import results
from ..errors import InputError
from ..geometry import Box
from ..picking import Picker
from ..sources.annotations import read_labels
from ..sources.clips import Clip
from ..sources.footage import Shot, readable
from ..sources.playback import Playback
from ..sources.tables import read_text
from .sequence import Plan, run_sequence
from .trace import Pass

COLUMNS = ("frame", "stamp", *Box._fields, "lost")
HELP = "drag a box | Enter: save | h: hidden | s: skip | q: quit"


def most_disputed(run: Pass, count: int, done: Collection[int]) -> list[int]:
    """Frame numbers, by how much the trackers disagree and then by their doubt. Neighbours add little, so are left."""
    doubt = 1 - np.min([trace.confidence for trace in run.traces.values()], 0)
    worth, numbers = run.dispute + 0.1 * doubt, np.array(run.timeline.numbers)
    reach = len(numbers) // (4 * count)
    chosen: list[int] = []
    for number in done:
        worth[abs(numbers - number) <= reach] = -1
    while len(chosen) < count and worth.max() >= 0:
        chosen.append(number := int(numbers[worth.argmax()]))
        worth[abs(numbers - number) <= reach] = -1
    return chosen


class LabelFile:
    """Each label is appended at once, so quitting loses none and a later sitting adds to them."""

    def __init__(self, path: Path) -> None:
        self.path, self.added = path, 0
        lines = read_text(path).splitlines() if path.exists() else []
        if lines and lines[0] != ",".join(COLUMNS):
            raise InputError(f"{path} was not written by `drlis annotate`; name another file with --out")
        self.labels = read_labels(path) if len(lines) > 1 else None

    def add(self, shot: Shot, box: Box | None) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        before = read_text(self.path) if self.path.exists() else ""
        with self.path.open("a", newline="", encoding="utf-8") as file:
            file.write(",".join(COLUMNS) + "\n" if not before else "" if before.endswith("\n") else "\n")
            cells = [f"{value:.1f}" for value in box] if box else [""] * 4
            csv.writer(file, lineterminator="\n").writerow(
                [shot.number, results.seconds(shot.stamp), *cells, int(not box)]
            )
        self.added += 1


def label_frames(clip: Clip, plan: Plan, count: int, file: LabelFile, picker: Picker) -> None:
    clip = replace(clip, tracks=(file.labels,) if file.labels else ())
    playback = Playback(clip, picker.first_box, plan.replays)
    first = next(iter(playback))
    if not (playback.cues or playback.labels):
        playback.clip = replace(clip, box=first.cue)
    run = run_sequence(playback, plan).forward
    if not first.labelled:
        file.add(first.shot, first.cue)  # so that `drlis evaluate` knows where to start
    done = {first.shot.number, *np.array(run.timeline.numbers)[run.timeline.labelled].tolist()}
    order = most_disputed(run, count, done)
    entries = [entry for entry in playback.footage.entries() if entry.number in order]
    entries.sort(key=lambda entry: order.index(entry.number))
    for place, shot in enumerate(readable(entries, clip.footage) if entries else (), 1):
        key, box = picker.ask(shot.frame.bgr(), f"{place}/{len(order)}, frame {shot.number} | {HELP}", "hsq")
        if key == "q":
            return
        if key != "s":
            file.add(shot, box)
