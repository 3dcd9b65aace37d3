"""The command `drlis demo`, which runs the real nodes on a simulated robot and reports how well they did."""

from __future__ import annotations

import argparse
import logging
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

from ..core.errors import InputError
from ..settings import WebSettings
from .options import Commands, add_device

if TYPE_CHECKING:
    from ..core.frame import Pixels

log = logging.getLogger(__name__)


def add_to(commands: Commands) -> None:
    parser = commands.add_parser("demo", help="watch the nodes steer a simulated robot after someone")
    parser.add_argument("--headless", action="store_true", help="open no window")
    parser.add_argument("--out", type=Path, default=Path("drlis-demo.mp4"), help="the annotated video (%(default)s)")
    page = parser.add_argument_group("doing it yourself")
    page.add_argument("--web", action="store_true", help="run until stopped, and pick and follow from the web page")
    page.add_argument("--host", default=WebSettings.web_host, help="the page's address; 0.0.0.0 lets a phone in")
    page.add_argument("--port", type=int, default=WebSettings.web_port, help="the page's port (%(default)s)")
    add_device(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    if options.web:
        from ..ros.demo.interactive import run_interactive_demo

        run_interactive_demo(options.device, WebSettings(options.host, options.port))
    else:
        _run_by_itself(options)


def _run_by_itself(options: argparse.Namespace) -> None:
    from ..ros.demo.node import run_demo
    from ..sim.pillar_scene import RATE
    from ..viz.display import Display
    from ..viz.drawing import video_file

    with ExitStack() as stack:
        viewers = [stack.enter_context(video_file(options.out, RATE))]
        if not options.headless:
            try:
                display = Display("drlis demo")
                stack.callback(display.close)
                viewers.append(display.show)
            except InputError as error:
                log.warning("%s; only saving the video", error)

        def show(image: Pixels) -> None:
            for viewer in viewers:
                viewer(image)

        result = run_demo(options.device, show)
    print(
        f"The node answered {len(result.states)} of {result.frames_sent} frames, "
        f"with the target lost on {result.frames_lost}.\n"
        f"In full view, the mean IoU was {fmean(result.overlaps or [0.0]):.2f}, "
        f"and the pose was at most {max(result.pose_errors, default=1.0):.1%} off.\n"
        f"The robot followed at {min(result.distances):.2f} to {max(result.distances):.2f} m, slowed to "
        f"{result.hidden_speed:.2f} m/s while the target was hidden, and ended {result.last_distance:.2f} m behind.\n"
        f"It stood for {result.blocked_seconds:.1f} s before a crate, and came no nearer than "
        f"{result.crate_distance:.2f} m. On {result.wrong_boxes} frames the box was not on the target.\n"
        f"Saved {options.out}"
    )
