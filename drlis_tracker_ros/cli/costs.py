"""`drlis costs`."""

from __future__ import annotations

import argparse
import json
from pathlib import Path

from ..devices import cpu_clock
from ..files import replacing
from ..registry import RATE, open_models
from ..settings import Settings
from .options import Commands, add_device, at_least


def add_to(commands: Commands) -> None:
    parser = commands.add_parser(
        "costs", help="time each tracker here, so that another machine can replay the selector"
    )
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.json", help="CPU milliseconds a frame")
    parser.add_argument("--weights", type=Path, help="a folder made by `drlis train`")
    parser.add_argument("--threads", type=at_least(1), default=Settings.threads, help="default: %(default)s")
    add_device(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from ..selector.assembly import measure_costs

    models = open_models(options.device, options.threads, options.weights)
    costs = measure_costs(models, cpu_clock(options.threads), frames=RATE, pause=1 / RATE)
    text = json.dumps({name: round(cost, 3) for name, cost in costs.items()}, indent=2)
    with replacing(options.out) as draft:
        draft.write_text(text + "\n")
    print(f"{text}\nSaved {options.out}")
