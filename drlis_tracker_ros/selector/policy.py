"""The learned policy, and its file."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ..drlis.weights import SHIPPED
from ..errors import InputError
from ..files import replacing
from .plan import ROWS, Plan

FORMAT = 2
SHIPPED_POLICY = SHIPPED / "policy.json"
MAX_BYTES = 10_000_000


class Level(NamedTuple):
    """The policy at one price of CPU time."""

    price: float
    """Eq. 1's trade: the error that is worth one frame of the model."""
    error: float
    """The mean of 1 - IoU that it leads to."""
    uses: list[float]
    """How often a frame runs each choice."""
    values: list[list[float]]
    """Empty where the model has every frame."""


class Ladder(NamedTuple):
    """The levels of one DRL-IS model with the light trackers, the dearest first."""

    choices: list[str]
    softness: float
    levels: list[Level]

    def plan(self, level: Level, costs: Mapping[str, float], search_every: int = 1) -> Plan:
        charges = [
            level.price * costs[name] / costs[self.choices[0]] if name in costs else math.inf for name in self.choices
        ]
        return Plan(self.choices, level.values, charges, self.softness, search_every)


def write_policy(path: Path, ladders: list[Ladder], recipe: Mapping[str, object]) -> None:
    def described(level: Level) -> dict[str, Any]:
        return level._asdict() | {"values": dict(zip(ROWS, level.values, strict=False))}

    listed = [ladder._asdict() | {"levels": list(map(described, ladder.levels))} for ladder in ladders]
    text = json.dumps({"format": FORMAT, **recipe, "ladders": listed}, indent=1)
    with replacing(path) as draft:  # a row of the table to a line
        draft.write_text(re.sub(r"\[[^][{}]*\]", lambda row: json.dumps(json.loads(row[0])), text) + "\n")


def read_policy(path: str | Path | None = None) -> list[Ladder]:
    path = Path(path or SHIPPED_POLICY).expanduser()
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is over {MAX_BYTES // 10**6} MB")
        content = json.loads(path.read_bytes())
        version = content["format"]
        ladders = [_ladder(ladder) for ladder in content["ladders"]] if version == FORMAT else []
    except (OSError, ValueError, LookupError, TypeError, RecursionError) as error:
        raise InputError(f"{path} is not a policy from `drlis train --model selector`: {error!r}") from None
    if version != FORMAT:
        raise InputError(f"{path} has policy format {version}, and this release reads and trains format {FORMAT}")
    return ladders


def _ladder(content: dict[str, Any]) -> Ladder:
    choices, levels = list(map(str, content["choices"])), []
    for level in content["levels"]:
        values = [level["values"][name] for name in ROWS if level["values"]]
        rows = [_numbers(row, len(choices)) for row in (level["uses"], *values)]
        price, error = _numbers([level["price"], level["error"]], 2)
        if not (rows[0][0] > 0 and min(rows[0]) >= 0):
            raise ValueError(f"the uses {rows[0]} must not be negative, and must include the model")
        levels.append(Level(price, error, rows[0], rows[1:]))
    if not (levels and float(content["softness"]) > 0):
        raise ValueError("a ladder needs a level, and a softness above 0")
    return Ladder(choices, float(content["softness"]), levels)


def _numbers(row: list[Any], count: int) -> list[float]:
    numbers = list(map(float, row))
    if len(numbers) != count or not all(map(math.isfinite, numbers)):
        raise ValueError(f"{row} is not {count} finite numbers")
    return numbers
