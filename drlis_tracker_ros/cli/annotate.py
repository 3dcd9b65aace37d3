"""`drlis annotate`."""

from __future__ import annotations

import argparse
from contextlib import closing
from pathlib import Path

from .options import Commands, add_clip_options, add_device, add_variants, at_least, one_clip


def add_to(commands: Commands) -> None:
    parser = commands.add_parser("annotate", help="label a few frames with the mouse, the most disputed first")
    parser.add_argument("source", type=Path, metavar="SOURCE", help="a bag, a video or a folder of images")
    add_clip_options(parser, truth=False)
    parser.add_argument("--frames", type=at_least(1), default=20, help="how many to label (%(default)s)")
    parser.add_argument("--out", type=Path, metavar="FILE.csv", help="default: where `drlis evaluate` looks for it")
    add_variants(parser, ["drlis", "shift", "shift-update"])
    add_device(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from ..evaluation.labelling import LabelFile, label_frames
    from ..evaluation.sequence import Plan
    from ..evaluation.variants import parse_variants
    from ..picking import Picker
    from ..sources.clips import truth_beside

    clip, plan = one_clip(options), Plan(parse_variants(options.tracker, options.device))
    file = LabelFile(options.out or truth_beside(clip.footage))
    with closing(Picker()) as picker:
        picker.display.root.withdraw()  # without a screen, fail before the tracking and not after it
        label_frames(clip, plan, options.frames, file, picker)
    print(f"Added {file.added} label(s) to {file.path}")
