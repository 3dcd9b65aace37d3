import math

import cv2
import numpy as np
import pytest

from drlis_tracker_ros.control.mounting import OPTICAL_TO_BODY, Mounting


def turned(yaw=0.0, pitch=0.0, roll=0.0):
    """The rotation of a body frame, for angles in degrees."""
    about_z, about_y, about_x = (cv2.Rodrigues(axis)[0] for axis in np.diag(np.radians([roll, pitch, yaw]))[::-1])
    return about_z @ about_y @ about_x


@pytest.mark.parametrize("pitch", [-20, 0, 35])
def test_the_distance_is_over_the_ground(pitch):
    place = np.array([2.0, 1.0, -1.5])
    optical, metres = (turned(pitch=pitch) @ OPTICAL_TO_BODY).T @ place, np.linalg.norm(place)
    assert Mounting.looking_ahead(pitch).on_ground(optical / metres, metres) == pytest.approx((math.atan(0.5), 5**0.5))


@pytest.mark.parametrize("yaw", [0, 40, 170])
@pytest.mark.parametrize("pitch", [-30, 0, 20, 60])
def test_a_body_frame_and_an_optical_frame_give_the_same_mounting(yaw, pitch):
    body = turned(yaw, pitch)
    for rotation in (body, body @ OPTICAL_TO_BODY):
        mounting = Mounting.of_image_frame("camera", rotation, np.zeros(3))
        assert mounting.rotation == pytest.approx(body @ OPTICAL_TO_BODY)
        assert math.degrees(mounting.yaw) == pytest.approx(yaw)


@pytest.mark.parametrize("roll", [90, -90, 180])
def test_a_camera_on_its_side_or_upside_down_is_not_taken_for_a_body_frame(roll):
    optical = turned(roll=roll) @ OPTICAL_TO_BODY
    assert Mounting.of_image_frame("camera", optical, np.zeros(3)).rotation == pytest.approx(optical)
