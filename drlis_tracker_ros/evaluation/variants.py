"""What is evaluated: a tracker with its settings, under a label."""

from __future__ import annotations

import re
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..registry import NAMES, RATE, SELECTOR, create_tracker
from ..settings import SelectorSettings, Settings
from ..sources.tables import read_yaml
from ..tracker import Tracker

RECORDED = "recorded"
"""Not a tracker to run, but the boxes that a live node left in the bag."""
OPTIONS = {"device": str, "threads": int, "weights": str, "budget_ms": float, "policy": str, "costs": str}


@dataclass(frozen=True)
class Variant:
    label: str
    tracker: str
    device: str = Settings.device
    threads: int = Settings.threads
    weights: str = Settings.weights
    budget_ms: float | None = None
    """Mean CPU time a frame."""
    policy: str = SelectorSettings.policy
    costs: str = ""

    @property
    def skipping_budget(self) -> float | None:
        """The selector keeps to a budget by itself, and any other tracker by skipping frames."""
        return None if self.tracker == SELECTOR else self.budget_ms

    def create(self) -> Tracker:
        budget = None if self.skipping_budget else self.budget_ms
        return create_tracker(self.tracker, self.device, self.threads, self.weights, budget, self.policy, self.costs)


def parse_variants(texts: list[str], device: str) -> list[Variant]:
    variants = [parse_variant(text, device) for text in texts]
    labels = [variant.label for variant in variants]
    if twice := {label for label in labels if labels.count(label) > 1}:
        raise InputError(f"two trackers are labelled {twice.pop()}; tell them apart as LABEL=NAME")
    return variants


def parse_variant(text: str, device: str) -> Variant:
    """`[LABEL=]NAME[,OPTION=VALUE...]`, where NAME may be a parameter file of the node."""
    head, *options = text.split(",")
    label, _, name = head.rpartition("=")
    settings: dict[str, Any] = {"tracker": name, "device": device}
    if name.lower().endswith((".yaml", ".yml")):
        settings |= _node_parameters(Path(name).expanduser())
        label = label or Path(name).stem
    elif name not in (*NAMES, RECORDED):
        raise InputError(f"unknown tracker {name!r}; choose from {', '.join(NAMES)}, {RECORDED}, or a .yaml file")
    for key, _, value in (option.partition("=") for option in options):
        try:
            settings[key] = OPTIONS[key](value)
        except (KeyError, ValueError):
            raise InputError(f"cannot use {key}={value} in {text!r}; the options are {', '.join(OPTIONS)}") from None
    if not settings.get("budget_ms", 1) > 0:
        raise InputError(f"budget_ms must be positive in {text!r}")
    return Variant(label or (text if options else name), **settings)


def _node_parameters(path: Path) -> dict[str, Any]:
    sections = _sections(read_yaml(path), "")
    tracker, selector = (
        _given(path, sections, "tracker", Settings),
        _given(path, sections, "selector", SelectorSettings),
    )
    if not (tracker or selector):
        raise InputError(f"{path} has no ros__parameters for the node `tracker` or `selector`")
    given = {"tracker": Settings.tracker, **tracker}
    if given["tracker"] == SELECTOR:
        given |= selector | {"budget_ms": 1e3 * SelectorSettings(**selector).cpu_budget / RATE}
    return {key: value for key, value in given.items() if key == "tracker" or key in OPTIONS}


def _given(path: Path, sections: list[tuple[str, dict[str, Any]]], name: str, kind: type[Any]) -> dict[str, Any]:
    own = (values for node, values in sections if re.search(rf"(^|/)({name}|\*+)$", node))
    known = {field.name for field in fields(kind)}
    given = {key: value for values in own for key, value in values.items() if key in known}
    try:
        kind(**given)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return given


def _sections(content: object, node: str) -> list[tuple[str, dict[str, Any]]]:
    if not isinstance(content, dict) or node.count("/") > 20:
        return []
    if isinstance(values := content.get("ros__parameters"), dict):
        return [(node, values)]
    return [found for key, inner in content.items() for found in _sections(inner, f"{node}/{key}")]
