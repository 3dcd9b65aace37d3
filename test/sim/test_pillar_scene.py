import numpy as np
import pytest

from drlis_tracker_ros import Box
from drlis_tracker_ros.sim.pillar_scene import FRAMES, HEIGHT, WIDTH
from drlis_tracker_ros.sim.textures import TARGET


def coat_pixels(image):
    """Returns the rows and the columns that have the colour of the target's coat."""
    return np.nonzero((image == TARGET[0]).all(2))


def test_the_target_starts_at_a_box_of_whole_pixels(scene):
    assert scene.box(0) == Box(50, 225, 60, 150)
    assert (scene.image(0).shape, scene.image(0).dtype) == ((HEIGHT, WIDTH, 3), np.uint8)


@pytest.mark.parametrize("index", [0, 75, 140, FRAMES - 1])
def test_the_box_is_where_the_target_is_drawn(scene, index):
    (rows, columns), box = coat_pixels(scene.image(index)), scene.box(index)
    assert scene.visible_share(index) == 1
    assert (columns.min(), columns.max()) == pytest.approx((box.x, box.x + box.width), abs=0.12 * box.width)
    assert box.y < rows.min() < rows.max() < box.y + box.height


def test_the_pillar_hides_the_whole_target_for_over_a_second(scene):
    hidden = [index for index in range(FRAMES) if not scene.visible_share(index)]
    assert hidden == list(range(188, 230))
    assert not any(coat_pixels(scene.image(index))[0].size for index in hidden[::8])


def test_a_frame_depends_neither_on_earlier_frames_nor_on_what_was_drawn_on_them(scene):
    first = scene.image(180).copy()
    scene.image(180)[:] = scene.image(20)[:] = 0
    assert np.array_equal(scene.image(180), first)
