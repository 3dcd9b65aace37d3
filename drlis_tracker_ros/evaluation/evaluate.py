"""Running a whole evaluation: the sequences in parallel processes, and then writing the result files."""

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

from ..core.errors import InputError
from ..datasets import results_csv
from ..datasets.clips import Clip
from ..datasets.playback import Playback
from .crowds.results import SceneResult, run_scene
from .crowds.summary import crowd_figures
from .cutaway import choose_foreign_clip
from .metrics import overlaps
from .report import render
from .sequence import EvaluationOptions, SequenceResult, run_sequence, tracker_for
from .summary import Figures, summarise

Job = tuple[Clip, EvaluationOptions, Clip | None]
"""A clip, the options, and the clip that supplies the cut-away test's foreign frames."""


def evaluate(
    clips: Sequence[Clip], options: EvaluationOptions, out: Path, jobs: int
) -> tuple[dict[str, Figures], list[str], Path]:
    """Evaluates the clips in `jobs` processes, and writes the summary, the report and a CSV for each sequence.

    Returns the summary, an error message for each sequence that was left out, and the folder that was written.
    """
    clips = _with_unique_names([target for clip in clips for target in clip.per_target()])
    for variant in options.live:
        tracker_for(variant)  # A tracker that cannot be created fails once here, and not in every sequence.
    sequences = [clip for clip in clips if not clip.is_crowd]
    if not sequences and (options.backward or options.reset or options.cutaway):
        raise InputError("--backward, --reset and the cut-away test do not apply to MOTChallenge scenes")
    out.mkdir(parents=True, exist_ok=True)
    work: list[Job] = [(clip, options, None) for clip in clips if clip.is_crowd]
    work += [
        (clip, options, choose_foreign_clip(index, sequences) if options.cutaway else None)
        for index, clip in enumerate(sequences)
    ]
    if options.cutaway and not any(foreign_clip for _, _, foreign_clip in work):
        raise InputError("the cut-away test needs two sequences or more, to take its foreign frames from")
    done = list(tqdm(_run_all(work, jobs), total=len(work), unit="sequence", disable=None if len(work) > 1 else True))
    results, problems = [d for d in done if isinstance(d, SequenceResult)], [d for d in done if isinstance(d, str)]
    scenes = [d for d in done if isinstance(d, SceneResult)]
    if not (results or scenes):
        raise InputError("\n".join(problems))
    if problems and (out / "summary.json").exists():
        out = out / "incomplete"  # Earlier results may be complete, so they are not overwritten.
    summary = summarise(results, [variant.label for variant in options.variants])
    for label, figures in summary.items():
        figures["crowds"] = crowd_figures(scenes, label)
    _write(out, summary, results, render(summary, results, scenes, options, problems))
    return summary, problems, out


def _with_unique_names(clips: list[Clip]) -> list[Clip]:
    """Adds a number to each clip name that would otherwise share a result file with an earlier clip."""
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


def _run_all(work: list[Job], jobs: int) -> Iterator[SequenceResult | SceneResult | str]:
    if min(jobs, len(work)) == 1:
        yield from map(_run_one, work)
        return
    context = multiprocessing.get_context("spawn")  # ONNX Runtime's and CUDA's threads do not survive a fork.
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
    """Prepares a worker process. It ignores Ctrl-C, because the parent handles that and ends the workers."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    logging.basicConfig(format="%(message)s")


def _run_one(job: Job) -> SequenceResult | SceneResult | str:
    """Returns the result of a sequence or a crowd scene, or an error message if it cannot be read."""
    clip, options, foreign_clip = job
    try:
        if clip.is_crowd:
            return run_scene(clip, options)
        return run_sequence(Playback(clip, recorded=options.replays), options, foreign_clip)
    except (InputError, OSError) as error:
        return str(error) if str(clip.footage) in str(error) else f"{clip.footage}: {error}"


def _write(out: Path, summary: dict[str, Figures], results: Sequence[SequenceResult], report: str) -> None:
    """Writes all the files to a temporary folder first, so that a failure leaves earlier results intact."""
    (out / "sequences" if results else out).mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=out, prefix=".draft-") as folder:
        draft = Path(folder)
        for result in results:
            _write_sequence(draft / _file_name(result.name), result)
        (draft / "report.html").write_text(report, encoding="utf-8")
        (draft / "summary.json").write_text(json.dumps(summary, indent=1, allow_nan=False) + "\n", encoding="utf-8")
        for file in sorted(draft.iterdir(), key=lambda file: file.suffix):
            file.replace(out / "sequences" / file.name if file.suffix == ".csv" else out / file.name)


def _write_sequence(path: Path, result: SequenceResult) -> None:
    timeline = result.forward.timeline
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow([*results_csv.COLUMNS, "variant", "dropped", "iou", "cpu_ms"])
        for label, trace in result.forward.traces.items():
            iou = np.where(timeline.visible, overlaps(trace.boxes, timeline.truth), np.nan)
            columns = timeline.numbers, timeline.stamps, trace.estimates(), trace.dropped, iou, trace.cpu_ms
            for number, stamp, estimate, dropped, *figures in zip(*columns, strict=True):
                more = (f"{value:.3f}".replace("nan", "") for value in figures)
                table.writerow(
                    [*results_csv.row(number, stamp, estimate), results_csv.as_text(label), int(dropped), *more]
                )
