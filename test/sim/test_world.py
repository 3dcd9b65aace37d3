import numpy as np
import pytest

from drlis_tracker_ros.sim.contents import Obstacle, Person
from drlis_tracker_ros.sim.renderer import FOCAL, HEIGHT, WIDTH
from drlis_tracker_ros.sim.textures import PASSER_BY, TARGET
from drlis_tracker_ros.sim.world import RATE, World


def standing_at(place):
    return lambda time: (place, 1.7)


def panel_at(place, width):
    return Obstacle(lambda time: place, width, 2.0)


def world_with(target=4, people=(), obstacles=()):
    return World(standing_at(target), board=False, people=people, obstacles=obstacles)


def run(world, seconds, command=None):
    for _ in range(round(seconds * RATE)):
        if command:
            world.command(*command)
        world.step()


def test_the_box_the_centre_and_the_depth_image_agree():
    view = world_with(4 + 1j).shot()
    assert view.centre == pytest.approx((-1, 0, 4))
    assert (*view.box.centre, view.box.height) == pytest.approx((WIDTH / 2 - FOCAL / 4, HEIGHT / 2, 1.7 * FOCAL / 4))
    coat = view.depth[np.isclose(view.image, TARGET[0], atol=2).all(2)]
    assert np.median(coat) == pytest.approx(4000, abs=10)
    assert (coat == 0).mean() == pytest.approx(0.05, abs=0.02)


@pytest.mark.parametrize(
    ("target", "obstacles", "share"),
    [
        pytest.param(4, [], 1, id="in full view"),
        pytest.param(-4, [], 0, id="behind the camera"),
        pytest.param(4 + 4j * WIDTH / 2 / FOCAL, [], 0.5, id="on the edge of the image"),
        pytest.param(4, [panel_at(6, 2)], 1, id="before an obstacle"),
        pytest.param(4, [panel_at(2, 2)], 0, id="behind an obstacle"),
        pytest.param(4, [panel_at(2 + 0.5j, 1), panel_at(3 + 0.5j, 1)], 0.5, id="one half behind two obstacles"),
        pytest.param(4, [panel_at(2 + 0.585j, 1), panel_at(2 - 0.585j, 1)], 0.5, id="through a gap"),
    ],
)
def test_the_visible_share(target, obstacles, share):
    assert world_with(target, obstacles=obstacles).shot().visible == pytest.approx(share)


@pytest.mark.parametrize(("other", "clothes", "millimetres"), [(3, PASSER_BY, 3000), (5, TARGET, 4000)])
def test_the_nearer_person_is_drawn_in_front(other, clothes, millimetres):
    view = world_with(people=[Person(standing_at(other))]).shot()
    waist = np.s_[HEIGHT // 2 - 12 : HEIGHT // 2 - 6, WIDTH // 2 - 3 : WIDTH // 2 + 3]
    assert np.allclose(view.image[waist], clothes[0], atol=2)
    assert np.median(view.depth[waist]) == pytest.approx(millimetres, abs=20)


def test_the_robot_obeys_commands_and_stops_without_them():
    world = world_with()
    run(world, 2, (0.5, 0.0))
    assert (world.speed, world.distance) == pytest.approx((0.5, 3.05), abs=0.02)
    run(world, 2)
    assert world.speed < 1e-3
    run(world, 1, (0.0, 0.3))
    assert world.shot().box.centre[0] > WIDTH / 2 + 100, "a turn to the left moves the target to the right"


def test_earlier_views_leave_nothing_in_later_ones():
    watched, unwatched = (world_with(obstacles=[panel_at(3 + 1j, 1)]) for _ in range(2))
    watched.shot()
    for world in (watched, unwatched):
        run(world, 0.5, (0.5, 0.2))
    assert np.array_equal(watched.image(watched.time), unwatched.image(unwatched.time))
    depths = np.array([watched.shot().depth, unwatched.shot().depth], float)
    assert np.allclose(*depths[:, depths.all(0)], rtol=0.04), "only the noise and the holes differ"
