"""The nodes' parameters: the one place for their defaults, descriptions and ranges."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Any

from .devices import DEVICES
from .errors import InputError
from .registry import CPU_BUDGET, SELECTOR, TRACKERS


def _parameter(default: object, description: str, **constraints: object) -> Any:
    return field(default=default, metadata={"description": description, **constraints})


@dataclass(frozen=True)
class Checked:
    def __post_init__(self) -> None:
        for parameter in fields(self):
            name, value, about = parameter.name, getattr(self, parameter.name), parameter.metadata
            if type(value) not in (type(parameter.default), int if type(parameter.default) is float else None):
                raise InputError(f"{name} is {value!r}, but must be of type {type(parameter.default).__name__}")
            if "choices" in about and value not in about["choices"]:
                raise InputError(f"{name} is {value!r}; choose from {', '.join(about['choices'])}")
            if "range" in about and not about["range"][0] <= value <= about["range"][1]:
                raise InputError(f"{name} is {value}, but must be from {about['range'][0]} to {about['range'][1]}")


@dataclass(frozen=True)
class Settings(Checked):
    tracker: str = _parameter(SELECTOR, "Which tracker runs; selector follows the selector node.", choices=TRACKERS)
    device: str = _parameter("auto", "Where the networks run; auto takes the GPU when it is usable.", choices=DEVICES)
    threads: int = _parameter(1, "CPU threads for the networks.", range=(1, 64))
    weights: str = _parameter("", "A folder made by `drlis train`; empty for the weights in the package.")
    image_transport: str = _parameter(
        "raw",
        "raw reads Image on `image`; compressed reads CompressedImage on `image/compressed`.",
        choices=("raw", "compressed"),
    )
    history_mb: int = _parameter(48, "Megabytes of recent frames kept for boxes stamped in the past.", range=(0, 4096))
    autostart: bool = _parameter(True, "Configure and activate at start; false leaves that to a lifecycle manager.")


@dataclass(frozen=True)
class SelectorSettings(Checked):
    cpu_budget: float = _parameter(
        CPU_BUDGET,
        "The share of one core that the trackers may spend. It can change while running.",
        range=(0.001, 64.0),
    )
    policy: str = _parameter("", "A file made by `drlis train --model selector`; empty for the one in the package.")
