"""The `drlis` command. Each subcommand imports what it needs when it runs, so that the others start quickly."""

from __future__ import annotations

import argparse
import logging
import os
import signal
import sys
from collections.abc import Sequence

from ..errors import InputError
from . import annotate, benchmark, costs, demo, doctor, evaluate, node, track, train

MISSING = {
    "rclpy": "it needs ROS 2: source your installation, or install this package with the extra [ros]",
    **dict.fromkeys(("torch", "onnx", "safetensors", "huggingface_hub"), "install this package with the extra [train]"),
}


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="drlis", description="Single-target tracking for ROS 2.")
    commands = parser.add_subparsers(title="commands", dest="command", required=True)
    for command in (demo, doctor, track, evaluate, annotate, train, benchmark, costs, node):
        command.add_to(commands)
    options, rest = parser.parse_known_args(arguments)
    if rest and options.command not in node.COMMANDS:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    options.ros_arguments = rest

    logging.basicConfig(format="%(message)s")
    logging.getLogger("drlis_tracker_ros").setLevel(logging.INFO)
    # Their complaints come back as one plain error. OpenCV's pool of threads costs more than it gains on crops.
    for name, value in {
        "OPENCV_LOG_LEVEL": "SILENT",
        "OPENCV_FFMPEG_LOGLEVEL": "-8",
        "OPENCV_FOR_THREADS_NUM": "1",
        "OPENCV_IO_MAX_IMAGE_PIXELS": str(2**26),  # a small file that claims more is refused before it is unpacked
    }.items():
        os.environ.setdefault(name, value)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return int(options.run(options) or 0)
    except (InputError, OSError) as error:
        print(f"drlis {options.command}: {error}", file=sys.stderr)
    except ModuleNotFoundError as error:
        print(f"drlis {options.command}: {error}; {MISSING.get(str(error.name), 'install it')}", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    return 1
