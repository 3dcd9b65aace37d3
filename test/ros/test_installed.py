"""The package as it was installed, run from outside the checkout."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from drlis_tracker_ros.msg import TrackingStatus
from graph import sender

from drlis_tracker_ros.ros.transport import large_image_profile
from drlis_tracker_ros.sources.footage import open_footage


@pytest.fixture
def prefix():
    return large_image_profile().parents[3]


@pytest.fixture
def outside(root):
    paths = [path for path in os.environ["PYTHONPATH"].split(os.pathsep) if Path(path) != root]
    return os.environ | {"PYTHONPATH": os.pathsep.join(paths)}


def test_the_demo_tracks_through_the_occlusion(prefix, outside, tmp_path):
    output = subprocess.check_output([prefix / "bin/drlis", "demo", "--headless"], cwd=tmp_path, env=outside, text=True)
    answered, sent, lost, iou = map(float, re.findall(r"\d+(?:\.\d+)?", output)[:4])
    assert answered >= 0.9 * sent
    assert 20 < lost < 100
    assert iou > 0.65
    assert open_footage(tmp_path / "drlis-demo.mp4").count >= 0.8 * sent


def test_the_executable_works_with_no_parameters(prefix, outside, spawn, probe):
    statuses = probe.listen(TrackingStatus, "/drlis/status")
    node = spawn([prefix / "lib/drlis_tracker_ros/tracker_node"], env=outside)
    probe.wait_for(lambda: statuses)
    probe.wait_for(lambda: ("tracker", "/drlis") in probe.node.get_node_names_and_namespaces())
    assert node.stop() == 0


def test_the_selectors_executable_works_with_no_parameters(prefix, outside, spawn, probe):
    node = spawn([prefix / "lib/drlis_tracker_ros/selector_node"], env=outside)
    probe.wait_for(lambda: ("selector", "/drlis") in probe.node.get_node_names_and_namespaces())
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
