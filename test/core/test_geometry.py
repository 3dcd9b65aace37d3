import math
import random

import pytest

from drlis_tracker_ros import Box, InputError
from drlis_tracker_ros.core.geometry import MIN_SIDE, checked_box
from drlis_tracker_ros.trackers.drlis.search_region import CELLS, search_region_around


def random_pairs(count=500):
    rng = random.Random(7)
    boxes = [
        Box(*(rng.uniform(-200, 700) for _ in "xy"), *(rng.uniform(1, 500) for _ in "wh")) for _ in range(2 * count)
    ]
    return list(zip(boxes[::2], boxes[1::2], strict=True))


def test_a_shift_leads_to_the_box_that_it_was_taken_from():
    for a, b in random_pairs():
        assert a.shifted(a.shift_to(b)) == pytest.approx(b)


def test_a_shift_is_eq_2():
    assert Box(0, 0, 10, 20).shift_to(Box(0, 15, 20, 10)) == pytest.approx((0.5, 0.5, math.log(2), -math.log(2)))


def test_iou_is_symmetric_and_bounded():
    for a, b in random_pairs():
        assert 0 <= a.iou(b) == pytest.approx(b.iou(a))
        assert a.iou(b) <= a.iou(a) == pytest.approx(1)
    assert Box(0, 0, 10, 10).iou(Box(5, 0, 10, 10)) == pytest.approx(1 / 3)


def test_a_search_region_holds_its_box_and_cells_convert_back():
    for a, b in random_pairs():
        search_region = search_region_around(a)
        assert a.intersection(search_region.region) == pytest.approx(a)
        assert search_region.to_cells(a)[:2] == pytest.approx((CELLS / 2, CELLS / 2))
        assert search_region.from_cells(search_region.to_cells(b)) == pytest.approx(b)


def test_a_confined_box_can_be_tracked():
    for box, _ in random_pairs():
        confined = box.confined(320, 240)
        x, y = confined.centre
        assert -1e-9 <= x <= 320 + 1e-9
        assert -1e-9 <= y <= 240 + 1e-9
        assert MIN_SIDE <= confined.width <= 320


def test_a_box_is_clipped_to_the_image():
    assert checked_box((-10, 90, 30, 30), 100, 100) == (0, 90, 20, 10)


@pytest.mark.parametrize(
    ("box", "cause"),
    [
        ((1, 2, 3), "four numbers"),
        (None, "four numbers"),
        ((0, 0, math.nan, 9), "not finite"),
        ((5, 5, 0, 9), "no area"),
        ((5, 5, -9, -9), "no area"),
        ((100, 5, 9, 9), "outside the 100x100 image"),
        ((5, 5, 1, 50), "too thin"),
        ((98, 5, 50, 50), "too thin"),
    ],
)
def test_a_useless_box_is_refused_with_the_cause(box, cause):
    with pytest.raises(InputError, match=cause):
        checked_box(box, 100, 100)
