"""`drlis track`, which runs one tracker over a recording and saves its boxes."""

from __future__ import annotations

import argparse
import csv
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.errors import InputError
from ..core.files import replacing
from ..registry import MODELS, NAMES, create_tracker, open_identity_networks
from ..settings import TrackerSettings
from .options import Commands, add_clip_options, add_device, add_identity, at_least, one_clip, positive

if TYPE_CHECKING:
    from ..datasets.playback import Playback


def add_to(commands: Commands) -> None:
    parser = commands.add_parser("track", help="track a target through a video, a folder of images or a bag")
    parser.add_argument("source", type=Path, metavar="SOURCE", help="a video, a folder of images, a bag or a manifest")
    add_clip_options(parser)
    parser.add_argument(
        "--pick", choices=["nearest"], help="track the nearest person in the first frame that has anyone"
    )
    parser.add_argument(
        "--out", type=Path, required=True, metavar="FILE.csv", help="the CSV file to write, with one row for each frame"
    )
    parser.add_argument("--video", type=Path, metavar="FILE.mp4", help="also save an annotated video")
    parser.add_argument("--bag", type=Path, metavar="DIR", help="also save a bag of boxes, status and annotated images")
    parser.add_argument("--jpeg", action="store_true", help="store the images in --bag as JPEG")
    parser.add_argument("--tracker", choices=NAMES, default=MODELS[0], help="the tracker to run (default: %(default)s)")
    parser.add_argument(
        "--weights", type=Path, help="a folder of weights from `drlis train`, to use in place of the shipped ones"
    )
    parser.add_argument(
        "--threads",
        type=at_least(1),
        default=TrackerSettings.threads,
        help="how many CPU threads the networks use (default: %(default)s)",
    )
    add_identity(parser)
    add_device(parser)
    selector = parser.add_argument_group("options for --tracker selector")
    selector.add_argument(
        "--budget-ms", type=positive, metavar="MS", help="the mean CPU time that it may use for each frame"
    )
    selector.add_argument("--policy", type=Path, metavar="FILE", help="a policy from `drlis train --model selector`")
    selector.add_argument(
        "--costs",
        type=Path,
        metavar="FILE",
        help="tracker costs from `drlis costs`, to use in place of timing the trackers on this machine",
    )
    parser.set_defaults(run=run)


def _from_nearest_person(options: argparse.Namespace) -> Playback:
    """Plays the clip from the first person who is found, whatever boxes the recording itself has."""
    from ..datasets.nearest_person import nearest_person
    from ..datasets.playback import Playback

    if options.box or options.truth or options.truth_topic:
        raise InputError("--pick chooses the target, so it does not go with --box, --truth or --truth-topic")
    clip = replace(one_clip(options, picks=True), box=None, tracks=(), truth_topic=None)
    networks = open_identity_networks("cpu", options.threads, options.weights)
    playback: Playback = Playback(clip, lambda decoded: nearest_person(networks, playback.footage, decoded))
    playback.init_boxes.clear()
    return playback


def run(options: argparse.Namespace) -> None:
    from tqdm import tqdm

    from ..datasets import results_csv
    from ..datasets.playback import Playback
    from ..evaluation.variants import uses_identity
    from ..viz.box_picker import BoxPicker
    from ..viz.drawing import annotate, video_file

    picker = BoxPicker()
    if options.pick:
        playback = _from_nearest_person(options)
    else:
        playback = Playback(one_clip(options), lambda first: picker.first_box(first.frame))
    outputs = [path.resolve() for path in (options.out, options.video, options.bag) if path]
    inputs = {path.resolve() for path in (options.source, options.truth, playback.footage.path) if path}
    if len(set(outputs) - inputs) < len(outputs):
        raise InputError("the source, --truth, --out, --video and --bag must all be different files")
    selection = options.budget_ms, options.policy, options.costs
    identity = uses_identity(options.tracker, options.identity)
    tracker = create_tracker(
        options.tracker, options.device, options.threads, options.weights, *selection, identity=identity
    )
    frames = lost = 0
    with ExitStack() as stack:
        draft = stack.enter_context(replacing(options.out))
        table = csv.writer(stack.enter_context(draft.open("w", newline="", encoding="utf-8")), lineterminator="\n")
        table.writerow(results_csv.COLUMNS)
        if options.video:
            add_to_video = stack.enter_context(video_file(options.video, playback.footage.measure_rate()))
        if options.bag:
            from ..datasets.bags.writer import bag_file

            add_to_bag = stack.enter_context(bag_file(options.bag, options.jpeg))
        progress = stack.enter_context(tqdm(total=playback.footage.count, unit="frame", disable=None, leave=False))
        for _, decoded, init_box, _, _ in playback:
            picker.close()
            frame, stamp = decoded.frame, decoded.seconds
            estimate = tracker.init(frame, init_box, stamp) if init_box else tracker.update(frame, stamp)
            table.writerow(results_csv.row(decoded.number, decoded.stamp, estimate))
            if options.video or options.bag:
                annotated = annotate(decoded.frame, estimate)
                if options.video:
                    add_to_video(annotated)
                if options.bag:
                    add_to_bag(decoded, estimate, annotated)
            frames, lost = frames + 1, lost + estimate.lost
            progress.update(decoded.number + 1 - progress.n)
    print(f"{frames} frames, target lost on {lost}. Saved {options.out}")
