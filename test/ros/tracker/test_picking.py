import time

import pytest
from geometry_msgs.msg import Point, PointStamped
from graph import header_at, index_of, sender

from drlis_tracker_ros import Box
from drlis_tracker_ros.core.decoding import box_of
from drlis_tracker_ros.ros.tracker.tuning import TUNING

PASSER_BY = Box.around(330, 235, 42, 105)


@pytest.fixture
def send(probe, scene):
    return sender(probe.camera(), scene)


def clicker(probe, kind, topic):
    publisher = probe.node.create_publisher(kind, topic, 5)
    probe.wait_for(lambda: publisher.get_subscription_count() and probe.statuses)

    def click(x, y):
        point = Point(x=float(x), y=float(y))
        publisher.publish(point if kind is Point else PointStamped(header=header_at(9999), point=point))

    return click


@pytest.mark.parametrize(
    ("kind", "topic"),
    [(Point, "image_mouse_left"), (Point, "debug_image/compressed_mouse_left"), (PointStamped, "click")],
)
def test_two_corners_pick_the_target(probe, start_node, send, kind, topic):
    start_node(tracker="lk")
    click = clicker(probe, kind, topic)
    for point in ((110, 225), (111, 225), (float("nan"), 0), (50, 375)):
        click(*point)
    probe.wait_for(lambda: probe.boxes, lambda: send(0))
    assert box_of(probe.boxes[0]) == (50, 225, 61, 150)


def test_a_lone_click_expires(probe, start_node, send):
    node = start_node(tracker="lk")
    click = clicker(probe, Point, "image_mouse_left")
    click(600, 20)
    probe.wait_for(lambda: "opposite corner" in node.log)
    time.sleep(TUNING.click_expiry_seconds)
    click(50, 225)
    click(110, 375)
    probe.wait_for(lambda: probe.boxes, lambda: send(0))
    assert box_of(probe.boxes[0]) == (50, 225, 60, 150)


def vision_detections(messages, found):
    array = messages.Detection2DArray(header=header_at(0))
    for name, score, box in found:
        array.detections.append(one := messages.Detection2D(results=[messages.ObjectHypothesisWithPose()]))
        one.results[0].hypothesis.class_id, one.results[0].hypothesis.score = name, score
        centre = one.bbox.center.position
        centre.x, centre.y, one.bbox.size_x, one.bbox.size_y = map(float, (*box.centre, *box[2:]))
    return array


def yolo_detections(messages, found):
    array = messages.DetectionArray(header=header_at(0))
    for name, score, box in found:
        array.detections.append(one := messages.Detection(class_name=name, class_id=int(name != "Person"), score=score))
        centre = one.bbox.center.position
        centre.x, centre.y, one.bbox.size.x, one.bbox.size.y = map(float, (*box.centre, *box[2:]))
    return array


@pytest.mark.parametrize(
    ("package", "make", "wanted"), [("vision_msgs", vision_detections, "person"), ("yolo_msgs", yolo_detections, 0)]
)
def test_the_nearest_detection_of_a_person_is_picked(probe, scene, start_node, send, package, make, wanted):
    middle = Box.around(320, 240, 60, 60)
    found = [("Person", 0.9, scene.box(0)), ("chair", 0.9, middle), ("Person", 0.2, middle), ("Person", 0.6, PASSER_BY)]
    array = make(pytest.importorskip(f"{package}.msg"), found)
    start_node("-r", "candidates:=detector", pick_class=wanted)
    detector = probe.node.create_publisher(type(array), "detector", 5)
    probe.wait_for(lambda: probe.boxes, lambda: send(0) or detector.publish(array))
    assert box_of(probe.boxes[0]) == pytest.approx(scene.box(0))

    probe.send_box(PASSER_BY)
    probe.wait_for(lambda: sum(box.x > 200 for box in probe.boxes) > 5, lambda: send(0) or detector.publish(array))
    assert probe.boxes[-1].x > 200, "a detector does not take a target away"


def test_boxes_go_out_as_detections(probe, scene, start_node, send):
    detections = probe.listen(pytest.importorskip("vision_msgs.msg").Detection2DArray, "detections")
    start_node()
    probe.start_tracking(scene, send)
    probe.wait_for(lambda: detections and index_of(detections[-1]) == 1, lambda: send(1))
    (one,) = detections[-1].detections
    box = Box.around(one.bbox.center.position.x, one.bbox.center.position.y, one.bbox.size_x, one.bbox.size_y)
    assert (box.iou(scene.box(1)) > 0.8, one.id, one.results[0].hypothesis.class_id) == (True, "1", "target")
