"""The nodes' parameters, with their defaults, descriptions and ranges.

A field added here becomes a ROS parameter and a launch argument. The launch file imports this module, possibly in a
Python that lacks the tracker's libraries, so it must import nothing but the standard library.
"""

from __future__ import annotations

from dataclasses import Field, dataclass, field, fields
from typing import Any

from .core.devices import DEVICES
from .core.errors import InputError

TRACKERS = ("drlis", "drlis-large", "lk", "flow", "ivt", "haar", "selector")
"""The trackers that the node can run. The registry is not imported for these, because it loads OpenCV."""
TRANSPORTS = ("raw", "compressed")
BOOLEANS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
TYPE_NAMES = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


def _parameter(default: object, description: str, **properties: object) -> Any:
    """Defines a parameter, whose type is that of its default. It can have these properties:

    - `choices`: the values that are allowed.
    - `range`: the lowest and the highest value that is allowed.
    - `or_number`: the parameter is text, but YAML may deliver it as a whole number.
    - `safety_limit`: it restrains the robot, so a likely misspelling is an error even in a shared section.
    - `common_name`: other packages use the same name, so it is not inherited from a launch file that declares it.
    """
    return field(default=default, metadata={"description": description, **properties})


def check_value(parameter: Field[Any], value: Any) -> None:
    """Raises `InputError` if the value has the wrong type or is not allowed for this parameter."""
    name, kind, properties = parameter.name, type(parameter.default), parameter.metadata
    if type(value) is int and properties.get("or_number"):
        return
    if type(value) not in (kind, int if kind is float else None):
        raise InputError(f"{name} is {value!r}, but must be of type {kind.__name__}")
    if "choices" in properties and value not in properties["choices"]:
        raise InputError(f"{name} is {value!r}; choose from {', '.join(properties['choices'])}")
    if "range" in properties:
        lowest, highest = properties["range"]
        if not lowest <= value <= highest:
            raise InputError(f"{name} is {value}, but must be from {lowest} to {highest}")


def parse_text(name: str, text: str, kind: type) -> Any:
    """Converts the text of the argument `name` to a bool, an int, a float or a str."""
    try:
        return BOOLEANS[text.lower()] if kind is bool else kind(text)
    except (KeyError, ValueError):
        raise InputError(f"{name}:={text} is not {TYPE_NAMES[kind]}") from None


def parse_value(parameter: Field[Any], text: str) -> Any:
    """Converts text to a valid value of this parameter, or raises `InputError`."""
    value = parse_text(parameter.name, text, type(parameter.default))
    check_value(parameter, value)
    return value


@dataclass(frozen=True)
class ValidatedSettings:
    """The base of each node's settings. Creating one with a value that is not allowed raises `InputError`."""

    def __post_init__(self) -> None:
        for parameter in fields(self):
            check_value(parameter, getattr(self, parameter.name))


@dataclass(frozen=True)
class TrackerSettings(ValidatedSettings):
    """The tracker node's parameters. It reads them when it is configured."""

    tracker: str = _parameter(
        "selector", "The tracker to run. With selector, the selector node chooses one for each frame.", choices=TRACKERS
    )
    device: str = _parameter("auto", "Where the networks run. auto uses the GPU if it can.", choices=DEVICES)
    threads: int = _parameter(1, "The number of CPU threads for the networks.", range=(1, 64), common_name=True)
    weights: str = _parameter(
        "", "A weights folder made by `drlis train`. If empty, the package's weights are used.", common_name=True
    )
    identity: bool = _parameter(
        True,
        "Whether to check that the box holds the target and no other. Without it, the box can pass to someone else.",
    )
    image_transport: str = _parameter(
        "raw",
        "With raw, the camera sends Image on `image`. With compressed, it sends CompressedImage on `image/compressed`.",
        choices=TRANSPORTS,
    )
    history_mb: int = _parameter(
        48,
        "Megabytes of recent frames to keep, so that tracking can start from a box drawn on an earlier frame.",
        range=(0, 4096),
    )
    autostart: bool = _parameter(
        True,
        "Whether the node configures and activates itself. Set it to false to use a lifecycle manager.",
        common_name=True,
    )
    horizontal_fov: float = _parameter(
        0.0,
        "The camera's horizontal field of view in degrees, used when there is no valid camera_info. 0 means unknown.",
        range=(0.0, 170.0),
    )
    target_height: float = _parameter(
        0.0,
        "The target's height in metres, used to estimate its range when there is no depth image. 0 means unknown.",
        range=(0.0, 100.0),
    )
    depth_is_registered: bool = _parameter(
        False, "Whether to treat the depth image as aligned with the colour image even if their TF frames differ."
    )
    max_image_delay: float = _parameter(
        0.5,
        "Images that arrive more than this many seconds after they were taken give no pose, and stop the follower.",
        range=(0.05, 3600.0),
        safety_limit=True,
    )
    target_frame: str = _parameter(
        "", "The TF frame in which `pose` is published. If empty, it is the image's optical frame."
    )
    publish_frame: str = _parameter(
        "", "The name of a TF frame to broadcast at the target's position. If empty, none is broadcast."
    )
    target: str = _parameter(
        "",
        "The name of a saved target to look for from the start. Nobody is then picked automatically.",
        or_number=True,
        common_name=True,
    )
    pick_class: str = _parameter(
        "",
        "With person, the nearest person becomes the target. Other classes, by name or number, need `candidates`.",
        or_number=True,
    )
    pick_score: float = _parameter(0.5, "Detections that score below this are ignored.", range=(0.0, 1.0))
    pick_again_after: float = _parameter(
        10.0,
        "Seconds that the target must be lost before a detection replaces it. 0 means that it is never replaced.",
        range=(0.0, 86400.0),
    )
    debug_rate: float = _parameter(
        5.0, "The most images per second that are published on debug_image/compressed.", range=(0.1, 120.0)
    )


@dataclass(frozen=True)
class SelectorSettings(ValidatedSettings):
    """The selector node's parameters. They can be changed while it runs."""

    cpu_budget: float = _parameter(
        0.25, "The CPU time that the trackers may use, as a fraction of one core.", range=(0.001, 64.0)
    )
    policy: str = _parameter(
        "",
        "A policy file made by `drlis train --model selector`. If empty, the package's policy is used.",
        common_name=True,
    )


@dataclass(frozen=True)
class FollowerSettings(ValidatedSettings):
    """The follower node's parameters. All but `stamped` and `base_frame` can be changed while it runs."""

    distance: float = _parameter(
        2.0,
        "The distance to keep between the camera and the target, in metres along the ground.",
        range=(0.3, 50.0),
        safety_limit=True,
    )
    max_speed: float = _parameter(
        1.0,
        "The highest forward speed, in metres per second. With 0, the robot only turns.",
        range=(0.0, 5.0),
        safety_limit=True,
    )
    max_acceleration: float = _parameter(
        1.5,
        "The limit on speeding up and slowing down, in metres per second squared. A stop ignores it.",
        range=(0.05, 20.0),
        safety_limit=True,
    )
    max_turn_rate: float = _parameter(
        1.2, "The highest turning speed, in radians per second.", range=(0.0, 10.0), safety_limit=True
    )
    max_turn_acceleration: float = _parameter(
        4.0,
        "The limit on changes of turning speed, in radians per second squared.",
        range=(0.05, 50.0),
        safety_limit=True,
    )
    lost_timeout: float = _parameter(
        5.0, "The follower disarms after this many seconds without a target.", range=(0.5, 600.0), safety_limit=True
    )
    heartbeat_timeout: float = _parameter(
        0.0,
        "The follower disarms after this many seconds without a message on follow/heartbeat. 0 turns this off.",
        range=(0.0, 60.0),
        safety_limit=True,
    )
    robot_width: float = _parameter(
        0.5, "The width of the path that must be free of obstacles, in metres.", range=(0.05, 5.0), safety_limit=True
    )
    robot_height: float = _parameter(
        1.2, "The robot passes under anything higher than this, in metres.", range=(0.05, 5.0), safety_limit=True
    )
    robot_front: float = _parameter(
        0.0,
        "How many metres the robot reaches ahead of its camera. Anything nearer is taken for a part of the robot.",
        range=(0.0, 5.0),
        safety_limit=True,
    )
    obstacle_margin: float = _parameter(
        0.6, "The robot's front stops this many metres before an obstacle.", range=(0.6, 10.0), safety_limit=True
    )
    deceleration: float = _parameter(
        1.0,
        "How hard the base is sure to brake, in metres per second squared. It sets the stopping distance.",
        range=(0.05, 20.0),
        safety_limit=True,
    )
    latency: float = _parameter(
        0.25,
        "The seconds that the base takes to act on a command. It adds to the stopping distance.",
        range=(0.0, 5.0),
        safety_limit=True,
    )
    externally_guarded: bool = _parameter(
        False,
        "Whether something else stops the base for obstacles. If not, speeds above 0.3 m/s need depth or a scan.",
    )
    stamped: bool = _parameter(False, "Whether to publish TwistStamped instead of Twist on cmd_vel.")
    base_frame: str = _parameter(
        "base_link", "The robot's TF frame. It is used to look up the camera's mounting, and in TwistStamped."
    )
    camera_pitch: float = _parameter(
        0.0,
        "How far the camera is tilted down, in degrees. It is used when TF does not have the camera's mounting.",
        range=(-89.0, 89.0),
    )


@dataclass(frozen=True)
class SourceSettings(ValidatedSettings):
    """The source node's parameters. It reads them when it starts."""

    source: str = _parameter(
        "demo", "What to publish: demo, a video, a folder of images, a bag, or a camera's index.", or_number=True
    )
    image_transport: str = _parameter(
        TrackerSettings.image_transport, "Whether to publish raw or compressed images.", choices=TRANSPORTS
    )


@dataclass(frozen=True)
class WebSettings(ValidatedSettings):
    """The web node's parameters. It reads them when it starts."""

    web_host: str = _parameter(
        "127.0.0.1", "The address on which the page is served. 0.0.0.0 opens it to the network, behind a random token."
    )
    web_port: int = _parameter(8642, "The page's TCP port. 0 takes any free one.", range=(0, 65535))


NODE_SETTINGS: dict[str, type[ValidatedSettings]] = {
    "tracker": TrackerSettings,
    "selector": SelectorSettings,
    "follower": FollowerSettings,
    "source": SourceSettings,
    "web": WebSettings,
}
"""Each node's settings, by the node's default name."""

PARAMETERS = {parameter.name: parameter for kind in reversed(NODE_SETTINGS.values()) for parameter in fields(kind)}
"""The parameters of all nodes, by name. Where two nodes share a name, this has the first node's definition."""


def parameter_names(kind: type[ValidatedSettings]) -> list[str]:
    return [parameter.name for parameter in fields(kind)]


def nodes_with(name: str) -> list[str]:
    """Returns the nodes that have a parameter of this name."""
    return [node for node, kind in NODE_SETTINGS.items() if name in parameter_names(kind)]
