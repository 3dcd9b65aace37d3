"""The nodes' parameters: the one place for their defaults, descriptions and ranges."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Any

from .devices import DEVICES
from .errors import InputError
from .registry import CPU_BUDGET, SELECTOR, TRACKERS

TRANSPORTS = ("raw", "compressed")


def _parameter(default: object, description: str, **constraints: object) -> Any:
    return field(default=default, metadata={"description": description, **constraints})


@dataclass(frozen=True)
class Checked:
    def __post_init__(self) -> None:
        for parameter in fields(self):
            name, value, about = parameter.name, getattr(self, parameter.name), parameter.metadata
            if type(value) is int and about.get("or_number"):
                continue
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
        choices=TRANSPORTS,
    )
    history_mb: int = _parameter(48, "Megabytes of recent frames kept for boxes stamped in the past.", range=(0, 4096))
    autostart: bool = _parameter(True, "Configure and activate at start; false leaves that to a lifecycle manager.")
    horizontal_fov: float = _parameter(
        0.0,
        "The camera's field of view in degrees, for when camera_info is of no use; 0 if unknown.",
        range=(0.0, 170.0),
    )
    target_height: float = _parameter(
        0.0, "The target's height in metres, for a range where there is no depth; 0 for none.", range=(0.0, 100.0)
    )
    depth_is_registered: bool = _parameter(False, "Take depth as registered to the image although their frames differ.")
    target_frame: str = _parameter("", "The TF frame of `pose`; empty for the image's optical frame.")
    publish_frame: str = _parameter("", "A TF frame to broadcast at the target; empty for none.")
    pick_class: str = _parameter(
        "",
        "Pick the most central of the `candidates` of this class, by name or number; empty for none.",
        or_number=True,
    )
    pick_score: float = _parameter(0.5, "The least score of such a candidate.", range=(0.0, 1.0))
    pick_again_after: float = _parameter(
        10.0, "Seconds for which a target is lost before a candidate replaces it; 0 for never.", range=(0.0, 86400.0)
    )
    debug_rate: float = _parameter(5.0, "Images a second on debug_image/compressed, at most.", range=(0.1, 120.0))


@dataclass(frozen=True)
class SelectorSettings(Checked):
    cpu_budget: float = _parameter(
        CPU_BUDGET,
        "The share of one core that the trackers may spend. It can change while running.",
        range=(0.001, 64.0),
    )
    policy: str = _parameter("", "A file made by `drlis train --model selector`; empty for the one in the package.")


@dataclass(frozen=True)
class FollowerSettings(Checked):
    distance: float = _parameter(
        2.0, "Metres to keep from the camera to the target, over the ground.", range=(0.3, 50.0)
    )
    max_speed: float = _parameter(1.0, "Metres a second; 0 only turns.", range=(0.0, 5.0))
    max_acceleration: float = _parameter(1.5, "Metres a second squared, also when slowing.", range=(0.05, 20.0))
    max_turn_rate: float = _parameter(1.2, "Radians a second.", range=(0.0, 10.0))
    max_turn_acceleration: float = _parameter(4.0, "Radians a second squared.", range=(0.05, 50.0))
    lost_timeout: float = _parameter(5.0, "Seconds without a target after which it disarms.", range=(0.5, 600.0))
    heartbeat_timeout: float = _parameter(
        0.0, "Seconds without follow/heartbeat after which it disarms; 0 needs none.", range=(0.0, 60.0)
    )
    stamped: bool = _parameter(False, "Publish TwistStamped in place of Twist. It is read at the start.")
    base_frame: str = _parameter("base_link", "The robot's TF frame, for the camera's mounting and for TwistStamped.")
    camera_pitch: float = _parameter(
        0.0, "Degrees that the camera looks down, for when TF does not know its mounting.", range=(-89.0, 89.0)
    )


@dataclass(frozen=True)
class SourceSettings(Checked):
    source: str = _parameter("demo", "demo, a video, a folder of images, a bag, or a camera's index.", or_number=True)
    image_transport: str = _parameter(Settings.image_transport, "As for the tracker node.", choices=TRANSPORTS)
