"""A whole evaluation: sequences in parallel processes, then the files."""

from __future__ import annotations

import csv
import json
import logging
import multiprocessing
import re
import signal
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from tqdm import tqdm

from .. import results
from ..errors import InputError
from ..sources.clips import Clip
from ..sources.playback import Playback
from .cutaway import partner_of
from .metrics import overlaps
from .report import render
from .sequence import Outcome, Plan, run_sequence, tracker_for
from .summary import Figures, summarise

Job = tuple[Clip, Plan, Clip | None]


def evaluate(clips: Sequence[Clip], plan: Plan, out: Path, jobs: int) -> tuple[dict[str, Figures], list[str], Path]:
    """The summary, what kept any sequence out of it, and the folder that was written."""
    clips = _named_apart([target for clip in clips for target in clip.per_target()])
    for variant in plan.live:
        tracker_for(variant)  # a wrong one fails here, and not once a sequence
    out.mkdir(parents=True, exist_ok=True)
    work = [(clip, plan, partner_of(index, clips) if plan.cutaway else None) for index, clip in enumerate(clips)]
    if plan.cutaway and not any(partner for _, _, partner in work):
        raise InputError("the cut-away test needs two sequences or more, to take its foreign frames from")
    done = list(tqdm(_run_all(work, jobs), total=len(work), unit="sequence", disable=None if len(work) > 1 else True))
    outcomes, problems = [d for d in done if isinstance(d, Outcome)], [d for d in done if isinstance(d, str)]
    if not outcomes:
        raise InputError("\n".join(problems))
    if problems and (out / "summary.json").exists():
        out = out / "incomplete"  # the results that are there may be whole
    summary = summarise(outcomes, [variant.label for variant in plan.variants])
    _write(out, summary, outcomes, render(summary, outcomes, plan, problems))
    return summary, problems, out


def _named_apart(clips: list[Clip]) -> list[Clip]:
    taken: set[str] = set()
    named = []
    for clip in clips:
        name, copy = clip.name, 1
        while _file_name(name).lower() in taken:
            copy += 1
            name = f"{clip.name}-{copy}"
        taken.add(_file_name(name).lower())
        named.append(replace(clip, name=name))
    return named


def _file_name(name: str) -> str:
    return re.sub(r"[^\w.-]|^\.", "_", name)[-100:] + ".csv"


def _run_all(work: list[Job], jobs: int) -> Iterator[Outcome | str]:
    if min(jobs, len(work)) == 1:
        yield from map(_run_one, work)
        return
    context = multiprocessing.get_context("spawn")  # a fork would inherit ONNX Runtime's and CUDA's threads
    with ProcessPoolExecutor(min(jobs, len(work)), context, _start_worker) as pool:
        try:
            yield from pool.map(_run_one, work)
        except BrokenProcessPool:
            raise InputError("a worker process died, perhaps for lack of memory; try --jobs 1") from None
        except BaseException:
            for worker in multiprocessing.active_children():
                worker.terminate()
            raise


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    logging.basicConfig(format="%(message)s")


def _run_one(job: Job) -> Outcome | str:
    clip, plan, partner = job
    try:
        return run_sequence(Playback(clip, recorded=plan.replays), plan, partner)
    except (InputError, OSError) as error:
        return str(error) if str(clip.footage) in str(error) else f"{clip.footage}: {error}"


def _write(out: Path, summary: dict[str, Figures], outcomes: Sequence[Outcome], report: str) -> None:
    """Nothing is moved into place until everything is written."""
    (out / "sequences").mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=out, prefix=".draft-") as folder:
        draft = Path(folder)
        for outcome in outcomes:
            _write_sequence(draft / _file_name(outcome.name), outcome)
        (draft / "report.html").write_text(report, encoding="utf-8")
        (draft / "summary.json").write_text(json.dumps(summary, indent=1, allow_nan=False) + "\n", encoding="utf-8")
        for file in sorted(draft.iterdir(), key=lambda file: file.suffix):
            file.replace(out / "sequences" / file.name if file.suffix == ".csv" else out / file.name)


def _write_sequence(path: Path, outcome: Outcome) -> None:
    timeline = outcome.forward.timeline
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow([*results.COLUMNS, "variant", "dropped", "iou", "cpu_ms"])
        for label, trace in outcome.forward.traces.items():
            iou = np.where(timeline.visible, overlaps(trace.boxes, timeline.truth), np.nan)
            columns = timeline.numbers, timeline.stamps, trace.estimates(), trace.dropped, iou, trace.cpu_ms
            for number, stamp, estimate, dropped, *figures in zip(*columns, strict=True):
                more = (f"{value:.3f}".replace("nan", "") for value in figures)
                table.writerow([*results.row(number, stamp, estimate), results.as_text(label), int(dropped), *more])
