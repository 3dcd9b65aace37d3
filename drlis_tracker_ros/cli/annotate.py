"""`drlis annotate`, which labels a few frames of a recording with the mouse."""

from __future__ import annotations

import argparse
from contextlib import closing
from pathlib import Path

from .options import Commands, add_clip_options, add_device, add_variants, at_least, one_clip


def add_to(commands: Commands) -> None:
    parser = commands.add_parser("annotate", help="label frames with the mouse, starting where trackers disagree most")
    parser.add_argument("source", type=Path, metavar="SOURCE", help="a bag, a video or a folder of images")
    add_clip_options(parser, truth=False)
    parser.add_argument(
        "--frames", type=at_least(1), default=20, help="how many frames to label (default: %(default)s)"
    )
    parser.add_argument(
        "--out",
        type=Path,
        metavar="FILE.csv",
        help="the file to add the labels to (default: where `drlis evaluate` looks for ground truth)",
    )
    add_variants(parser, ["drlis", "shift", "shift-update"])
    add_device(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from ..datasets.clips import truth_beside
    from ..evaluation.labelling import LabelFile, label_frames
    from ..evaluation.sequence import EvaluationOptions
    from ..evaluation.variants import parse_variants
    from ..viz.box_picker import BoxPicker

    clip, evaluation = one_clip(options), EvaluationOptions(parse_variants(options.tracker, options.device))
    file = LabelFile(options.out or truth_beside(clip.footage))
    with closing(BoxPicker()) as picker:
        picker.display.root.withdraw()  # Without a screen, this fails now and not after the tracking.
        label_frames(clip, evaluation, options.frames, file, picker)
    print(f"Added {file.added} label(s) to {file.path}")
