"""`drlis node`, which is also what the executable `tracker_node` runs."""

from __future__ import annotations

import argparse
import os
import signal

from .options import Commands


def add_to(commands: Commands) -> None:
    parser = commands.add_parser(
        "node",
        help="run the tracker node without a launch file",
        usage="drlis node [--ros-args ...]",
        allow_abbrev=False,
    )
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    # Until the node spins there is nothing to save, and an exception inside a library's import would be garbled.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: os._exit(0))
    from ..ros.process import run_tracker_node

    return run_tracker_node(options.ros_arguments)
