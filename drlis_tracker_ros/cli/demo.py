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
    parser = commands.add_parser("demo", help="watch the nodes steer a simulated robot after someone")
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
        f"The node answered {len(outcome.states)} of {outcome.sent} frames, with the target lost on {outcome.lost}.\n"
        f"In full view, the mean IoU was {fmean(outcome.overlaps or [0.0]):.2f}, "
        f"and the pose was at most {max(outcome.misses, default=1.0):.1%} off.\n"
        f"The robot followed at {min(outcome.distances):.2f} to {max(outcome.distances):.2f} m, slowed to "
        f"{outcome.hidden_speed:.2f} m/s while the target was hidden, and ended {outcome.last_distance:.2f} m behind.\n"
        f"Saved {options.out}"
    )
