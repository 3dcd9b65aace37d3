"""`drlis doctor`, which checks the installation."""

from __future__ import annotations

import argparse

from .options import Commands


def add_to(commands: Commands) -> None:
    parser = commands.add_parser("doctor", help="check the installation, and say how to get what is missing")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    from .doctor_checks import CHECKS, run_check

    broken = False
    for name, check in CHECKS.items():
        passed, detail = run_check(name)
        print(f"{'ok' if passed else 'BROKEN' if check.required else 'missing':8} {name}: {detail}", flush=True)
        if not passed:
            print(f"{'':8} -> {check.remedy}")
        broken |= check.required and not passed
    return int(broken)
