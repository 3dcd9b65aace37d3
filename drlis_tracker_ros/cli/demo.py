"""`drlis demo`."""

from __future__ import annotations

import argparse
import logging
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

from ..errors import InputError
from .options import Commands, add_device

if TYPE_CHECKING:
    from ..frame import Pixels

log = logging.getLogger(__name__)


def add_to(commands: Commands) -> None:
    parser = commands.add_parser("demo", help="watch the tracker node follow someone behind a pillar")
    parser.add_argument("--headless", action="store_true", help="open no window")
    parser.add_argument("--out", type=Path, default=Path("drlis-demo.mp4"), help="the annotated video (%(default)s)")
    add_device(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from ..display import Display
    from ..drawing import video_file
    from ..ros.demo import run_demo
    from ..sources.scene import RATE

    with ExitStack() as stack:
        viewers = [stack.enter_context(video_file(options.out, RATE))]
        if not options.headless:
            try:
                display = Display("drlis demo")
                stack.callback(display.close)
                viewers.append(display.show)
            except InputError as error:
                log.warning("%s; only saving the video", error)

        def show(picture: Pixels) -> None:
            for viewer in viewers:
                viewer(picture)

        outcome = run_demo(options.device, show)
    print(
        f"The node answered {outcome.answered} of {outcome.sent} frames, with the target lost on {outcome.lost}. "
        f"Mean IoU in full view: {fmean(outcome.overlaps or [0.0]):.2f}.\nSaved {options.out}"
    )
