"""Options that several commands share."""

from __future__ import annotations

import argparse
import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from ..devices import DEVICES
from ..geometry import Box
from ..settings import Settings

if TYPE_CHECKING:
    Commands = argparse._SubParsersAction[argparse.ArgumentParser]
else:
    Commands = object


def box(text: str) -> Box:
    try:
        return Box(*map(float, re.split(r"[,;\s]+", text.strip("()[] "))))
    except (TypeError, ValueError):
        raise argparse.ArgumentTypeError(f"{text!r} is not four numbers X,Y,WIDTH,HEIGHT") from None


def at_least(least: int) -> Callable[[str], int]:
    def count(text: str) -> int:
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"must be {least} or more")
        return int(text)

    return count


def add_device(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", choices=DEVICES, default=Settings.device, help="default: %(default)s")
