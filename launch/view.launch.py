"""Only rviz, on the compressed annotated image: for a laptop that watches a robot over Wi-Fi."""

from pathlib import Path
from tempfile import TemporaryDirectory

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node

CONFIG = Path(__file__).parents[1] / "config/track.rviz"
ARGUMENTS = {
    "namespace": ("drlis", "Of the tracker node"),
    "fixed_frame": ("base_link", "rviz's fixed frame; without TF, the image's own frame"),
    "image_topic": ("debug_image/compressed", "debug_image has every frame, and is for the robot's own screen"),
}


def config_for(namespace: str, image_topic: str) -> str:
    text = CONFIG.read_text(encoding="utf-8").replace("debug_image/compressed", image_topic)
    return text.replace("/drlis/", f"/{namespace.strip('/')}/".replace("//", "/"))


def rviz(context: LaunchContext) -> list[Node]:
    given, folder = context.launch_configurations, TemporaryDirectory(prefix="drlis-")
    config = Path(folder.name, CONFIG.name)
    config.write_text(config_for(given["namespace"], given["image_topic"]), encoding="utf-8")
    arguments = ["-d", str(config), "-f", given["fixed_frame"]]
    timing = [{"use_sim_time": True}] if given.get("use_sim_time", "").lower() in ("true", "1") else []
    return [
        Node(
            package="rviz2",
            executable="rviz2",
            arguments=arguments,
            parameters=timing,
            on_exit=lambda *_: folder.cleanup(),
        )
    ]


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(name, default_value=d, description=text) for name, (d, text) in ARGUMENTS.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=rviz)])
