import math
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from simulation import camera_info

from drlis_tracker_ros import InputError
from drlis_tracker_ros.localization.camera_model import camera_model_from_fov, camera_model_from_info

SIZE = 640, 480


@pytest.mark.parametrize(
    ("model", "terms"),
    [
        ("plumb_bob", [-0.32, 0.11, 0.002, -0.001, -0.015]),
        ("rational_polynomial", [0.5, -0.1, 0.001, 0.001, 0.0, 0.8, 0.02, 0.0]),
        ("equidistant", [-0.02, 0.01, 0.0, 0.0]),
        ("equidistant", [0.0] * 4),
    ],
)
def test_a_ray_undoes_the_projection(model, terms):
    info = camera_info(distortion_model=model, d=terms)
    rays = np.random.default_rng(0).uniform(-1, 1, (200, 1, 2)) * (0.7, 0.5)
    project = cv2.fisheye.projectPoints if model == "equidistant" else cv2.projectPoints
    given = np.zeros(3), np.zeros(3), np.reshape(info.k, (3, 3)), np.array(terms)
    pixels = project(np.dstack([rays, np.ones((200, 1))]), *given)[0].reshape(-1, 2) + 0.5
    camera = camera_model_from_info(info, SIZE, rectified=False)
    np.testing.assert_allclose([camera.ray(pixel) for pixel in pixels], rays[:, 0], atol=1e-3)


def test_a_rectified_image_takes_p_and_no_distortion():
    info = camera_info(
        distortion_model="plumb_bob", d=[-0.3, 0, 0, 0, 0], p=[400, 0, 299.5, 0, 0, 400, 199.5] + [0] * 5
    )
    assert camera_model_from_info(info, SIZE, rectified=True).ray((500, 300)) == pytest.approx((0.5, 0.25))


def test_binning_and_a_region_of_interest_keep_the_rays():
    info = camera_info(binning_x=2, binning_y=2, roi=SimpleNamespace(x_offset=40, y_offset=20, width=400, height=300))
    whole = camera_model_from_info(camera_info(), SIZE, False)
    assert camera_model_from_info(info, (200, 150), False).ray((50, 60)) == pytest.approx(whole.ray((140, 140)))


def test_a_field_of_view_spans_the_image():
    assert math.degrees(math.atan(camera_model_from_fov(70, SIZE).ray((640, 240))[0])) == pytest.approx(35)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"k": [0] * 9}, "uncalibrated"),
        ({"d": [math.nan] * 5}, "uncalibrated"),
        ({"width": 1280, "height": 720}, "1280x720"),
        ({"distortion_model": "fov", "d": [0.9]}, "'fov'"),
    ],
)
def test_an_unusable_calibration_is_refused(fields, cause):
    with pytest.raises(InputError, match=cause):
        camera_model_from_info(camera_info(**fields), SIZE, False)


@pytest.mark.parametrize(
    ("k", "cause"),
    [
        ([1, 0, 0, 0, 1, 0, 0, 0, 1], "focal lengths"),
        ([0.7, 0, 0.5, 0, 0.9, 0.5, 0, 0, 1], "focal lengths"),
        ([460, 0, 320, 0, 4.6, 240, 0, 0, 1], "focal lengths"),
        ([460, 0, 0, 0, 460, 0, 0, 0, 1], "principal point"),
        ([900, 0, 640, 0, 900, 360, 0, 0, 1], "principal point"),
    ],
)
def test_a_calibration_that_no_camera_has_is_refused(k, cause):
    with pytest.raises(InputError, match=cause):
        camera_model_from_info(camera_info(k=k), SIZE, False)


@pytest.mark.parametrize("seed", range(30))
def test_a_ray_is_on_the_side_of_its_pixel_and_in_order_or_there_is_none(seed):
    rng, is_fisheye = np.random.default_rng(seed), seed % 2
    focal, terms = rng.uniform(150, 400), (rng.uniform(-0.4, 0.1, 4) * (1, 0.3, 0.1 * is_fisheye, 0)).tolist()
    model = "equidistant" if is_fisheye else "plumb_bob"
    info = camera_info(k=[focal, 0, 319.5, 0, focal, 239.5, 0, 0, 1], distortion_model=model, d=terms)
    camera = camera_model_from_info(info, SIZE, False)
    slopes = camera.rays(np.column_stack([np.arange(330.0, 640, 5), np.full(62, 240.0)]))[:, 0]
    found = slopes[~np.isnan(slopes)]
    assert len(found) > 5
    assert found[0] > 0
    assert (np.diff(found) > 0).all()
    if np.isnan(slopes[-1]):
        with pytest.raises(InputError, match="cannot be inverted"):
            camera.ray((635, 240))
