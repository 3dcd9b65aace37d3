import array
import signal
import time
from dataclasses import asdict

import cv2
import numpy as np
import pytest
from drlis_tracker_ros.msg import TrackingStatus
from graph import header_at, index_of, sender
from lifecycle_msgs.msg import State, Transition
from lifecycle_msgs.srv import ChangeState, GetState
from rcl_interfaces.srv import DescribeParameters, SetParameters
from rclpy.parameter import Parameter
from sensor_msgs.msg import CompressedImage, Image
from std_srvs.srv import Trigger

from drlis_tracker_ros import Action, Box
from drlis_tracker_ros.drawing import COLOURS
from drlis_tracker_ros.ros.messages import image_message
from drlis_tracker_ros.settings import Settings
from drlis_tracker_ros.sources.decoding import box_of, decode

NAMES = list(asdict(Settings()))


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


def test_the_lifecycle_goes_down_and_up(probe, scene, start_node):
    def change(*transitions):
        requests = [ChangeState.Request(transition=Transition(label=label)) for label in transitions]
        assert all(probe.call(ChangeState, "tracker/change_state", request).success for request in requests)

    def set_threads():
        request = SetParameters.Request(parameters=[Parameter("threads", value=2).to_parameter_msg()])
        return probe.call(SetParameters, "tracker/set_parameters", request).results[0]

    node, send = start_node(autostart="false"), sender(probe.camera(), scene)
    assert (
        probe.call(GetState, "tracker/get_state", GetState.Request()).current_state.id
        == State.PRIMARY_STATE_UNCONFIGURED
    )
    change("configure", "activate")
    probe.start_tracking(scene, send)
    assert "clean up" in set_threads().reason
    change("deactivate")
    probe.wait_for(lambda: not probe.node.count_subscribers(f"{probe.namespace}/image"))
    change("cleanup")
    assert set_threads().successful
    change("configure", "activate")
    probe.start_tracking(scene, send)
    assert "with 2 thread" in node.log
    change("shutdown")
    assert node.stop() == 0


def test_an_unavailable_transition_does_not_end_it(probe, scene, start_node):
    node, client = start_node(), probe.node.create_client(ChangeState, "tracker/change_state")
    probe.wait_for(lambda: probe.statuses and client.service_is_ready())
    client.call_async(ChangeState.Request(transition=Transition(id=Transition.TRANSITION_CONFIGURE)))
    probe.wait_for(lambda: "not available" in node.log, seconds=10)
    send = sender(probe.camera(), scene)
    probe.start_tracking(scene, send)
    assert probe.answer(send, 1).state == TrackingStatus.TRACKING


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


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_it_cleanly_even_twice(probe, scene, start_node, number):
    node, send = start_node(), sender(probe.camera(), scene)
    probe.start_tracking(scene, send)
    send(1)
    node.popen.send_signal(number)
    time.sleep(0.02)
    assert node.stop(number) == 0
    assert "Traceback" not in node.log
