"""`drlis track`."""

from __future__ import annotations

import argparse
import csv
from contextlib import ExitStack
from pathlib import Path

from ..errors import InputError
from ..files import replacing
from ..registry import TRACKERS, create_tracker
from ..settings import Settings
from .options import Commands, add_device, at_least, box


def add_to(commands: Commands) -> None:
    parser = commands.add_parser("track", help="track a target through a video or a folder of images")
    parser.add_argument("source", type=Path, metavar="SOURCE", help="a video, or a folder of images")
    parser.add_argument("--box", type=box, required=True, metavar="X,Y,W,H", help="the target in the first frame")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.csv", help="one row a frame")
    parser.add_argument("--video", type=Path, metavar="FILE.mp4", help="also save an annotated video")
    parser.add_argument("--tracker", choices=TRACKERS, default=Settings.tracker, help="default: %(default)s")
    parser.add_argument("--weights", type=Path, help="a folder made by `drlis train`")
    parser.add_argument("--threads", type=at_least(1), default=Settings.threads, help="default: %(default)s")
    add_device(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from tqdm import tqdm

    from .. import results
    from ..drawing import annotate, video_file
    from ..sources.footage import open_footage

    paths = [path.resolve() for path in (options.source, options.out, options.video) if path]
    if len(set(paths)) < len(paths):
        raise InputError("the source, --out and --video must be different files")
    footage = open_footage(options.source)
    tracker = create_tracker(options.tracker, options.device, options.threads, options.weights)
    frames = lost = 0
    with ExitStack() as stack:
        draft = stack.enter_context(replacing(options.out))
        table = csv.writer(stack.enter_context(draft.open("w", newline="", encoding="utf-8")), lineterminator="\n")
        table.writerow(results.COLUMNS)
        add_to_video = stack.enter_context(video_file(options.video, footage.rate)) if options.video else None
        for shot in tqdm(footage, total=footage.count, unit="frame", disable=None):
            if not frames and shot.number:
                raise InputError("the first frame, which the box refers to, cannot be read")
            estimate = tracker.update(shot.frame) if frames else tracker.init(shot.frame, options.box)
            table.writerow(results.row(shot.number, shot.stamp, estimate))
            if add_to_video:
                add_to_video(annotate(shot.frame, estimate))
            frames, lost = frames + 1, lost + estimate.lost
    print(f"{frames} frames, target lost on {lost}. Saved {options.out}")
