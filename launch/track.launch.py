"""Tracks a target in a camera topic: `ros2 launch drlis_tracker_ros track.launch.py image:=/camera/image_raw`.

Every parameter of every node is also a launch argument. Add `--show-args` to list them.
"""

import time
from pathlib import Path

from launch import LaunchContext, LaunchDescription
from launch.actions import IncludeLaunchDescription
from launch.events.process import ProcessExited
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.logging import get_logger
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from drlis_tracker_ros.ros.configuration.launch_arguments import (
    TRACK_ARGUMENTS,
    ArgumentOrigins,
    LaunchPlan,
    plan_launch,
)
from drlis_tracker_ros.ros.configuration.launch_tree import scoped_description
from drlis_tracker_ros.ros.configuration.parameter_checks import SHARED_FLAGS_VARIABLE

STARTUP_SECONDS = 60.0
"""A node that reports an error this soon has refused its settings, which ends the launch. A node that crashes or is
killed is started again, and the others are built to outlive that."""
RESPAWN_SECONDS = 1.0


def node_action(name: str, namespace: str, plan: LaunchPlan) -> Node:
    deadline = time.monotonic() + STARTUP_SECONDS

    def fail_if_refused(event: ProcessExited, context: LaunchContext) -> None:
        # Unlike the Shutdown action, an exception gives `ros2 launch` an exit code that is not zero.
        if event.returncode == 1 and time.monotonic() < deadline and not context.is_shutdown:
            raise RuntimeError(f"the {name} node could not start; its message above says why")

    values = {parameter: ParameterValue(value) for parameter, value in plan.nodes[name].items()}
    return Node(
        package="drlis_tracker_ros",
        executable=f"{name}_node",
        name=name,
        namespace=namespace,
        parameters=[source for source in (plan.params_file, values) if source],
        remappings=plan.remappings,
        additional_env={SHARED_FLAGS_VARIABLE: "1"},
        output="screen",
        on_exit=fail_if_refused,
        respawn=True,
        respawn_delay=RESPAWN_SECONDS,
    )


def actions(context: LaunchContext, origins: ArgumentOrigins) -> list[object]:
    plan = plan_launch(context.launch_configurations, origins)
    for warning in plan.warnings:
        get_logger("drlis_tracker_ros").warning(warning)
    nodes = [node_action(name, context.launch_configurations["namespace"], plan) for name in plan.nodes]
    if plan.rviz_frame is None:
        return nodes
    view = PythonLaunchDescriptionSource(str(Path(__file__).with_name("view.launch.py")))
    view_arguments = {"image_topic": "debug_image", "fixed_frame": plan.rviz_frame}
    # rviz goes first: if it is not installed, launch ends at once, and would leave the nodes running.
    return [IncludeLaunchDescription(view, launch_arguments=view_arguments.items()), *nodes]


def generate_launch_description() -> LaunchDescription:
    return scoped_description(TRACK_ARGUMENTS, actions)
