"""`drlis train`, which trains DRL-IS, the identity networks or the selector's policy on annotated footage."""

from __future__ import annotations

import argparse
from dataclasses import fields
from pathlib import Path

from ..core.devices import choose_device
from ..identity.weights import FOLDER as IDENTITY
from ..registry import MODELS, SELECTOR
from ..training.run import STAGES, TrainingOptions
from .options import Commands, add_device, at_least, share


def add_to(commands: Commands) -> None:
    parser = commands.add_parser(
        "train",
        help="train weights, or the selector's policy, on annotated footage",
        description="Pretrains the networks on pairs of images, trains the actor and the critic, and exports the "
        "weights. Run the same command again to resume an interrupted run.",
    )
    parser.add_argument("data", type=Path, nargs="+", metavar="DATA", help="folders of annotated clips and stills")
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="the folder for the checkpoints, the log and the result"
    )
    parser.add_argument(
        "--model",
        choices=(*MODELS, IDENTITY, SELECTOR),
        default=TrainingOptions.model,
        help="what to train (%(default)s)",
    )
    parser.add_argument(
        "--start-from",
        metavar="WEIGHTS",
        help="a weights folder or a shipped model, to train further or to learn a selector's policy for",
    )
    parser.add_argument("--teacher", metavar="WEIGHTS", help="a larger model whose features pretraining imitates")
    parser.add_argument("--leave-out", nargs="+", default=(), metavar="CLIP", help="clips that no stage may see")
    parser.add_argument(
        "--until", choices=STAGES, default=TrainingOptions.until, help="the last stage to run (%(default)s)"
    )
    for name, minimum, description in [
        ("pretrain_steps", 0, "the steps of pretraining, of 24 pairs each"),
        ("episodes", 1, "the episodes on which the actor and the critic are trained"),
        ("detector_steps", 1, "the steps of the person detector, for --model identity"),
        ("embedding_steps", 1, "the steps of the appearance embedding, for --model identity"),
        ("batch_size", 6, "the images in each of those steps"),
        ("takes", 1, "the sequences of 90 frames on which the selector's policy is trained"),
        ("seed", 0, "the random seed, which also picks the clips that are held back"),
        ("threads", 1, "the threads that run the networks"),
        ("workers", 0, "the processes that make the batches"),
    ]:
        option = f"--{name.replace('_', '-')}"
        parser.add_argument(
            option, type=at_least(minimum), default=getattr(TrainingOptions, name), help=f"{description} (%(default)s)"
        )
    parser.add_argument(
        "--discount",
        type=share,
        default=TrainingOptions.discount,
        help="the discount of future rewards in the selector's Q-learning (%(default)s)",
    )
    add_device(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    # These import torch, which the other commands must not need.
    from ..training.drlis.recipe import train
    from ..training.identity.recipe import train_identity
    from ..training.selector.policy_training import train_selector

    options.device = choose_device(options.device)
    train_model = {SELECTOR: train_selector, IDENTITY: train_identity}.get(options.model, train)
    train_model(TrainingOptions(**{field.name: getattr(options, field.name) for field in fields(TrainingOptions)}))
