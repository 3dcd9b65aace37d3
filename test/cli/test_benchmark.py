import json
import subprocess
import sys
from importlib.util import find_spec

import pytest

from drlis_tracker_ros.cli import main


def test_it_times_every_section_into_a_table_and_json(tmp_path, write_clip, capsys):
    clip, out = write_clip(tmp_path / "clip", range(0, 24, 2)), tmp_path / "figures.json"
    only = ["--only", "trackers", "sizes", "parts"]
    assert main(["benchmark", str(clip), "--tracker", "lk", "--device", "cpu", *only, "--out", str(out)]) == 0
    figures = json.loads(out.read_text())
    lk = figures["trackers"]["lk"]
    assert (lk["auc"] > 0.6, lk["cpu_to_peer"]) == (True, None)
    assert min(lk["cpu_ms"], lk["p99_ms"], lk["start_s"], lk["memory_mb"], *figures["sizes"]["lk"].values()) > 0
    assert "depth to pose" in figures["parts"].keys() & capsys.readouterr().out.replace("  ", "\n").splitlines()


@pytest.mark.skipif(not find_spec("rclpy"), reason="needs ROS 2")
def test_it_times_the_node_against_a_bare_subscriber(tmp_path):
    options = "--only node --device cpu --seconds 0.5 --out figures.json"
    subprocess.run([sys.executable, "-m", "drlis_tracker_ros", "benchmark", *options.split()], cwd=tmp_path, check=True)
    node = json.loads((tmp_path / "figures.json").read_text())["node"]
    assert min(node[size][name] for size in ("vga", "1080p") for name in ("answered", "cpu_ms", "idle_to_bare")) > 0


def test_a_peer_that_was_asked_for_and_is_missing_is_an_error(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("DRLIS_PEERS", str(tmp_path))
    assert main(["benchmark", "--tracker", "vit", "--out", str(tmp_path / "figures.json")]) == 1
    assert "vit needs" in capsys.readouterr().err
