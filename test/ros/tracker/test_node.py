"""What the tracker node publishes for good and for faulty images and boxes."""

import array
import struct
import zlib
from types import SimpleNamespace

import cv2
import numpy as np
from drlis_tracker_ros.msg import TrackingStatus
from graph import Probe, header_at, index_of, sender
from sensor_msgs.msg import CompressedImage, Image
from std_srvs.srv import Trigger

from drlis_tracker_ros import Action, Box
from drlis_tracker_ros.core.decoding import box_of, decode
from drlis_tracker_ros.ros.common.messages import image_message
from drlis_tracker_ros.viz.drawing import COLOURS


def test_the_constants_match_the_actions():
    assert {action.name: getattr(TrackingStatus, action.name) for action in Action} == Action.__members__


def test_it_reports_idle_tracking_lost_and_cleared(probe, scene, start_node):
    start_node()
    camera, pictures = probe.camera(), probe.listen(Image, "debug_image")
    send = sender(camera, scene)
    probe.wait_for(lambda: pictures and probe.statuses, lambda: send(0))
    assert probe.statuses[0].state == TrackingStatus.IDLE

    probe.start_tracking(scene, send)
    status = probe.answer(send, 1)
    assert (status.state, status.actions[0], status.action) == (TrackingStatus.TRACKING, 0, status.actions[-1])
    probe.wait_for(lambda: index_of(pictures[-1]) == 1, lambda: send(1))
    box = box_of(probe.boxes[-1])
    edge = decode(pictures[-1]).bgr()[round(box.centre[1]), round(box.x) - 2 : round(box.x) + 3]
    assert set(map(tuple, edge.tolist())) & set(COLOURS.values())

    black = np.zeros((480, 640, 3), np.uint8)
    status = probe.answer(lambda index: camera.publish(image_message(black, header_at(index))), 2)
    assert (status.state, status.action) == (TrackingStatus.LOST, TrackingStatus.RESTART)
    assert probe.answer(send, 3).state == TrackingStatus.TRACKING
    assert 2 not in map(index_of, probe.boxes)

    assert probe.call(Trigger, "clear", Trigger.Request()).success
    probe.wait_for(lambda: probe.statuses[-1].state == TrackingStatus.IDLE)


def test_bad_frames_and_boxes_get_a_warning_and_tracking_goes_on(probe, scene, start_node):
    node, camera = start_node(), probe.camera()
    probe.start_tracking(scene, sender(camera, scene))
    short = Image(header=header_at(1), width=640, height=480, step=1920, encoding="rgb8", data=array.array("B", [1]))
    probe.wait_for(lambda: "takes 921600 bytes, but it has 1" in node.log, lambda: camera.publish(short))
    camera.publish(short)
    probe.send_box(Box(700, 0, 50, 50))
    probe.wait_for(lambda: "lies outside the 640x480 image" in node.log)
    assert probe.answer(sender(camera, scene), 2).state == TrackingStatus.TRACKING
    assert box_of(probe.boxes[-1]).iou(scene.box(2)) > 0.7
    assert node.log.count("skipping a frame") == 1


def test_compressed_images_are_tracked(probe, scene, start_node):
    start_node(image_transport="compressed")
    camera = probe.node.create_publisher(CompressedImage, "image/compressed", 5)

    def send(index):
        data = array.array("B", cv2.imencode(".jpg", scene.image(index))[1].tobytes())
        camera.publish(CompressedImage(header=header_at(index), format="jpeg", data=data))

    probe.start_tracking(scene, send)
    assert probe.answer(send, 5).state == TrackingStatus.TRACKING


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
