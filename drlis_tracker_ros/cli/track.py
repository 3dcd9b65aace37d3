"""`drlis track`."""

from __future__ import annotations

import argparse
import csv
from contextlib import ExitStack
from pathlib import Path

from ..errors import InputError
from ..files import replacing
from ..registry import MODELS, NAMES, create_tracker
from ..settings import Settings
from .options import Commands, add_clip_options, add_device, at_least, one_clip, positive


def add_to(commands: Commands) -> None:
    parser = commands.add_parser("track", help="track a target through a video, a folder of images or a bag")
    parser.add_argument("source", type=Path, metavar="SOURCE", help="a video, a folder of images, a bag or a manifest")
    add_clip_options(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.csv", help="one row a frame")
    parser.add_argument("--video", type=Path, metavar="FILE.mp4", help="also save an annotated video")
    parser.add_argument("--bag", type=Path, metavar="DIR", help="also save a bag of boxes, status and annotated images")
    parser.add_argument("--jpeg", action="store_true", help="compress that bag's images")
    parser.add_argument("--tracker", choices=NAMES, default=MODELS[0], help="default: %(default)s")
    parser.add_argument("--weights", type=Path, help="a folder made by `drlis train`")
    parser.add_argument("--threads", type=at_least(1), default=Settings.threads, help="default: %(default)s")
    add_device(parser)
    selector = parser.add_argument_group("the selector")
    selector.add_argument("--budget-ms", type=positive, metavar="MS", help="mean CPU time a frame")
    selector.add_argument("--policy", type=Path, metavar="FILE", help="made by `drlis train --model selector`")
    selector.add_argument("--costs", type=Path, metavar="FILE", help="made by `drlis costs`, in place of the clock")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from tqdm import tqdm

    from .. import results
    from ..drawing import annotate, video_file
    from ..picking import Picker
    from ..sources.playback import Playback

    clip = one_clip(options)
    picker = Picker()
    playback = Playback(clip, picker.first_box)
    outputs = [path.resolve() for path in (options.out, options.video, options.bag) if path]
    inputs = {path.resolve() for path in (options.source, options.truth, playback.footage.path) if path}
    if len(set(outputs) - inputs) < len(outputs):
        raise InputError("the source, --truth, --out, --video and --bag must all be different files")
    selection = options.budget_ms, options.policy, options.costs
    tracker = create_tracker(options.tracker, options.device, options.threads, options.weights, *selection)
    frames = lost = 0
    with ExitStack() as stack:
        draft = stack.enter_context(replacing(options.out))
        table = csv.writer(stack.enter_context(draft.open("w", newline="", encoding="utf-8")), lineterminator="\n")
        table.writerow(results.COLUMNS)
        if options.video:
            add_to_video = stack.enter_context(video_file(options.video, playback.footage.measure_rate()))
        if options.bag:
            from ..sources.bags.writer import bag_file

            add_to_bag = stack.enter_context(bag_file(options.bag, options.jpeg))
        progress = stack.enter_context(tqdm(total=playback.footage.count, unit="frame", disable=None, leave=False))
        for _, shot, cue, _, _ in playback:
            picker.close()
            estimate = tracker.init(shot.frame, cue) if cue else tracker.update(shot.frame)
            table.writerow(results.row(shot.number, shot.stamp, estimate))
            if options.video or options.bag:
                picture = annotate(shot.frame, estimate)
                if options.video:
                    add_to_video(picture)
                if options.bag:
                    add_to_bag(shot, estimate, picture)
            frames, lost = frames + 1, lost + estimate.lost
            progress.update(shot.number + 1 - progress.n)
    print(f"{frames} frames, target lost on {lost}. Saved {options.out}")
