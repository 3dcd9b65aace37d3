import numpy as np
import pytest

from drlis_tracker_ros import Box
from drlis_tracker_ros.core.frame import Frame
from drlis_tracker_ros.identity.people import PeopleTracker, find_people, nearest_first
from drlis_tracker_ros.registry import open_identity_networks
from drlis_tracker_ros.sim.contents import PERSON_HEIGHT, Person
from drlis_tracker_ros.sim.world import World


@pytest.fixture(scope="module")
def networks():
    return open_identity_networks("cpu", 1, None)


@pytest.mark.parametrize("metres", [1.8, 3, 6, 12])
def test_one_person_is_found_once_at_any_distance(networks, metres):
    world = World(lambda _: (metres, PERSON_HEIGHT), board=False, people=[])
    ((box, _),) = find_people(networks, Frame(world.image(0)))
    assert box.iou(world.target_box(0)) > 0.5


@pytest.mark.parametrize("shape", [(2, 2), (2160, 3840), (640, 48), (3, 4000)])
def test_an_empty_image_of_any_shape_has_nobody(networks, shape):
    assert find_people(networks, Frame(np.zeros((*shape, 3), np.uint8))) == []


def test_numbers_last_through_a_crossing(networks):
    other = Person(lambda time: (complex(4.0, 1.5 - time), PERSON_HEIGHT))
    world = World(lambda time: (complex(4.6, time - 1.5), PERSON_HEIGHT), board=False, people=[other])
    tracker = PeopleTracker(networks)
    lists = [tracker.update(Frame(world.image(time)), time) for time in np.arange(0, 3.1, 0.2)]
    first, last = (
        [one.number for one in sorted(people, key=lambda one: one.box.x)] for people in lists[:: len(lists) - 1]
    )
    assert (len(first), first) == (2, last[::-1])


@pytest.mark.parametrize(
    ("heights", "ranges", "order"),
    [
        ((100, 300), (0, 0), [1, 0]),
        ((260, 240), (3.0, 2.0), [1, 0]),  # A child stands before an adult.
        ((60, 300), (2.4, 2.5), [1, 0]),  # Someone far away has the depth of what half hides them.
        ((200, 470), (3.9, 0), [1, 0]),  # Someone is too near for the depth camera.
    ],
)
def test_the_nearest_comes_first(heights, ranges, order):
    assert nearest_first([Box(0, 0, 40, height) for height in heights], ranges) == order
