"""The topic people, and the services that pick, save and recall a target."""

import math

import pytest
from drlis_tracker_ros.msg import People, TrackingStatus
from drlis_tracker_ros.srv import DeleteTarget, ListTargets, Pick, SaveTarget
from geometry_msgs.msg import Point
from hall import GONE, PLACES

from drlis_tracker_ros import Box
from drlis_tracker_ros.core.decoding import box_of
from drlis_tracker_ros.ros.common.messages import box_message, header_at

MODES = Pick.Request


def pick(probe, mode, box=(0, 0, 0, 0), stamp=0, **fields):
    return probe.call(Pick, "pick", MODES(mode=mode, box=box_message(Box(*box), header_at(stamp, "")), **fields))


def wait_until_on(probe, box):
    probe.boxes.clear()
    probe.wait_for(lambda: probe.boxes and box_of(probe.boxes[-1]).iou(box) > 0.5)


@pytest.mark.parametrize("identity", ["true", "false"])
def test_people_are_listed_with_lasting_numbers_and_each_mode_picks(probe, start_node, hall, identity):
    start_node(tracker="drlis", identity=identity)
    lists = probe.listen(People, "people")
    probe.wait_for(lambda: lists and len(lists[-1].people) == 3 and lists[-1].people[0].range)
    people = dict(zip(PLACES, lists[-1].people, strict=True))
    for name, one in people.items():
        assert box_of(one.box).iou(hall.box(name)) > 0.5
        assert (one.range, one.is_target) == (pytest.approx(abs(PLACES[name]), rel=0.05), False)

    for name, mode, fields in [
        ("red", MODES.NEAREST, {}),
        ("blue", MODES.PERSON, {"person": people["blue"].number}),
        ("yellow", MODES.POINT, {"box": (*hall.box("yellow").centre, 0, 0)}),
        ("red", MODES.BOX, {"box": hall.box("red")}),
    ]:
        assert pick(probe, mode, **fields).success
        wait_until_on(probe, hall.box(name))
        wanted = [people[name].number]
        probe.wait_for(lambda wanted=wanted: [one.number for one in lists[-1].people if one.is_target] == wanted)


def test_a_refused_pick_says_why_and_keeps_the_target(probe, start_node, hall):
    start_node(tracker="drlis")
    probe.wait_for(lambda: pick(probe, MODES.NEAREST).success)
    for mode, fields, cause in [
        (MODES.BOX, {"box": (700, 0, 50, 50)}, "outside the 640x480 image"),
        (MODES.BOX, {"box": (0, math.nan, 50, 50)}, "not finite"),
        (MODES.BOX, {"box": (0, 0, 50, 50), "stamp": 5}, "names no recent frame"),
        (MODES.POINT, {"box": (5, 5, 0, 0)}, "nobody is seen at 5,5"),
        (MODES.POINT, {"box": (math.nan, 5, 0, 0)}, "nobody is seen"),
        (MODES.PERSON, {"person": 99}, "person 99 is not in view"),
        (MODES.SAVED, {"name": "Anna"}, "no target is saved as 'Anna'"),
        (77, {}, "mode 77"),
    ]:
        reply = pick(probe, mode, **fields)
        assert (reply.success, cause in reply.message) == (False, True), reply
    wait_until_on(probe, hall.box("red"))


def test_without_images_or_a_target_the_services_still_reply(probe, start_node):
    start_node(tracker="lk")
    assert "no image has come" in pick(probe, MODES.NEAREST).message
    assert "no target to save" in probe.call(SaveTarget, "save_target", SaveTarget.Request(name="Anna")).message


def test_the_nearest_person_is_picked_without_another_detector_and_one_click_picks_another(probe, start_node, hall):
    node = start_node(pick_class="person")
    wait_until_on(probe, hall.box("red"))
    assert "cannot pick" not in node.log
    clicks, (x, y) = probe.node.create_publisher(Point, "image_mouse_left", 1), hall.box("yellow").centre
    probe.wait_for(clicks.get_subscription_count)
    clicks.publish(Point(x=x, y=y))
    wait_until_on(probe, hall.box("yellow"))


def test_a_saved_target_is_found_after_a_restart_and_nobody_takes_their_place(probe, start_node, hall):
    name, node = "../Zoë <b>", start_node()
    probe.wait_for(lambda: probe.statuses)
    probe.send_box(hall.box("yellow"))
    probe.wait_for(lambda: len(probe.boxes) > 20)
    assert probe.call(SaveTarget, "save_target", SaveTarget.Request(name=name)).message == f"saved {name}"
    assert node.stop() == 0

    hall.places["yellow"] = GONE
    probe.pass_time(0.3, probe.boxes.clear)
    probe.statuses.clear()
    start_node(target=f"'{name}'", pick_class="person", pick_again_after=0.2)
    probe.wait_for(lambda: len(probe.statuses) > 30)
    assert {status.state for status in probe.statuses} == {TrackingStatus.LOST}
    assert not probe.boxes
    hall.places["yellow"] = 4.2 - 0.9j
    wait_until_on(probe, hall.box("yellow"))

    assert probe.call(ListTargets, "list_targets", ListTargets.Request()).names == [name]
    assert probe.call(DeleteTarget, "delete_target", DeleteTarget.Request(name=name)).success
    assert probe.call(ListTargets, "list_targets", ListTargets.Request()).names == []


def test_an_unknown_saved_name_stops_the_node(start_node):
    node = start_node(tracker="lk", target="Anna", pick_class="person")
    assert node.popen.wait(60) == 1
    assert "no target is saved as 'Anna'" in node.log
