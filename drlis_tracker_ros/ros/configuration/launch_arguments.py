"""Turns the arguments of track.launch.py into the nodes to start and their parameters."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...core.devices import is_camera
from ...core.errors import InputError
from ...settings import NODE_SETTINGS, PARAMETERS, nodes_with, parse_text, parse_value
from .overrides import read_file
from .spelling import is_misspelling, is_safety_limit, nearest_name

ArgumentTable = Mapping[str, tuple[str, str]]
"""The default and the description of each launch argument, by name."""

TOPIC_ARGUMENTS = {
    "image": ("image", "The camera's image topic."),
    "depth": ("depth", "The topic of depth images that are aligned with the camera's image."),
    "camera_info": ("", "The camera's calibration topic. If empty, it is the camera_info beside the image topic."),
    "candidates": ("candidates", "The topic of a detector's output, which pick_class chooses from."),
    "scan": ("scan", "The topic of a laser scanner, whose obstacles the follower stops for."),
    "cmd_vel": ("cmd_vel", "The topic on which the robot's base takes velocity commands."),
}
TRACK_ARGUMENTS: ArgumentTable = {
    **TOPIC_ARGUMENTS,
    "tf": ("/tf", "The topic of TF, for a robot that publishes it in a namespace. tf_static lies beside it."),
    "follow": ("false", "Whether to start the follower node. It starts disarmed."),
    "web": ("false", "Whether to serve the page from which a phone picks the target and lets the robot follow."),
    "rviz": ("false", "Whether to open rviz."),
    "fixed_frame": ("", "The fixed frame of rviz. If empty, it is target_frame, or else base_link."),
    "namespace": ("drlis", "The namespace of the nodes and their topics."),
    "params_file": ("", "A parameter file like config/tracker.yaml. Launch arguments override it."),
    "use_sim_time": ("", "Whether the nodes take their time from /clock."),
    # An empty argument leaves the parameter to params_file, or else to the node's own default.
    **{
        name: ("", f"{PARAMETERS[name].metadata['description']} A parameter of the {nodes_with(name)[0]} node.")
        for name in sorted(PARAMETERS)
    },
    "source": ("", "Plays demo, a video, a folder of images, a bag or a camera's index instead of a live topic."),
}
LAUNCH_OWN_NAMES = ("launch-prefix", "launch-prefix-filter", "emulate_tty", "sigterm_timeout", "sigkill_timeout")
"""Settings of the launch system itself, which a user may pass like arguments."""
NOT_STARTED = {
    "selector": "the selector node is started only with tracker:=selector",
    "follower": "the follower node is started only with follow:=true",
    "web": "the web node is started only with web:=true",
}


@dataclass(frozen=True)
class ArgumentOrigins:
    """Where the arguments that a launch file sees have come from. It also sees those of any file that includes it."""

    top_level: bool = True
    """Whether this is the file that `ros2 launch` was given."""
    passed: Collection[str] = ()
    """The names that were passed to this very file."""
    declared_elsewhere: Collection[str] = ()
    """The names that other files of the same launch declare as their own arguments."""

    def is_inherited(self, name: str) -> bool:
        return name in self.declared_elsewhere and name not in self.passed


@dataclass
class LaunchPlan:
    """What track.launch.py starts."""

    nodes: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The parameters from launch arguments, for each node to start."""
    params_file: Path | None = None
    remappings: list[tuple[str, str]] = field(default_factory=list)
    rviz_frame: str | None = None
    """The fixed frame of rviz, or None if rviz is not wanted."""
    warnings: list[str] = field(default_factory=list)


def check_names(given: Mapping[str, Any], known: ArgumentTable, origins: ArgumentOrigins) -> list[str]:
    """Raises `InputError` for an unknown argument on the command line, and returns warnings for included files.

    A larger launch file may pass or define names of its own, so those are errors only if they look like a safety limit
    that is not set.
    """
    errors, warnings = [], []
    for name in given:
        if name in known or name in LAUNCH_OWN_NAMES or origins.is_inherited(name):
            continue
        nearest = nearest_name(name, known)
        message = f"{name} is not a launch argument of drlis_tracker_ros; the nearest name is {nearest}"
        misspelt = is_misspelling(name, nearest)
        if origins.top_level and name in origins.passed:
            errors.append(message)
        elif misspelt and is_safety_limit(nearest) and not given.get(nearest):
            errors.append(f"{message}. If {name} is for another launch file, pass {nearest} as well")
        elif misspelt or name in origins.passed:
            warnings.append(message)
    if errors:
        raise InputError("\n".join(errors))
    return warnings


def plan_launch(configurations: Mapping[str, Any], origins: ArgumentOrigins) -> LaunchPlan:
    """Checks the launch configurations, and works out what to start. A mistake raises `InputError`."""
    plan = LaunchPlan(warnings=check_names(configurations, TRACK_ARGUMENTS, origins))
    given = {name: configurations.get(name, default) for name, (default, _) in TRACK_ARGUMENTS.items()}
    values = _parameter_values(given, origins, plan.warnings)
    follow, source = parse_text("follow", given["follow"], bool), values.get("source", "")
    if follow and source and given["cmd_vel"] != "cmd_vel" and not is_camera(source):
        raise InputError(f"source:={source} is not this robot's camera, so it must not drive {given['cmd_vel']}")

    uses_selector = values.get("tracker", "selector") == "selector"
    started = {"selector": uses_selector, "follower": follow, "source": bool(source)}
    started["web"] = parse_text("web", given["web"], bool)
    clock = {"use_sim_time": parse_text("use_sim_time", text, bool)} if (text := given["use_sim_time"]) else {}
    for node in NODE_SETTINGS:
        if started.get(node, True):
            plan.nodes[node] = {name: value for name, value in values.items() if node in nodes_with(name)} | clock

    settings = list(values)
    if given["params_file"]:
        plan.params_file = Path(given["params_file"]).expanduser()
        settings += _changed_in_file(plan.params_file)
    for name in dict.fromkeys(settings):
        if plan.nodes.keys().isdisjoint(owners := nodes_with(name)):
            reason = NOT_STARTED.get(owners[0], f"the {owners[0]} node is not started")
            plan.warnings.append(f"{name} has no effect, because {reason}")

    folder, slash, _ = given["image"].removesuffix("/compressed").rpartition("/")
    given["camera_info"] = given["camera_info"] or f"{folder}{slash}camera_info"
    plan.remappings = [(topic, given[topic]) for topic in TOPIC_ARGUMENTS]
    if given["tf"] != "/tf":
        plan.remappings += [("/tf", given["tf"]), ("/tf_static", f"{given['tf']}_static")]
    if parse_text("rviz", given["rviz"], bool):
        source_frame = {"": "base_link", "demo": "demo_floor"}.get(source, "camera")
        plan.rviz_frame = given["fixed_frame"] or given["target_frame"] or source_frame
    return plan


def _parameter_values(given: Mapping[str, str], origins: ArgumentOrigins, warnings: list[str]) -> dict[str, Any]:
    """Converts the arguments that are parameters, leaving out those that belong to another launch file."""
    values = {}
    for name, parameter in PARAMETERS.items():
        if not given[name]:
            continue
        not_ours = f"{name}:={given[name]} is taken to be another launch file's argument, and is not used here"
        if origins.is_inherited(name) and "common_name" in parameter.metadata:
            warnings.append(f"{not_ours}. To set it, pass it in the include or put it in params_file")
            continue
        try:
            values[name] = parse_value(parameter, given[name])
        except InputError as error:
            if not origins.is_inherited(name) or is_safety_limit(name):
                raise
            warnings.append(f"{not_ours}: {error}")
    return values


def _changed_in_file(path: Path) -> list[str]:
    """Returns the parameters that this package's sections of the file set to something other than the default."""
    if not path.is_file():
        raise InputError(f"params_file {path} does not exist")
    names = []
    for override in read_file(path):
        if override.names_a_node and override.section_parts[-1] in nodes_with(override.name):
            parameter = PARAMETERS[override.name]
            try:
                is_default = parse_value(parameter, str(override.text)) == parameter.default
            except InputError:  # the node reports it, if it is started
                is_default = False
            if not is_default:
                names.append(override.name)
    return names
