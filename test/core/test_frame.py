import numpy as np
import pytest

from drlis_tracker_ros import Box, InputError
from drlis_tracker_ros.core.frame import as_frame


def test_a_crop_at_full_scale_is_a_slice():
    image = np.random.default_rng(0).integers(0, 256, (90, 120, 3), np.uint8)
    assert np.array_equal(as_frame(image).crop(Box(30, 20, 40, 40), 40), image[20:60, 30:70])


@pytest.mark.parametrize("side", [80, 300, 1000])
def test_a_crop_keeps_positions_at_any_scale(side):
    image = np.zeros((1000, 1000), np.uint8)
    reach = side // 10
    image[500 - reach : 500 + reach, 500 - reach : 500 + reach] = 255
    crop = as_frame(image).crop(Box.around(500, 500, side, side), 100)[..., 0].astype(float)
    assert (crop.sum(0) @ np.arange(100)) / crop.sum() == pytest.approx(49.5, abs=0.2)


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (None, "not NoneType"),
        (np.zeros((9, 9, 3), np.float32), "float32"),
        (np.zeros((9, 9, 2), np.uint8), "shape"),
        (np.zeros((0, 9), np.uint8), "empty"),
        (np.broadcast_to(np.uint8(0), (9000, 9000)), "limit"),
    ],
)
def test_a_wrong_array_is_refused_with_the_cause(image, cause):
    with pytest.raises(InputError, match=cause):
        as_frame(image)
