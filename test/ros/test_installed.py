"""The package as it was installed, run from outside the checkout."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from drlis_tracker_ros.msg import TrackingStatus
from geometry_msgs.msg import Twist
from graph import sender
from std_srvs.srv import SetBool

from drlis_tracker_ros.datasets.footage import open_footage
from drlis_tracker_ros.ros.common.transport import large_image_profile


@pytest.fixture
def prefix():
    """The folder that the package was installed into, by pip or by colcon."""
    return large_image_profile().parents[3]


@pytest.fixture
def outside(root):
    """An environment in which Python finds the installed package, and not the checkout."""
    paths = [path for path in os.environ["PYTHONPATH"].split(os.pathsep) if Path(path) != root]
    return os.environ | {"PYTHONPATH": os.pathsep.join(paths)}


def test_the_demo_follows_through_the_occlusion(prefix, outside, tmp_path):
    output = subprocess.check_output([prefix / "bin/drlis", "demo", "--headless"], cwd=tmp_path, env=outside, text=True)
    figures = list(map(float, re.findall(r"\d+(?:\.\d+)?", output)))
    answered, sent, lost, iou, pose_error, nearest, furthest, hidden_speed, last = figures[:9]
    blocked_seconds, crate_distance, wrong_boxes = figures[9:12]
    assert (blocked_seconds > 0.5, crate_distance > 0.6, wrong_boxes) == (True, True, 0)
    assert answered >= 0.9 * sent
    assert 10 < lost < 100
    assert iou > 0.65
    assert pose_error < 3
    assert hidden_speed < 0.05
    assert 1.7 < min(nearest, last) <= max(furthest, last) < 2.3
    assert open_footage(tmp_path / "drlis-demo.mp4").count >= 0.8 * sent


def test_the_executable_works_with_no_parameters(prefix, outside, spawn, probe):
    statuses = probe.listen(TrackingStatus, "/drlis/status")
    node = spawn([prefix / "lib/drlis_tracker_ros/tracker_node"], env=outside)
    probe.wait_for(lambda: statuses)
    probe.wait_for(lambda: ("tracker", "/drlis") in probe.node.get_node_names_and_namespaces())
    assert node.stop() == 0


@pytest.mark.parametrize("name", ["selector", "follower", "source", "web"])
def test_the_other_executables_work_with_no_parameters(prefix, outside, spawn, probe, name):
    node = spawn([prefix / f"lib/drlis_tracker_ros/{name}_node"], env=outside)
    probe.wait_for(lambda: (name, "/drlis") in probe.node.get_node_names_and_namespaces())
    assert node.stop() == 0


def test_the_launch_file_tracks_a_remapped_topic(outside, spawn, probe, scene):
    pytest.importorskip("launch_ros")
    arguments = [f"namespace:={probe.namespace}", "image:=/camera/image_raw", "device:=cpu", "cpu_budget:=1"]
    launch = spawn([shutil.which("ros2"), "launch", "drlis_tracker_ros", "track.launch.py", *arguments], env=outside)
    send = sender(probe.camera(topic="/camera/image_raw"), scene)
    probe.start_tracking(scene, send)
    assert probe.answer(send, 3).confidence > 0.5
    probe.wait_for(lambda: "cpu_budget is 100.0%" in launch.log)
    assert launch.stop() == 0
    assert launch.log.count("process has finished cleanly") == 2


def test_the_launch_file_follows_in_the_demo_scene_but_lets_no_recording_drive_a_robot(outside, spawn, probe):
    pytest.importorskip("launch_ros")
    command = [shutil.which("ros2"), "launch", "drlis_tracker_ros", "track.launch.py", "source:=demo", "follow:=true"]
    refused = spawn([*command, "cmd_vel:=/cmd_vel"], env=outside)
    assert refused.popen.wait(30) == 1
    assert "must not drive /cmd_vel" in refused.log

    launch = spawn([*command, f"namespace:={probe.namespace}", "max_speed:=0.25", "distance:=1"], env=outside)
    commands = probe.listen(Twist, "follow/dry_run")
    probe.wait_for(lambda: probe.boxes)
    assert probe.call(SetBool, "follow/enable", SetBool.Request(data=True)).success
    probe.wait_for(lambda: len(commands) > 40)
    assert 0.2 < max(command.linear.x for command in commands) <= 0.25
    assert launch.stop() == 0
