"""The tracker node with cameras of each reliability, with bursts, losses and restarts."""

import os
import signal
import sys
from statistics import fmean
from types import SimpleNamespace

import cv2
import pytest
from drlis_tracker_ros.msg import TrackingStatus
from graph import index_of, sender

from drlis_tracker_ros import Box
from drlis_tracker_ros.core.decoding import box_of

FRAMES = 150


@pytest.fixture
def start_camera(spawn, probe, root):
    def start(reliability, profile):
        environment = dict(os.environ)
        if profile:
            environment["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(root / "config/fastdds_large_images.xml")
        command = [sys.executable, root / "test/support/camera.py", probe.namespace, reliability, str(FRAMES)]
        return spawn(command, env=environment)

    return start


@pytest.mark.parametrize("camera_first", [True, False])
@pytest.mark.parametrize(("reliability", "profile"), [("reliable", False), ("best_effort", True)])
def test_a_30_hz_camera_is_tracked(probe, scene, start_node, start_camera, reliability, profile, camera_first):
    if camera_first:
        camera = start_camera(reliability, profile)
        probe.wait_for(lambda: probe.node.count_publishers(f"{probe.namespace}/image"))
    node = start_node()
    probe.wait_for(lambda: probe.statuses)
    if not camera_first:
        camera = start_camera(reliability, profile)
    probe.send_box(scene.box(0))
    probe.wait_for(lambda: camera.popen.poll() is not None, seconds=60)

    answered = {index_of(status) for status in probe.statuses} & set(range(1, FRAMES))
    overlaps = {index_of(box): box_of(box).iou(scene.box(index_of(box))) for box in probe.boxes}
    assert len(answered) >= 0.95 * (FRAMES - 1)
    assert fmean(overlaps.get(index, 0) for index in answered) >= 0.6
    assert {message.header.frame_id for message in probe.boxes} == {"camera"}
    assert "lost in transport" not in node.log


def test_a_camera_that_comes_back_with_another_reliability_is_followed(probe, scene, start_node):
    start_node()
    small = SimpleNamespace(image=lambda index: scene.image(index)[200:400, :200])
    camera = probe.camera(reliable=True)
    probe.wait_for(lambda: probe.statuses)
    probe.send_box(scene.box(0)._replace(y=scene.box(0).y - 200))
    assert probe.answer(sender(camera, small), 1).tracker == "drlis"
    probe.node.destroy_publisher(camera)
    assert probe.answer(sender(probe.camera(reliable=False), small), 2).state == 1


def test_a_burst_is_skipped_for_the_newest_frame(probe, scene, start_node):
    node = start_node()
    small = SimpleNamespace(image=lambda index: scene.image(index)[200:400:4, :200:4])
    send = sender(probe.camera(), small)
    probe.wait_for(lambda: probe.statuses)
    probe.send_box(scene.box(0)._replace(x=12, y=6, width=15, height=37))
    for index in range(1, 6):
        probe.answer(send, index)
    for index in range(10, 200):
        send(index)
    probe.answer(send, 200)
    answered = [index for index in map(index_of, probe.statuses) if 10 <= index <= 200]
    assert answered == sorted(answered)
    assert len(set(answered)) < 150
    assert node.stop(signal.SIGTERM) == 0


def test_frames_lost_in_transport_get_a_warning_that_names_the_profile(probe, scene, start_node):
    node = start_node()
    huge = SimpleNamespace(image=lambda index: scene.image(0).repeat(3, 0).repeat(3, 1))
    send = sender(probe.camera(reliable=False), huge)
    probe.wait_for(lambda: "lost in transport" in node.log, lambda: send(0))
    assert "config/fastdds_large_images.xml" in node.log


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
