"""`drlis costs`, which times each tracker on this machine and saves the costs for the selector's `--costs`."""

from __future__ import annotations

import argparse
import json
from pathlib import Path

from ..core.devices import cpu_clock
from ..core.files import replacing
from ..core.tracker import DEFAULT_FRAME_RATE
from ..registry import load_models, measure_costs
from ..settings import TrackerSettings
from .options import Commands, add_device, at_least


def add_to(commands: Commands) -> None:
    parser = commands.add_parser(
        "costs", help="time each tracker here, so that another machine can replay the selector"
    )
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.json", help="CPU milliseconds a frame")
    parser.add_argument("--weights", type=Path, help="a folder made by `drlis train`")
    parser.add_argument("--threads", type=at_least(1), default=TrackerSettings.threads, help="default: %(default)s")
    add_device(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    models = load_models(options.device, options.threads, options.weights)
    # One second of frames at a camera's pace, so that the costs are those of a live run.
    costs = measure_costs(models, cpu_clock(options.threads), frames=DEFAULT_FRAME_RATE, pause=1 / DEFAULT_FRAME_RATE)
    text = json.dumps({name: round(cost, 3) for name, cost in costs.items()}, indent=2)
    with replacing(options.out) as draft:
        draft.write_text(text + "\n")
    print(f"{text}\nSaved {options.out}")
