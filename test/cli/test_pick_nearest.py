import csv

import numpy as np
import pytest
import recordings

from drlis_tracker_ros import Box
from drlis_tracker_ros.cli import main
from drlis_tracker_ros.sim.contents import Person
from drlis_tracker_ros.sim.world import World

CHILD, ADULT = lambda _: (3 + 1j, 1.15), lambda _: (3.9 - 0.3j, 1.9)


def grey(number, topic, encoding, pixels):
    fields = *pixels.shape, encoding, 0, pixels.strides[0], pixels.view(np.uint8).ravel()
    return topic, recordings.IMAGE, recordings.stamp(number), recordings.stamp(number), fields


def realsense(has_depth):
    """Yields the messages of a camera that sees nobody for two frames."""
    for number in range(6):
        people = [Person(CHILD, width=0.46)] * (number > 1)
        view = World(ADULT if people else lambda _: (-3, 1.7), board=False, people=people).shot()
        yield recordings.image(number, view.image, "/depth_camera/color/image_raw")
        yield recordings.image(number, view.image, "/depth_camera/color/image_raw/compressed", png=True)
        yield grey(number, "/depth_camera/infra1/image_rect_raw", "mono8", view.image[..., 0].copy())
        if has_depth:
            yield grey(number, "/depth_camera/aligned_depth_to_color/image_raw", "16UC1", view.depth)


@pytest.mark.parametrize(("has_depth", "nearest"), [(True, CHILD), (False, ADULT)])
def test_a_realsense_bag_needs_neither_a_topic_nor_a_box(tmp_path, has_depth, nearest):
    bag = recordings.rosbag2(tmp_path / "bag", realsense(has_depth))
    assert main(["track", str(bag), "--pick", "nearest", "--out", str(tmp_path / "boxes.csv")]) == 0
    rows = list(csv.DictReader((tmp_path / "boxes.csv").read_text().splitlines()))
    assert [row["frame"] for row in rows] == ["2", "3", "4", "5"]
    assert Box(*(float(rows[-1][name]) for name in Box._fields)).iou(World(nearest, board=False).target_box(0)) > 0.45


@pytest.mark.parametrize(("more", "cause"), [([], "no person"), (["--box", "1,1,9,9"], "does not go with --box")])
def test_it_says_why_nobody_was_picked(tmp_path, capsys, more, cause):
    bag = recordings.rosbag2(tmp_path / "bag", [recordings.image(0, np.zeros((48, 64, 3), np.uint8))])
    assert main(["track", str(bag), "--pick", "nearest", "--out", str(tmp_path / "boxes.csv"), *more]) == 1
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "boxes.csv").exists()
