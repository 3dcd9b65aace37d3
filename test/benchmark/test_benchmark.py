"""`drlis benchmark` on the real clocks. No test here depends on the machine's speed."""

import json
import math
import re
import subprocess
import sys
from importlib.util import find_spec

import pytest

from drlis_tracker_ros.cli import main

TRACKER_KEYS = "auc cpu_ms wall_ms p99_ms p99_to_mean init_to_frame start_s memory_mb cpu_to_peer"
SIZE_KEYS = "vga_ms 1080p_to_vga filling_to_vga 1080p_filling_to_vga"
ENCODINGS = "bgr8 rgb8 bgra8 mono8 mono16 rgb16 bayer_rggb8 yuv422 nv12 jpeg png"
PARTS = [*(f"{name} to a window" for name in ENCODINGS.split()), "debug image", "debug image as JPEG", "depth to pose"]
NODE_KEYS = (
    "answered cpu_ms cpu_over_bare_ms cpu_to_bare latency_ms latency_over_bare_ms latency_to_bare "
    "idle_ms idle_to_bare memory_mb"
)


def drlis(*arguments):
    return main(list(map(str, arguments)))


def printed_tables(text):
    """Reads the tables that the command printed back into {section: {row: {column: number}}}."""
    tables = {}
    for block in text.split("\n\n")[:-1]:
        (section, *columns), *rows = (re.split(r" {3,}", line) for line in block.splitlines())
        tables[section] = {
            name: {column: float(cell) for column, cell in zip(columns, cells, strict=True) if cell != "-"}
            for name, *cells in rows
        }
    return tables


def assert_printed_as_saved(text, figures, sections):
    printed = printed_tables(text)
    assert list(printed) == sections
    for section in sections:
        assert list(printed[section]) == list(figures[section])
        for name, row in figures[section].items():
            known = {column: value for column, value in row.items() if value is not None}
            assert printed[section][name] == pytest.approx(known, rel=0.006, abs=0.0006)


def test_the_offline_sections_are_saved_and_printed(tmp_path, write_clip, capsys):
    clip, out = write_clip(tmp_path / "clip", range(0, 24, 2)), tmp_path / "figures.json"
    sections = ["trackers", "sizes", "parts"]
    assert drlis("benchmark", clip, "--tracker", "lk", "--device", "cpu", "--only", *sections, "--out", out) == 0
    figures = json.loads(out.read_text())
    assert list(figures) == ["format", "machine", "device", "footage", *sections]
    assert (figures["format"], figures["device"], figures["footage"]) == (1, "cpu", str(clip))
    assert_printed_as_saved(capsys.readouterr().out, figures, sections)

    lk = figures["trackers"]["lk"]
    assert list(lk) == TRACKER_KEYS.split()
    assert lk["auc"] > 0.6
    assert lk.pop("cpu_to_peer") is None
    assert lk["p99_to_mean"] >= 1  # Of 11 frames, the 99th percentile is nearly the slowest.
    assert lk["p99_ms"] >= lk["wall_ms"]
    assert 20 < lk["memory_mb"] < 2000  # A mistake in the unit would be a factor of 1024.
    assert list(figures["sizes"]["lk"]) == SIZE_KEYS.split()
    assert {name: list(row) for name, row in figures["parts"].items()} == {p: ["vga_ms", "1080p_ms"] for p in PARTS}
    rows = [lk, figures["sizes"]["lk"], *figures["parts"].values()]
    assert all(0 < value < math.inf for row in rows for value in row.values())


def test_the_auc_equals_that_of_drlis_evaluate(tmp_path, write_clip):
    write_clip(tmp_path / "clips/occluded", range(100, 300, 3))
    write_clip(tmp_path / "clips/visible", range(0, 24, 2))
    common = tmp_path / "clips", "--tracker", "drlis", "lk", "--device", "cpu"
    assert drlis("benchmark", *common, "--only", "trackers", "--out", tmp_path / "figures.json") == 0
    assert drlis("evaluate", *common, "--jobs", 1, "--out", tmp_path / "out") == 0
    timed = json.loads((tmp_path / "figures.json").read_text())["trackers"]
    evaluated = json.loads((tmp_path / "out/summary.json").read_text())
    aucs = {name: row["auc"] for name, row in timed.items()}
    assert aucs == pytest.approx({name: row["auc"] for name, row in evaluated.items()})
    assert aucs["drlis"] != aucs["lk"]


@pytest.mark.skipif(not find_spec("rclpy"), reason="needs ROS 2")
def test_the_node_is_compared_with_a_bare_subscriber(tmp_path):
    options = "--only node --device cpu --seconds 0.5 --out figures.json"
    command = [sys.executable, "-m", "drlis_tracker_ros", "benchmark", *options.split()]
    printed = subprocess.check_output(command, cwd=tmp_path, text=True)
    figures = json.loads((tmp_path / "figures.json").read_text())
    assert_printed_as_saved(printed, figures, ["node"])
    node = figures["node"]
    assert list(node) == ["vga", "1080p"]
    assert node["vga"].pop("start_s") > 0
    for row in node.values():
        assert list(row) == NODE_KEYS.split()
        assert all(map(math.isfinite, row.values()))
        assert 0 < row["answered"] <= 1
        assert min(row["cpu_ms"], row["latency_ms"], row["idle_ms"], row["idle_to_bare"]) > 0
        for name in ("cpu", "latency"):
            # The difference and the ratio must lead back to the same figure for the bare subscriber.
            ours, bare = row[f"{name}_ms"], row[f"{name}_ms"] - row[f"{name}_over_bare_ms"]
            assert 0 < bare != ours
            assert row[f"{name}_to_bare"] == pytest.approx(ours / bare)
        assert row["idle_to_bare"] != 1
        assert 50 < row["memory_mb"] < 4000  # The process holds ONNX Runtime, OpenCV and DDS.
    # The node keeps its recent images, and those are 6.75 times larger at 1080p.
    assert node["1080p"]["memory_mb"] > node["vga"]["memory_mb"]


def test_a_peer_that_was_asked_for_and_is_missing_is_an_error(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("DRLIS_PEERS", str(tmp_path))
    assert drlis("benchmark", "--tracker", "vit", "--out", tmp_path / "figures.json") == 1
    assert "vit needs" in capsys.readouterr().err
