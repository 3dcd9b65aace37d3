"""`drlis train`."""

from __future__ import annotations

import argparse
from dataclasses import fields
from pathlib import Path

from ..devices import choose_device
from ..registry import MODELS, SELECTOR
from ..training.run import STAGES, Run
from .options import Commands, add_device, at_least, share


def add_to(commands: Commands) -> None:
    parser = commands.add_parser(
        "train",
        help="train weights, or the selector's policy, on annotated footage",
        description="Pretrains on pairs, trains the actor and the critic, and exports. Run it again to resume.",
    )
    parser.add_argument("data", type=Path, nargs="+", metavar="DATA", help="folders of annotated clips and stills")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for checkpoints, and DIR/weights")
    parser.add_argument("--model", choices=(*MODELS, SELECTOR), default=Run.model, help="what to train (%(default)s)")
    parser.add_argument(
        "--start-from", metavar="WEIGHTS", help="a weights folder or a shipped model, to tune or to learn a policy for"
    )
    parser.add_argument("--teacher", metavar="WEIGHTS", help="a larger model whose features pretraining imitates")
    parser.add_argument("--leave-out", nargs="+", default=(), metavar="CLIP", help="clips that no stage may see")
    parser.add_argument("--until", choices=STAGES, default=Run.until, help="the last stage to run (%(default)s)")
    for name, least, text in [
        ("pretrain_steps", 0, "of 24 pairs each"),
        ("episodes", 1, "for the actor and the critic"),
        ("takes", 1, "of 90 frames each, for the selector"),
        ("seed", 0, "also picks the clips that are held back"),
        ("threads", 1, "for the networks"),
        ("workers", 0, "processes that make pairs"),
    ]:
        option = f"--{name.replace('_', '-')}"
        parser.add_argument(option, type=at_least(least), default=getattr(Run, name), help=f"{text} (%(default)s)")
    parser.add_argument("--discount", type=share, default=Run.discount, help="of the selector's Eq. 2 (%(default)s)")
    add_device(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from ..training.recipe import train
    from ..training.selection import train_selector

    options.device = choose_device(options.device)
    stages = train_selector if options.model == SELECTOR else train
    stages(Run(**{field.name: getattr(options, field.name) for field in fields(Run)}))
