"""`drlis doctor`."""

from __future__ import annotations

import argparse

from .options import Commands


def add_to(commands: Commands) -> None:
    commands.add_parser("doctor", help="try each engine, and say what is missing and how to get it").set_defaults(
        run=run
    )


def run(options: argparse.Namespace) -> int:
    from ..doctor import TRIALS, attempt

    broken = False
    for name, trial in TRIALS.items():
        passed, word = attempt(name)
        print(f"{'ok' if passed else 'BROKEN' if trial.needed else 'missing':8} {name}: {word}", flush=True)
        if not passed:
            print(f"{'':8} -> {trial.remedy}")
        broken |= trial.needed and not passed
    return int(broken)
