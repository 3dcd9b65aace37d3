"""Short runs of the scripts that make the figures."""

import os
import shutil
import subprocess
import sys

import pytest


def test_a_short_soak_meets_every_state_and_no_node_crashes(root):
    output = subprocess.run([sys.executable, root / "scripts/soak.py", "1500"], capture_output=True, text=True)
    assert all(f"'{heard}'" in output.stdout for heard in ("state 0", "state 1", "state 2", "pose", "markers"))
    assert "Traceback" not in output.stderr


def test_boxes_resume_after_the_link_between_two_hosts_was_cut(root):
    name = f"drlis{os.getpid()}"
    if not shutil.which("ip") or subprocess.run(["ip", "netns", "add", name], capture_output=True).returncode:
        pytest.skip("needs iproute2, and the right to make network namespaces")
    subprocess.run(["ip", "netns", "delete", name], check=True)
    output = subprocess.check_output([sys.executable, root / "scripts/two_hosts.py", "cut"], text=True)
    assert "fresh boxes came" in output
