"""The `drlis` command.

Each subcommand imports what it needs only when it runs, so that the others start quickly. Nothing that is imported here
may import OpenCV, which reads some of `OPENCV_ENVIRONMENT` only as it loads.
"""

from __future__ import annotations

import argparse
import logging
import os
import signal
import sys
from collections.abc import Sequence

from ..core.errors import InputError
from ..core.limits import MAX_PIXELS
from . import annotate, benchmark, costs, demo, doctor, evaluate, node, targets, track, train

INSTALL_HINTS = {
    "rclpy": "it needs ROS 2: source your installation, or install this package with the extra [ros]",
    **dict.fromkeys(("aiohttp", "psutil", "qrcode"), "the page needs it: run `pip install aiohttp psutil qrcode`"),
    **dict.fromkeys(("torch", "onnx", "safetensors", "huggingface_hub"), "install this package with the extra [train]"),
}
"""What to tell the user when one of these optional modules is not installed."""
OPENCV_ENVIRONMENT = {
    # A file that OpenCV or FFmpeg cannot read is reported as one `InputError`, so their own logs are turned off.
    "OPENCV_LOG_LEVEL": "SILENT",
    "OPENCV_FFMPEG_LOGLEVEL": "-8",
    # On small crops, OpenCV's thread pool costs more than it gains.
    "OPENCV_FOR_THREADS_NUM": "1",
    # A small file that claims a huge image is refused before it is decompressed.
    "OPENCV_IO_MAX_IMAGE_PIXELS": str(MAX_PIXELS),
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs a subcommand and returns its exit code. Expected errors are printed as one line, without a traceback."""
    parser = argparse.ArgumentParser(prog="drlis", description="Single-target tracking for ROS 2.")
    commands = parser.add_subparsers(title="commands", dest="command", required=True)
    for command in (demo, doctor, track, evaluate, annotate, train, benchmark, costs, targets, node):
        command.add_to(commands)
    options, rest = parser.parse_known_args(arguments)
    if rest and options.command not in node.COMMANDS:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    options.ros_arguments = rest

    logging.basicConfig(format="%(message)s")
    logging.getLogger("drlis_tracker_ros").setLevel(logging.INFO)
    for name, value in OPENCV_ENVIRONMENT.items():
        os.environ.setdefault(name, value)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return int(options.run(options) or 0)
    except (InputError, OSError) as error:
        print(f"drlis {options.command}: {error}", file=sys.stderr)
    except ModuleNotFoundError as error:
        print(f"drlis {options.command}: {error}; {INSTALL_HINTS.get(str(error.name), 'install it')}", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    return 1
