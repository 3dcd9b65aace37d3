"""How the tracker node's process starts, refuses to start, and ends."""

import shutil
import signal
import time
from dataclasses import asdict

import pytest
from graph import sender
from rcl_interfaces.srv import DescribeParameters

from drlis_tracker_ros.settings import TrackerSettings
from drlis_tracker_ros.trackers.drlis.weights import SHIPPED

NAMES = list(asdict(TrackerSettings()))


def test_it_starts_from_the_shipped_file_and_describes_its_parameters(probe, start_node, root):
    node = start_node("--params-file", str(root / "config/tracker.yaml"))
    described = probe.call(DescribeParameters, "tracker/describe_parameters", DescribeParameters.Request(names=NAMES))
    assert [bool(d.description) for d in described.descriptors] == [True] * len(NAMES)
    assert described.descriptors[NAMES.index("threads")].integer_range[0].to_value == 64
    assert "drlis runs on" in node.log


@pytest.mark.parametrize(
    ("parameter", "cause"),
    [({"threads": 0}, "threads"), ({"device": "tpu"}, "auto, cpu, cuda"), ({"weights": "/nowhere"}, "/nowhere")],
)
def test_a_wrong_parameter_stops_it_with_the_cause(start_node, parameter, cause):
    node = start_node(**parameter)
    assert node.popen.wait(30) == 1
    assert cause in node.log
    assert "Traceback" not in node.log


@pytest.mark.parametrize("text", ["/**: [unclosed", "\0\1\2", "/**:\n  ros__parameters:\n    threads: many\n"])
def test_a_damaged_parameter_file_is_named(start_node, tmp_path, text):
    (tmp_path / "mine.yaml").write_text(text)
    node = start_node("--params-file", str(tmp_path / "mine.yaml"))
    assert node.popen.wait(30) == 1
    assert ("threads" if "threads" in text else "mine.yaml") in node.log
    assert "Traceback" not in node.log


@pytest.mark.parametrize("content", [b"", b"not a graph", (SHIPPED / "drlis/value.onnx").read_bytes()], ids=len)
def test_damaged_weights_are_named(start_node, tmp_path, content):
    shutil.copytree(SHIPPED / "drlis", tmp_path / "mine")
    (tmp_path / "mine/look.onnx").write_bytes(content)
    node = start_node(weights=tmp_path / "mine", device="cpu")
    assert node.popen.wait(30) == 1
    assert "mine/look.onnx" in node.log


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_while_the_models_load_ends_it_quietly(start_node, number):
    node = start_node()
    while "drlis runs on" not in node.log and node.popen.poll() is None:
        time.sleep(0.005)
    assert node.stop(number) == 0
    assert "Traceback" not in node.log


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_it_cleanly_even_twice(probe, scene, start_node, number):
    node, send = start_node(), sender(probe.camera(), scene)
    probe.start_tracking(scene, send)
    send(1)
    node.popen.send_signal(number)
    time.sleep(0.02)
    assert node.stop(number) == 0
    assert "Traceback" not in node.log
