"""`drlis train`."""

from __future__ import annotations

import argparse
from dataclasses import fields
from pathlib import Path

from ..devices import choose_device
from ..drlis.weights import MODELS
from ..training.run import STAGES, Run
from .options import Commands, add_device, at_least


def add_to(commands: Commands) -> None:
    parser = commands.add_parser(
        "train",
        help="train weights on annotated footage",
        description="Pretrains on pairs, trains the actor and the critic, and exports. Run it again to resume.",
    )
    parser.add_argument("data", type=Path, nargs="+", metavar="DATA", help="folders of annotated clips and stills")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for checkpoints, and DIR/weights")
    parser.add_argument("--model", choices=MODELS, default=Run.model, help="which one to train (%(default)s)")
    parser.add_argument("--start-from", metavar="WEIGHTS", help="tune a weights folder, or a shipped model by its name")
    parser.add_argument("--teacher", metavar="WEIGHTS", help="a larger model whose features pretraining imitates")
    parser.add_argument("--leave-out", nargs="+", default=(), metavar="CLIP", help="clips that no stage may see")
    parser.add_argument("--until", choices=STAGES, default=Run.until, help="the last stage to run (%(default)s)")
    for name, least, text in [
        ("pretrain_steps", 0, "of 24 pairs each"),
        ("episodes", 1, "for the actor and the critic"),
        ("seed", 0, "also picks the clips that are held back"),
        ("threads", 1, "for the networks"),
        ("workers", 0, "processes that make pairs"),
    ]:
        option = f"--{name.replace('_', '-')}"
        parser.add_argument(option, type=at_least(least), default=getattr(Run, name), help=f"{text} (%(default)s)")
    add_device(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from ..training.recipe import train

    options.device = choose_device(options.device)
    train(Run(**{field.name: getattr(options, field.name) for field in fields(Run)}))
