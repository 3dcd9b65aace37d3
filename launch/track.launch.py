"""Tracks a target in a camera topic: `ros2 launch drlis_tracker_ros track.launch.py image:=/camera/image_raw`."""

from pathlib import Path

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, OpaqueFunction
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

ARGUMENTS = {
    "image": ("image", "The camera's image topic"),
    "depth": ("depth", "Depth that is registered to the image"),
    "camera_info": ("", "The image's calibration; by default the camera_info beside it"),
    "candidates": ("candidates", "A detector's output, for pick_class"),
    "cmd_vel": ("cmd_vel", "The base's velocity topic"),
    "source": ("", "demo, a video, a bag or a camera's index, in place of a live topic"),
    "follow": ("false", "true starts the follower, disarmed"),
    "rviz": ("false", "true opens rviz"),
    "fixed_frame": ("", "rviz's; by default target_frame, or else base_link"),
    "namespace": ("drlis", "Of the nodes and their topics"),
    "params_file": ("", "A file like config/tracker.yaml"),
}
# An empty argument leaves the parameter to params_file, or else to the node's own default.
PARAMETERS = {
    "tracker": (str, "selector, or the one tracker that runs"),
    "cpu_budget": (float, "The share of one core that the trackers may spend"),
    "device": (str, "auto, cpu or cuda"),
    "image_transport": (str, "raw or compressed"),
    "horizontal_fov": (float, "The field of view in degrees, for a camera without a calibration"),
    "target_height": (float, "The target's height in metres, for a range without depth"),
    "target_frame": (str, "The TF frame of the pose"),
    "pick_class": (str, "Pick the most central of the candidates of this class"),
    "distance": (float, "Metres that the follower keeps"),
    "max_speed": (float, "The follower's, in metres a second"),
    "stamped": (bool, "true makes the follower publish TwistStamped"),
    "use_sim_time": (bool, "true to follow /clock"),
}
TRUTHS = {"true": True, "1": True, "false": False, "0": False}


def typed(name: str, text: str, kind: type) -> object:
    try:
        return TRUTHS[text.lower()] if kind is bool else kind(text)
    except (KeyError, ValueError):
        raise ValueError(f"{name}:={text} is not {'true or false' if kind is bool else 'a number'}") from None


def parameters_of(given: dict[str, str]) -> list[object]:
    files = [Path(given["params_file"]).expanduser()] if given["params_file"] else []
    if files and not files[0].is_file():
        raise FileNotFoundError(f"params_file {files[0]} does not exist")
    kinds = {name: kind for name, (kind, _) in PARAMETERS.items()} | {"source": str}
    values = {name: ParameterValue(typed(name, given[name], kind)) for name, kind in kinds.items() if given[name]}
    return [*files, values] if values else files


def actions(context: LaunchContext) -> list[object]:
    given = dict(context.launch_configurations)
    follow, source = typed("follow", given["follow"], bool), given["source"]
    if follow and source and given["cmd_vel"] != "cmd_vel" and not (source.isdecimal() or source.startswith("/dev/")):
        raise ValueError(f"source:={source} is not this robot's camera, so it must not drive {given['cmd_vel']}")
    folder, slash, _ = given["image"].removesuffix("/compressed").rpartition("/")
    given["camera_info"] = given["camera_info"] or f"{folder}{slash}camera_info"
    remappings = [(topic, given[topic]) for topic in ("image", "depth", "camera_info", "candidates", "cmd_vel")]
    wanted = {"tracker": True, "selector": given["tracker"] in ("", "selector"), "follower": follow, "source": source}
    nodes = [
        Node(
            package="drlis_tracker_ros",
            executable=f"{name}_node",
            name=name,
            namespace=given["namespace"],
            parameters=parameters_of(given),
            remappings=remappings,
            output="screen",
        )
        for name in wanted
        if wanted[name]
    ]
    frame = given["target_frame"] or {"": "base_link", "demo": "demo_floor"}.get(source, "camera")
    view = PythonLaunchDescriptionSource(str(Path(__file__).with_name("view.launch.py")))
    shown = {"image_topic": "debug_image", "fixed_frame": given["fixed_frame"] or frame}
    rviz = IncludeLaunchDescription(view, launch_arguments=shown.items())
    # rviz goes first: if it is not installed, launch ends at once, and would leave the nodes running.
    return [rviz, *nodes] if typed("rviz", given["rviz"], bool) else nodes


def generate_launch_description() -> LaunchDescription:
    described = ARGUMENTS | {name: ("", text) for name, (_, text) in PARAMETERS.items()}
    arguments = [
        DeclareLaunchArgument(name, default_value=d, description=text) for name, (d, text) in described.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=actions)])
