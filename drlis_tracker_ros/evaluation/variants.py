"""Parsing the `--tracker` option into variants: trackers with their settings, each under a label."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from ..core.errors import InputError
from ..core.tables import read_yaml
from ..core.tracker import DEFAULT_FRAME_RATE, Tracker
from ..registry import NAMES, SELECTOR, TRACKERS, create_tracker
from ..settings import SelectorSettings, TrackerSettings

RECORDED = "recorded"
"""The name that stands for the boxes that a live node published into the bag, in place of a tracker to run."""
SWITCH = {"on": True, "true": True, "off": False, "false": False}
OPTIONS: dict[str, Callable[[str], object]] = {
    "device": str,
    "threads": int,
    "weights": str,
    "budget_ms": float,
    "policy": str,
    "costs": str,
    "identity": lambda text: SWITCH[text.lower()],
}
"""The options that may follow a tracker's name, each with the function that reads its value."""


@dataclass(frozen=True)
class Variant:
    """A tracker with its settings, and the label under which its results appear."""

    label: str
    tracker: str
    device: str = TrackerSettings.device
    threads: int = TrackerSettings.threads
    weights: str = TrackerSettings.weights
    budget_ms: float | None = None
    """The mean CPU time that the tracker may use for each frame."""
    policy: str = SelectorSettings.policy
    costs: str = ""
    identity: bool | None = None
    """Whether the tracker checks whom it follows. `None` leaves that to `uses_identity`."""

    @property
    def has_identity(self) -> bool:
        return uses_identity(self.tracker, self.identity)

    @property
    def skipping_budget(self) -> float | None:
        """The budget that is enforced by dropping frames. The selector has none, as it keeps its own budget."""
        return None if self.tracker == SELECTOR else self.budget_ms

    def create(self) -> Tracker:
        budget = None if self.skipping_budget else self.budget_ms
        settings = self.device, self.threads, self.weights, budget, self.policy, self.costs
        return create_tracker(self.tracker, *settings, identity=self.has_identity)


def uses_identity(tracker: str, choice: bool | None) -> bool:
    """Whether a tracker runs with identity. Without a choice, the peers and ablations do not, as they are baselines."""
    return tracker in TRACKERS if choice is None else choice


def parse_variants(texts: list[str], device: str, identity: bool | None = None) -> list[Variant]:
    """Parses each text, and checks that the labels differ. `device` and `identity` are for those that name none."""
    variants = [parse_variant(text, device, identity) for text in texts]
    labels = [variant.label for variant in variants]
    if duplicates := {label for label in labels if labels.count(label) > 1}:
        raise InputError(f"two trackers are labelled {duplicates.pop()}; tell them apart as LABEL=NAME")
    return variants


def parse_variant(text: str, device: str, identity: bool | None = None) -> Variant:
    """Parses `[LABEL=]NAME[,OPTION=VALUE...]`, where NAME may also be a parameter file of the tracker node."""
    head, *options = text.split(",")
    label, _, name = head.rpartition("=")
    settings: dict[str, Any] = {"tracker": name, "device": device}
    if name.lower().endswith((".yaml", ".yml")):
        settings |= _node_parameters(Path(name).expanduser())
        label = label or Path(name).stem
    elif name not in (*NAMES, RECORDED):
        raise InputError(f"unknown tracker {name!r}; choose from {', '.join(NAMES)}, {RECORDED}, or a .yaml file")
    if identity is not None:
        settings["identity"] = identity
    for key, _, value in (option.partition("=") for option in options):
        try:
            settings[key] = OPTIONS[key](value)
        except (KeyError, ValueError):
            raise InputError(f"cannot use {key}={value} in {text!r}; the options are {', '.join(OPTIONS)}") from None
    if not settings.get("budget_ms", 1) > 0:
        raise InputError(f"budget_ms must be positive in {text!r}")
    return Variant(label or (text if options else name), **settings)


def _node_parameters(path: Path) -> dict[str, Any]:
    """Returns the settings of a variant that a ROS parameter file gives to the tracker and selector nodes."""
    sections = _sections(read_yaml(path), "")
    tracker, selector = (
        _parameters_of(path, sections, "tracker", TrackerSettings),
        _parameters_of(path, sections, "selector", SelectorSettings),
    )
    if not (tracker or selector):
        raise InputError(f"{path} has no ros__parameters for the node `tracker` or `selector`")
    given = {"tracker": TrackerSettings.tracker, **tracker}
    if given["tracker"] == SELECTOR:
        given |= selector | {"budget_ms": 1e3 * SelectorSettings(**selector).cpu_budget / DEFAULT_FRAME_RATE}
    return {key: value for key, value in given.items() if key == "tracker" or key in OPTIONS}


def _parameters_of(
    path: Path, sections: list[tuple[str, dict[str, Any]]], name: str, kind: type[Any]
) -> dict[str, Any]:
    """Returns the fields of the settings class `kind` that the file sets for the node `name`, after validating them."""
    own = (values for node, values in sections if re.search(rf"(^|/)({name}|\*+)$", node))
    known = {field.name for field in fields(kind)}
    given = {key: value for values in own for key, value in values.items() if key in known}
    try:
        kind(**given)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return given


def _sections(content: object, node: str) -> list[tuple[str, dict[str, Any]]]:
    """Returns each node name in a parameter file with its `ros__parameters`.

    The depth is limited, because YAML aliases can form a cycle.
    """
    if not isinstance(content, dict) or node.count("/") > 20:
        return []
    if isinstance(values := content.get("ros__parameters"), dict):
        return [(node, values)]
    return [found for key, inner in content.items() for found in _sections(inner, f"{node}/{key}")]
