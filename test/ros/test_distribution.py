"""The package as a user gets it: built by pip from a git URL, and installed in a fresh environment elsewhere.

It needs a compiler and a package index, so it runs only under scripts/test. It builds the last commit.
"""

import os
import subprocess
import sys

import pytest
from graph import sender


@pytest.mark.skipif(not os.environ.get("DRLIS_REQUIRE_ROS"), reason="builds a wheel; runs under scripts/test")
def test_the_node_tracks_from_a_wheel_built_from_a_git_url(root, tmp_path, spawn, probe, scene):
    if not (root / ".git").exists():
        pytest.skip("needs a git checkout")
    # These would make the new environment use this one's modules and libraries.
    inherited = ("PYTHONPATH", "LD_LIBRARY_PATH", "AMENT_PREFIX_PATH", "VIRTUAL_ENV", "_ROS_WHEELS_BOOTSTRAP_COMPLETE")
    environment = {name: value for name, value in os.environ.items() if name not in inherited}

    def run(*command):
        subprocess.run(command, cwd=tmp_path, env=environment, check=True)

    venv = tmp_path / "venv"
    run(sys.executable, "-m", "venv", venv)
    run(venv / "bin/pip", "wheel", "--quiet", "--no-deps", f"git+{root.as_uri()}")
    (wheel,) = tmp_path.glob("drlis_tracker_ros-*.whl")
    run(venv / "bin/pip", "install", "--quiet", "--no-compile", f"{wheel}[ros]")

    executable = venv / "lib/drlis_tracker_ros/tracker_node"
    node = spawn([executable, "--ros-args", "-r", f"__ns:={probe.namespace}", "-p", "device:=cpu"], env=environment)
    send = sender(probe.camera(), scene)
    probe.start_tracking(scene, send)
    assert probe.answer(send, 3).confidence > 0.5
    assert node.stop() == 0
    assert (venv / "share/drlis_tracker_ros/launch/track.launch.py").is_file()
