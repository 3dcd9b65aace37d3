"""Tracks a target in a camera topic: `ros2 launch drlis_tracker_ros track.launch.py image:=/camera/image_raw`."""

from pathlib import Path

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node

# An empty argument leaves the parameter to params_file, or else to the node's own default.
PARAMETERS = {
    "tracker": "selector, or the one tracker that runs",
    "cpu_budget": "The share of one core that the trackers may spend",
    "device": "auto, cpu or cuda",
    "image_transport": "raw or compressed",
    "use_sim_time": "true to follow /clock",
}


def nodes(context: LaunchContext) -> list[Node]:
    given = context.launch_configurations
    overrides = {name: given[name] for name in PARAMETERS if given[name]}
    if "use_sim_time" in overrides:
        overrides["use_sim_time"] = overrides["use_sim_time"].lower() in ("true", "1")
    files = [Path(given["params_file"]).expanduser()] if given["params_file"] else []
    if files and not files[0].is_file():
        raise FileNotFoundError(f"params_file {files[0]} does not exist")
    if "cpu_budget" in overrides:
        overrides["cpu_budget"] = float(overrides["cpu_budget"])
    names = ["tracker", "selector"] if given["tracker"] in ("", "selector") else ["tracker"]
    return [
        Node(
            package="drlis_tracker_ros",
            executable=f"{name}_node",
            name=name,
            namespace=given["namespace"],
            parameters=[*files, overrides] if overrides else files,
            remappings=[("image", given["image"])],
            output="screen",
        )
        for name in names
    ]


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument("image", default_value="image", description="The camera's image topic"),
        DeclareLaunchArgument("namespace", default_value="drlis", description="Of the nodes and their topics"),
        DeclareLaunchArgument("params_file", default_value="", description="A file like config/tracker.yaml"),
        *(DeclareLaunchArgument(name, default_value="", description=text) for name, text in PARAMETERS.items()),
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=nodes)])
