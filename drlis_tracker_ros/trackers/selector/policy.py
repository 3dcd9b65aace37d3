"""The selector's learned policy, and the JSON file that stores it.

The policy has one `ModelPolicy` for each DRL-IS model. The file lists them under the key `ladders`.
"""

from __future__ import annotations

import json
import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ...core.errors import InputError
from ...core.files import replacing
from ..drlis.weights import SHIPPED
from .plan import ROWS, SelectionPlan

FORMAT = 2
SHIPPED_POLICY = SHIPPED / "policy.json"
MAX_BYTES = 10_000_000


class PolicyLevel(NamedTuple):
    """What was learned at one price of CPU time. A higher price gives a cheaper and less accurate level."""

    price: float
    """The trade-off of Eq. 1: the error that is accepted to save the cost of one frame of the model."""
    error: float
    """The mean of 1 - IoU at this level."""
    uses: list[float]
    """The share of the frames that each choice handles."""
    values: list[list[float]]
    """The table of Q, as in `SelectionPlan`. It is empty if the model has every frame."""


class ModelPolicy(NamedTuple):
    """The policy for one DRL-IS model. Its `levels` run from the most expensive to the cheapest."""

    choices: list[str]
    softness: float
    levels: list[PolicyLevel]

    @property
    def model(self) -> str:
        return self.choices[0]

    def plan(self, level: PolicyLevel, costs: Mapping[str, float], search_every: int = 1) -> SelectionPlan:
        """Returns the plan for `level` on a machine with these costs. A tracker without a cost is never chosen."""
        model_cost = costs[self.model]
        charges = [level.price * costs[name] / model_cost if name in costs else math.inf for name in self.choices]
        return SelectionPlan(self.choices, level.values, charges, self.softness, search_every)


def write_policy(path: Path, policies: list[ModelPolicy], recipe: Mapping[str, object]) -> None:
    """Writes a policy file. `recipe` holds the options of the training run, which are stored for reference."""

    def as_json(level: PolicyLevel) -> dict[str, Any]:
        return level._asdict() | {"values": dict(zip(ROWS, level.values, strict=False))}

    listed = [policy._asdict() | {"levels": list(map(as_json, policy.levels))} for policy in policies]
    text = json.dumps({"format": FORMAT, **recipe, "ladders": listed}, indent=1)
    with replacing(path) as draft:  # each innermost list goes on one line, so that the table can be read
        draft.write_text(re.sub(r"\[[^][{}]*\]", lambda row: json.dumps(json.loads(row[0])), text) + "\n")


def read_policy(path: str | Path | None = None) -> list[ModelPolicy]:
    """Reads and validates a policy file, by default the one in the package."""
    path = Path(path or SHIPPED_POLICY).expanduser()
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is over {MAX_BYTES // 10**6} MB")
        content = json.loads(path.read_bytes())
        version = content["format"]
        policies = [_parse_model_policy(entry) for entry in content["ladders"]] if version == FORMAT else []
    except (OSError, ValueError, LookupError, TypeError, RecursionError) as error:
        raise InputError(f"{path} is not a policy from `drlis train --model selector`: {error!r}") from None
    if version != FORMAT:
        raise InputError(f"{path} has policy format {version}, and this release reads and trains format {FORMAT}")
    return policies


def _parse_model_policy(content: dict[str, Any]) -> ModelPolicy:
    choices, levels = list(map(str, content["choices"])), []
    for level in content["levels"]:
        values = [level["values"][name] for name in ROWS if level["values"]]
        rows = [_finite_numbers(row, len(choices)) for row in (level["uses"], *values)]
        price, error = _finite_numbers([level["price"], level["error"]], 2)
        if not (rows[0][0] > 0 and min(rows[0]) >= 0):
            raise ValueError(f"the uses {rows[0]} must not be negative, and must include the model")
        levels.append(PolicyLevel(price, error, rows[0], rows[1:]))
    if not (levels and float(content["softness"]) > 0):
        raise ValueError("each model needs at least one level, and a softness above 0")
    return ModelPolicy(choices, float(content["softness"]), levels)


def _finite_numbers(row: list[Any], count: int) -> list[float]:
    numbers = list(map(float, row))
    if len(numbers) != count or not all(map(math.isfinite, numbers)):
        raise ValueError(f"{row} is not {count} finite numbers")
    return numbers
