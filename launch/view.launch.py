"""Opens only rviz, showing the compressed annotated image. Use it on a laptop that watches a robot over Wi-Fi."""

from pathlib import Path
from tempfile import TemporaryDirectory

from launch import LaunchContext, LaunchDescription
from launch.logging import get_logger
from launch_ros.actions import Node

from drlis_tracker_ros.ros.configuration.launch_arguments import ArgumentOrigins, check_names
from drlis_tracker_ros.ros.configuration.launch_tree import scoped_description
from drlis_tracker_ros.settings import parse_text

CONFIG = Path(__file__).parents[1] / "config/track.rviz"
ARGUMENTS = {
    "namespace": ("drlis", "The namespace of the tracker node."),
    "fixed_frame": ("base_link", "The fixed frame of rviz. Without TF, give the image's own frame."),
    "image_topic": ("debug_image/compressed", "The image to show. On the robot itself, debug_image has every frame."),
    "use_sim_time": ("", "Whether rviz takes its time from /clock."),
}


def config_for(namespace: str, image_topic: str) -> str:
    """Returns the rviz configuration with its topics moved to this namespace."""
    text = CONFIG.read_text(encoding="utf-8").replace("debug_image/compressed", image_topic)
    return text.replace("/drlis/", f"/{namespace.strip('/')}/".replace("//", "/"))


def actions(context: LaunchContext, origins: ArgumentOrigins) -> list[Node]:
    given = context.launch_configurations
    for warning in check_names({name: given[name] for name in origins.passed}, ARGUMENTS, origins):
        get_logger("drlis_tracker_ros").warning(warning)
    use_sim_time = parse_text("use_sim_time", given["use_sim_time"] or "false", bool)
    folder = TemporaryDirectory(prefix="drlis-")
    config = Path(folder.name, CONFIG.name)
    config.write_text(config_for(given["namespace"], given["image_topic"]), encoding="utf-8")
    return [
        Node(
            package="rviz2",
            executable="rviz2",
            arguments=["-d", str(config), "-f", given["fixed_frame"]],
            parameters=[{"use_sim_time": True}] if use_sim_time else [],
            on_exit=lambda *_: folder.cleanup(),
        )
    ]


def generate_launch_description() -> LaunchDescription:
    return scoped_description(ARGUMENTS, actions)
