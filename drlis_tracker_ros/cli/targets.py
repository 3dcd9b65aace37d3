"""`drlis targets`, which lists and deletes saved targets. It needs no running node."""

from __future__ import annotations

import argparse

from .options import Commands


def add_to(commands: Commands) -> None:
    parser = commands.add_parser("targets", help="list the saved targets, or delete one")
    parser.add_argument("--delete", metavar="NAME", help="delete all that is stored about this target")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    from ..identity.target_store import TargetStore

    store = TargetStore()
    if options.delete is not None:
        store.delete(options.delete)
        return
    for name in store.names():
        print(name)
