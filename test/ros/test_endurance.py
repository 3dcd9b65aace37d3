"""Short runs of the scripts that make the figures."""

import os
import shutil
import subprocess
import sys

import pytest


def soak(root, frames, **options):
    command = [sys.executable, root / "scripts/soak.py", str(frames)]
    return subprocess.run(command, capture_output=True, text=True, timeout=600, **options)


def test_a_short_soak_meets_every_state_and_no_node_crashes_or_grows(root):
    output = soak(root, 1500)
    assert output.returncode == 0, output.stdout + output.stderr
    assert all(f"'{name}'" in output.stdout for name in ("state 0", "state 1", "state 2", "pose", "markers"))
    assert "Traceback" not in output.stderr


def test_the_soak_fails_if_a_node_crashes(root, tmp_path):
    (tmp_path / "onnxruntime.py").write_text("import os\nos._exit(3)\n")
    path = f"{tmp_path}{os.pathsep}{os.environ['PYTHONPATH']}"
    output = soak(root, 150, env=os.environ | {"PYTHONPATH": path})
    assert (output.returncode, output.stdout.strip()) == (1, "crashed: tracker")


def test_boxes_resume_after_the_link_between_two_hosts_was_cut(root):
    name = f"drlis{os.getpid()}"
    if not shutil.which("ip") or subprocess.run(["ip", "netns", "add", name], capture_output=True).returncode:
        pytest.skip("needs iproute2, and the right to make network namespaces")
    subprocess.run(["ip", "netns", "delete", name], check=True)
    output = subprocess.check_output([sys.executable, root / "scripts/two_hosts.py", "cut"], text=True)
    assert "fresh boxes came" in output
