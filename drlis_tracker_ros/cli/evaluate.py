"""`drlis evaluate`, which scores trackers against ground truth and writes a report."""

from __future__ import annotations

import argparse
import os
import sys
from dataclasses import replace
from pathlib import Path

from ..core.errors import InputError
from ..core.tracker import DEFAULT_FRAME_RATE
from .options import Commands, add_clip_options, add_device, add_identity, add_variants, at_least, clips_of, positive


def add_to(commands: Commands) -> None:
    parser = commands.add_parser("evaluate", help="score trackers on bags, videos or a benchmark, and write a report")
    parser.add_argument(
        "paths",
        type=Path,
        nargs="+",
        metavar="PATH",
        help="a bag, a video, a folder of images, a MOTChallenge scene, a folder of such clips, "
        "or a manifest that lists clips",
    )
    add_variants(parser, ["drlis"])
    add_identity(parser)
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="DIR",
        help="the folder for report.html, summary.json and a CSV file for each sequence",
    )
    add_clip_options(parser)
    parser.add_argument(
        "--frame-rate",
        type=positive,
        metavar="HZ",
        help="the frame rate of MOTChallenge scenes that have no seqinfo.ini "
        f"(default: that of the video, or {DEFAULT_FRAME_RATE} for images)",
    )
    protocols = parser.add_argument_group("protocols")
    protocols.add_argument("--backward", action="store_true", help="also track from the last frame to the first")
    protocols.add_argument(
        "--reset",
        action="store_true",
        help="also run VOT's protocol, which initialises the tracker again after each failure",
    )
    protocols.add_argument(
        "--cutaway",
        action="store_true",
        help="also cut to another clip and back, to test that the tracker reports the loss and finds the target",
    )
    protocols.add_argument(
        "--absence",
        type=at_least(4),
        metavar="FRAMES",
        help="run the cut-away test with this many frames of the other clip",
    )
    protocols.add_argument("--every", type=at_least(1), default=1, metavar="N", help="play only one frame in N")
    protocols.add_argument(
        "--realtime",
        type=positive,
        nargs="?",
        const=1.0,
        metavar="SLOWDOWN",
        help="drop frames as the node would on a machine this many times slower (1 if no number is given)",
    )
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    parser.add_argument(
        "--jobs", type=at_least(1), default=cores, help="how many sequences to run in parallel (default: %(default)s)"
    )
    add_device(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    """Runs the evaluation and prints its overview. The exit code is 1 if any sequence had to be left out."""
    from ..datasets.playback import Playback
    from ..evaluation.crowds import tables as crowd_tables
    from ..evaluation.evaluate import evaluate
    from ..evaluation.sequence import EvaluationOptions
    from ..evaluation.tables import as_text
    from ..evaluation.variants import parse_variants
    from ..viz.box_picker import BoxPicker

    variants = parse_variants(options.tracker, options.device, options.identity)
    evaluation = EvaluationOptions(
        variants,
        options.backward,
        options.reset,
        options.cutaway,
        options.realtime,
        options.every,
        frame_rate=options.frame_rate,
    )
    if options.absence:
        evaluation = replace(evaluation, cutaway=True, absence=options.absence)
    clips = [clip for path in options.paths for clip in clips_of(path, options)]
    if len(clips) > 1 and (options.box or options.truth):
        raise InputError(f"--box and --truth fit one clip, and there are {len(clips)}; list them in a manifest")
    clip = clips[0]
    if (
        len(clips) == 1
        and os.environ.get("DISPLAY")
        and not (clip.box or clip.tracks or clip.truth_topic or clip.is_crowd)
    ):
        picker = BoxPicker()
        playback = Playback(clip, lambda first: picker.first_box(first.frame), evaluation.replays)
        if not playback.init_boxes:
            clips = [replace(clip, box=next(iter(playback)).init_box)]
            picker.close()
    summary, problems, out = evaluate(clips, evaluation, options.out, options.jobs)
    tables = [as_text(summary)] if any(figures["sequences"] for figures in summary.values()) else []
    tables += [
        crowd_tables.as_text(label, figures["crowds"]) for label, figures in summary.items() if figures["crowds"]
    ]
    print(*tables, f"Saved {out / 'report.html'}", sep="\n\n")
    for problem in problems:
        print(f"drlis evaluate: left out: {problem}", file=sys.stderr)
    return int(bool(problems))
