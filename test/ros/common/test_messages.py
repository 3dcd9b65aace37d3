"""Conversions to ROS messages."""

import array

from graph import header_at

from drlis_tracker_ros import Box, Estimate
from drlis_tracker_ros.core.decoding import box_of
from drlis_tracker_ros.ros.common.messages import box_message, image_message, status_message


def test_messages_hold_the_types_that_humble_insists_on(scene):
    box = box_message(Box(1, 2, *scene.image(0).astype("f4")[0, 0, :2]), header_at(0))
    status = status_message(Estimate(box, False, 1, "lk"), header_at(0))
    assert {type(value) for value in (*box_of(box), status.confidence)} == {float}
    assert type(image_message(scene.image(0), header_at(0)).data) is array.array
