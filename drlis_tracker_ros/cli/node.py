"""The commands that run one node each. The executables of the launch files go through them."""

from __future__ import annotations

import argparse
import os
import signal

from .options import Commands

COMMANDS = {
    "node": "run the tracker node without a launch file",
    "selector": "run the selector node",
    "follower": "run the follower node",
    "source": "publish the demo scene, a video, a bag or a camera",
    "pick": "click a person, or drag a box around the target of a running tracker node",
    "web": "serve the page from which a phone picks the target and lets the robot follow",
}


def add_to(commands: Commands) -> None:
    for command, text in COMMANDS.items():
        usage = f"drlis {command} [--ros-args ...]"
        commands.add_parser(command, help=text, usage=usage, allow_abbrev=False).set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    """Runs the node that the command names, and returns its exit code."""
    # Until the node spins, a signal ends the process at once. There is nothing to save yet, and a KeyboardInterrupt
    # inside a library's import would come out as a confusing error.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: os._exit(0))
    from ..ros.common.process import run_node

    return run_node("tracker" if options.command == "node" else options.command, options.ros_arguments)
