"""`drlis evaluate`."""

from __future__ import annotations

import argparse
import os
import sys
from dataclasses import replace
from pathlib import Path

from ..errors import InputError
from .options import Commands, add_clip_options, add_device, add_variants, at_least, clips_of, positive


def add_to(commands: Commands) -> None:
    parser = commands.add_parser("evaluate", help="score trackers on bags, videos or a benchmark, and write a report")
    parser.add_argument("paths", type=Path, nargs="+", metavar="PATH", help="footage, a folder of it, or a manifest")
    add_variants(parser, ["drlis"])
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for report.html and summary.json")
    add_clip_options(parser)
    runs = parser.add_argument_group("more runs")
    runs.add_argument("--backward", action="store_true", help="also from the last frame to the first")
    runs.add_argument("--reset", action="store_true", help="also VOT's protocol, which restarts after each failure")
    runs.add_argument("--cutaway", action="store_true", help="also the cut-away test of losing and finding the target")
    runs.add_argument("--absence", type=at_least(4), metavar="FRAMES", help="the cut-away test, with a longer absence")
    runs.add_argument("--every", type=at_least(1), default=1, metavar="N", help="play only one frame in N")
    runs.add_argument(
        "--realtime",
        type=positive,
        nargs="?",
        const=1.0,
        metavar="SLOWDOWN",
        help="drop frames as the node would, on a machine that is this many times slower (1)",
    )
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    parser.add_argument("--jobs", type=at_least(1), default=cores, help="sequences at a time (%(default)s)")
    add_device(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    from ..evaluation.evaluate import evaluate
    from ..evaluation.sequence import Plan
    from ..evaluation.tables import as_text
    from ..evaluation.variants import parse_variants
    from ..picking import Picker
    from ..sources.playback import Playback

    variants = parse_variants(options.tracker, options.device)
    plan = Plan(variants, options.backward, options.reset, options.cutaway, options.realtime, options.every)
    if options.absence:
        plan = replace(plan, cutaway=True, absence=options.absence)
    clips = [clip for path in options.paths for clip in clips_of(path, options)]
    if len(clips) > 1 and (options.box or options.truth):
        raise InputError(f"--box and --truth fit one clip, and there are {len(clips)}; list them in a manifest")
    clip = clips[0]
    if len(clips) == 1 and os.environ.get("DISPLAY") and not (clip.box or clip.tracks or clip.truth_topic):
        picker = Picker()
        playback = Playback(clip, picker.first_box, plan.replays)
        if not playback.cues:
            clips = [replace(clip, box=next(iter(playback)).cue)]
            picker.close()
    summary, problems, out = evaluate(clips, plan, options.out, options.jobs)
    print(f"{as_text(summary)}\n\nSaved {out / 'report.html'}")
    for problem in problems:
        print(f"drlis evaluate: left out: {problem}", file=sys.stderr)
    return int(bool(problems))
