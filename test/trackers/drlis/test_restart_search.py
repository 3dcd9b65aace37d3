"""Where a restart searches: the sweep over the frame, and template matching."""

import itertools
import math
import random

import cv2
import numpy as np

from drlis_tracker_ros import Box
from drlis_tracker_ros.core.frame import Frame
from drlis_tracker_ros.trackers.drlis.descriptors import describe_box, surroundings_of
from drlis_tracker_ros.trackers.drlis.restart_search import RestartSearch, Template, match_template, sweep
from drlis_tracker_ros.trackers.drlis.search_region import RegionBudget, search_region_around


def template_of(frame, box):
    return Template(describe_box(frame, box).target, box)


def test_a_sweep_starts_nearby_and_covers_the_frame():
    rng = random.Random(5)
    for _ in range(30):
        last = Box(rng.uniform(0, 600), rng.uniform(0, 440), rng.uniform(15, 150), rng.uniform(15, 150))
        places = sweep(last, 640, 480, rng)
        first = next(places)
        same_scale = itertools.takewhile(lambda place, width=first.width: place.width == width, places)
        regions = [search_region_around(place).region for place in (first, *same_scale)]
        assert regions[0].intersection(last).size > 0
        for _ in range(30):
            point = Box(rng.uniform(5, 634), rng.uniform(5, 474), 1, 1)
            assert any(region.intersection(point).size for region in regions)


def test_template_matching_finds_a_moved_pattern_of_any_shape():
    rng, found = np.random.default_rng(2), 0
    for _ in range(30):
        width, height = rng.integers(35, 150, 2).tolist()
        patch = cv2.resize(rng.integers(256, size=(4, 4, 3), dtype=np.uint8), (width, height))
        frames, boxes = [], []
        for _ in range(2):
            image = cv2.resize(rng.integers(90, 160, size=(6, 8, 3), dtype=np.uint8), (640, 480))
            x, y = rng.integers((640 - width, 480 - height)).tolist()
            image[y : y + height, x : x + width] = patch
            frames.append(Frame(image))
            boxes.append(Box(x, y, width, height))
        found += (
            Box.around(*match_template(frames[1], template_of(frames[0], boxes[0])).centre, width, height).iou(boxes[1])
            > 0.6
        )
    assert found >= 27


def test_the_surroundings_undo_a_turn_of_the_camera_though_the_target_has_changed():
    rng, found = np.random.default_rng(3), 0
    for _ in range(30):
        world = cv2.resize(rng.integers(256, size=(12, 30, 3), dtype=np.uint8), (1200, 480))
        turn, size = int(rng.integers(100, 300)), int(rng.integers(20, 120))
        box = Box(int(rng.integers(turn, 640 - size)), int(rng.integers(480 - size)), size, size)
        template = Template(describe_box(Frame(world[:, :640].copy()), box).surroundings, surroundings_of(box))
        world[box.y : box.y + size, box.x : box.x + size] = 128
        centre = match_template(Frame(world[:, turn : turn + 640].copy()), template).centre
        found += math.dist(centre, box._replace(x=box.x - turn).centre) < size / 2
    assert found >= 20


def test_neither_template_matches_nor_revisits_can_stall_the_sweep(scene):
    frame, last = Frame(scene.image(0)), Box(500, 380, 30, 30)
    descriptors = describe_box(frame, scene.box(0))
    search, places = RestartSearch(last, frame, descriptors.surroundings, [descriptors.target]), set()
    for _ in range(40):
        places.update(search.next_regions(frame, RegionBudget(full_regions=1.0)))
        search.revisit(Box(100, 100, 30, 30))
    assert len(places) >= 20
