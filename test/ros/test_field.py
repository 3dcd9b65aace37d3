"""What a node meets on a robot, beyond the cases of test_node.py and test_stream.py."""

import array
import itertools
import shutil
import signal
import struct
import time
import zlib
from types import SimpleNamespace

import cv2
import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from drlis_tracker_ros.msg import Load, TrackingStatus
from graph import Probe, header_at, index_of, sender
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CompressedImage

from drlis_tracker_ros import Box, Estimate
from drlis_tracker_ros.drlis.weights import SHIPPED
from drlis_tracker_ros.ros.messages import box_message, image_message, status_message
from drlis_tracker_ros.sources.decoding import box_of, decode


def test_diagnostics_tell_a_silent_camera_from_a_working_one(probe, scene, start_node):
    def newest():
        ours = [one for report in reports for one in report.status if one.name == f"{probe.namespace[1:]}/tracker"]
        return ours and (ours[-1].level, ours[-1].message, {value.key: value.value for value in ours[-1].values})

    reports, _ = probe.listen(DiagnosticArray, "/diagnostics"), start_node(device="cpu")
    probe.wait_for(newest)
    assert newest()[:2] == (DiagnosticStatus.ERROR, f"no images on {probe.namespace}/image")
    send = sender(probe.camera(), SimpleNamespace(image=lambda _: scene.image(0)[:400, :200]))
    probe.start_tracking(scene, send)
    start_node(command="selector", cpu_budget=0.5)
    probe.wait_for(lambda: newest()[1] == "tracking" and newest()[2]["cpu budget (cores)"] != "none", lambda: send(1))
    level, _, values = newest()
    assert (level, values["device"], float(values["input rate (Hz)"]) > 0) == (DiagnosticStatus.OK, "cpu", True)
    assert float(values["latency (ms)"]) > 0
    probe.wait_for(lambda: int(newest()[2]["dropped frames in all"]) > 10, lambda: [send(2) for _ in range(30)])


def test_the_compressed_debug_image_keeps_to_its_rate_even_while_idle(probe, scene, start_node):
    start_node(debug_rate=2)
    pictures, send = probe.listen(CompressedImage, "debug_image/compressed"), sender(probe.camera(), scene)
    probe.wait_for(lambda: pictures, lambda: send(0))
    began, pictures[:] = time.monotonic(), []
    probe.wait_for(lambda: len(pictures) == 4, lambda: send(0))
    assert time.monotonic() - began > 1.3
    assert cv2.absdiff(decode(pictures[-1]).bgr(), scene.image(0))[40:].mean() < 5


def test_two_namespaces_track_two_targets_in_one_camera(probe, scene, start_node):
    other, passer_by = Probe(f"{probe.namespace}_other"), Box.around(330, 235, 42, 105)
    start_node()
    start_node("-r", f"image:={probe.namespace}/image", namespace=other.namespace)
    send = sender(probe.camera(), scene)
    probe.start_tracking(scene, send)
    other.start_tracking(SimpleNamespace(box=lambda _: passer_by), send)
    assert probe.answer(send, 4).state == other.answer(send, 4).state == TrackingStatus.TRACKING
    assert (box_of(probe.boxes[-1]).iou(scene.box(4)) > 0.6, box_of(other.boxes[-1]).iou(passer_by) > 0.6) == (
        True,
        True,
    )
    other.node.destroy_node()


def test_a_camera_restarts_at_another_resolution_and_an_earlier_time(probe, scene, start_node):
    start_node()
    camera = probe.camera()
    probe.start_tracking(scene, sender(camera, scene))
    probe.answer(sender(camera, scene), 3)
    probe.node.destroy_publisher(camera)
    half = SimpleNamespace(image=lambda index: cv2.resize(scene.image(index + 504), (320, 240)))
    assert probe.answer(sender(probe.camera(), half), -500).state == TrackingStatus.TRACKING
    probe.wait_for(lambda: index_of(probe.boxes[-1]) == -500)
    assert box_of(probe.boxes[-1]).iou(Box(*(value / 2 for value in scene.box(4)))) > 0.6


def test_a_fast_simulated_clock_does_not_reach_the_costs(probe, scene, start_node):
    start_node(use_sim_time="true")
    clock, seconds = probe.node.create_publisher(Clock, "/clock", 1), itertools.count(step=30_000)
    loads, send = probe.listen(Load, "load"), sender(probe.camera(), scene)
    probe.start_tracking(scene, send)
    began, loads[:] = time.monotonic(), []
    probe.wait_for(
        lambda: len(loads) > 20, lambda: clock.publish(Clock(clock=header_at(next(seconds)).stamp)) or send(1)
    )
    assert sum(load.seconds for load in loads[5:]) < time.monotonic() - began
    assert all(load.tracking_ms <= load.process_ms + 1 for load in loads)


def test_a_small_file_that_claims_a_huge_image_is_refused_by_its_header(probe, scene, start_node):
    node, camera = (
        start_node(image_transport="compressed"),
        probe.node.create_publisher(CompressedImage, "image/compressed", 5),
    )
    png = bytearray(cv2.imencode(".png", scene.image(0)[:8, :8])[1])
    png[16:24] = struct.pack(">II", 30_000, 30_000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    probe.send_box(scene.box(0))
    bomb = CompressedImage(header=header_at(0), format="png", data=array.array("B", png))
    probe.wait_for(lambda: "limit of 8192x8192" in node.log, lambda: camera.publish(bomb))
    assert node.stop() == 0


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


def test_messages_hold_the_types_that_humble_insists_on(scene):
    box = box_message(Box(1, 2, *scene.image(0).astype("f4")[0, 0, :2]), header_at(0))
    status = status_message(Estimate(box, False, 1, "lk"), header_at(0))
    assert {type(value) for value in (*box_of(box), status.confidence)} == {float}
    assert type(image_message(scene.image(0), header_at(0)).data) is array.array
