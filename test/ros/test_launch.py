"""The checkout's launch files under the real `ros2 launch`. They are skipped where launch_ros is not installed."""

import os
import re
import shutil
import signal
from importlib.util import find_spec

import pytest
from drlis_tracker_ros.msg import FollowStatus
from rcl_interfaces.srv import GetParameters
from rclpy.parameter import parameter_value_to_python
from std_srvs.srv import SetBool

from drlis_tracker_ros.settings import PARAMETERS

pytestmark = pytest.mark.skipif(not find_spec("launch_ros"), reason="needs launch_ros")

LARGER_LAUNCH = """
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, OpaqueFunction
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.actions import SetParameter

def generate_launch_description():
    include = IncludeLaunchDescription(PythonLaunchDescriptionSource({path!r}), launch_arguments={passed!r})
    return LaunchDescription([
        DeclareLaunchArgument("map", default_value="hall.yaml"),
        DeclareLaunchArgument("autostart", default_value="false"),
        DeclareLaunchArgument("threads", default_value="all"),
        DeclareLaunchArgument("max_turn_rate", default_value="0.1"),
        SetParameter("robot_radius", 0.3),
        {include},
        OpaqueFunction(function=lambda context: print("leaked:", "rviz" in context.launch_configurations, flush=True)),
    ])
"""


@pytest.fixture
def launch(spawn, probe, root):
    def start(*arguments, path=root / "launch/track.launch.py"):
        return spawn([shutil.which("ros2"), "launch", path, f"namespace:={probe.namespace}", *arguments])

    return start


def values_of(probe, node, *names):
    response = probe.call(GetParameters, f"{node}/get_parameters", GetParameters.Request(names=names))
    return [parameter_value_to_python(value) for value in response.values]


def test_every_parameter_is_listed_as_an_argument(launch):
    listing = launch("--show-args")
    assert listing.popen.wait(60) == 0
    assert [name for name in PARAMETERS if f"'{name}':" not in listing.log] == []


def test_arguments_reach_their_nodes_and_override_the_file(launch, probe, tmp_path):
    (path := tmp_path / "robot.yaml").write_text(
        f"{probe.namespace}/follower:\n  ros__parameters: {{distance: 3.0}}\n"
        "/**:\n  ros__parameters: {max_turn_rate: 1.0, robot_radius: 0.3}\n"
    )
    arguments = "follow:=true", "heartbeat_timeout:=0.5", "max_turn_rate:=0.1", "history_mb:=7", "publish_frame:=1"
    running = launch(*arguments, "autostart:=false", f"params_file:={path}")
    assert values_of(probe, "follower", "heartbeat_timeout", "max_turn_rate", "distance") == [0.5, 0.1, 3.0]
    assert values_of(probe, "tracker", "history_mb", "publish_frame", "autostart") == [7, "1", False]
    assert running.stop() == 0


@pytest.mark.parametrize(
    ("file", "argument", "nearest"), [("track", "max_sped", "max_speed"), ("view", "frame", "fixed_frame")]
)
def test_an_unknown_argument_starts_nothing(launch, root, file, argument, nearest):
    refused = launch(f"{argument}:=1", path=root / f"launch/{file}.launch.py")
    assert refused.popen.wait(60) == 1
    assert f"the nearest name is {nearest}" in refused.log
    assert "process started" not in refused.log


def test_a_node_that_refuses_its_parameters_ends_the_launch(launch, tmp_path):
    (path := tmp_path / "robot.yaml").write_text("/**/follower:\n  ros__parameters: {max_linear_speed: 0.2}\n")
    refused = launch("follow:=true", f"params_file:={path}")
    assert refused.popen.wait(60) == 1
    assert "the nearest name is max_speed" in refused.log
    assert refused.log.count("process has finished cleanly") + refused.log.count("process has died") == 3


def test_a_killed_follower_comes_back_disarmed_and_the_page_is_served(launch, probe):
    statuses = probe.listen(FollowStatus, "follow/status")
    running = launch("follow:=true", "web:=true", "web_port:=0", "lost_timeout:=600")
    assert probe.call(SetBool, "follow/enable", SetBool.Request(data=True)).success
    probe.wait_for(lambda: statuses and statuses[-1].state == FollowStatus.WAITING and "Open http" in running.log)
    os.kill(int(re.search(r"follower_node-\d+\]: process started with pid \[(\d+)", running.log)[1]), signal.SIGKILL)
    probe.wait_for(lambda: statuses[-1].reason == FollowStatus.NOT_ARMED)
    assert running.stop() == 0


@pytest.mark.parametrize("include", ["include", "OpaqueFunction(function=lambda _: [include])"])
def test_a_larger_launch_file_can_include_it(launch, probe, root, tmp_path, include):
    passed = [("follow", "true"), ("history_mb", "7"), ("log_level", "info")]
    text = LARGER_LAUNCH.format(path=str(root / "launch/track.launch.py"), passed=passed, include=include)
    (path := tmp_path / "robot.launch.py").write_text(text)
    running = launch("map:=yard.yaml", path=path)
    assert values_of(probe, "tracker", "autostart", "threads", "history_mb") == [True, 1, 7]
    assert values_of(probe, "follower", "max_turn_rate") == [0.1]
    assert "leaked: False" in running.log
    assert ("log_level is not a launch argument" in running.log) == (include == "include")
    assert running.stop() == 0
