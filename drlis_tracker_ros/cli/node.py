"""`drlis node` and `drlis selector`, which are also what the executables `tracker_node` and `selector_node` run."""

from __future__ import annotations

import argparse
import os
import signal

from .options import Commands

COMMANDS = {"node": "tracker", "selector": "selector"}


def add_to(commands: Commands) -> None:
    for command, node in COMMANDS.items():
        text, usage = f"run the {node} node without a launch file", f"drlis {command} [--ros-args ...]"
        commands.add_parser(command, help=text, usage=usage, allow_abbrev=False).set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    # Until the node spins there is nothing to save, and an exception inside a library's import would be garbled.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: os._exit(0))
    from ..ros.process import run_node

    return run_node(COMMANDS[options.command], options.ros_arguments)
