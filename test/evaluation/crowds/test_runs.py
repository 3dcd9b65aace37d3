import numpy as np
import pytest

from drlis_tracker_ros.datasets.clips import find_clips
from drlis_tracker_ros.datasets.motchallenge import People
from drlis_tracker_ros.evaluation.crowds.runs import choose_runs, visible_shares
from drlis_tracker_ros.evaluation.crowds.scene import open_scene
from drlis_tracker_ros.evaluation.crowds.scores import score_run

SIZE, RATE = (200, 90), 10
BOX = (20, 20, 10, 40)


def people(rows):
    """Builds labels from rows of frame, id, x, y, width, height and visible share."""
    table = np.array(sorted(rows), float)
    return People(table[:, 0].astype(int), table[:, 1].astype(int), table[:, 2:6], table[:, 6])


def runs_of(shares, box=BOX, frame_count=200):
    return choose_runs(people((frame, 1, *box, share) for frame, share in enumerate(shares)), SIZE, RATE, frame_count)


def test_a_missing_share_is_the_part_inside_less_the_largest_cover_by_someone_nearer():
    boxes = [(-2, 0, 10, 40), (5, 0, 10, 50), (0, 0, 1, 60), (100, 0, 10, 40), (100, 0, 10, 40)]
    rows = [(0, person, *box, np.nan) for person, box in enumerate(boxes)]
    rows += [(1, 0, *boxes[1], np.nan), (1, 1, *boxes[3], 0.3)]
    assert visible_shares(people(rows), SIZE) == pytest.approx([0.8 - 0.3, 1, 1, 1, 1, 1, 0.3])


def test_a_run_starts_in_clear_view_and_ends_three_seconds_after_the_last_visible_frame():
    shares = [0.89] * 5 + [0.9] + [0.49] * 4 + [0.5] * 30 + [0.2] * 10
    (run,) = runs_of(shares)
    assert run.numbers.tolist() == list(range(5, 70))
    assert run.numbers[run.visible].tolist() == [5, *range(10, 40)]
    assert (run.true_box(44), run.true_box(45)) == (BOX, None)
    assert runs_of(shares, frame_count=55)[0].numbers[-1] == 54


@pytest.mark.parametrize(
    ("shares", "height", "count"),
    [([1] * 31, 10, 1), ([1] * 30, 10, 0), ([1] * 31, 9.9, 0), ([0.8] * 60, 10, 0), ([0.8] * 30 + [1] * 30, 10, 0)],
)
def test_a_run_needs_a_tall_person_for_more_than_three_seconds(shares, height, count):
    assert len(runs_of(shares, (20, 20, 10, height))) == count


def test_a_scene_gives_the_sixteen_runs_with_the_most_visible_frames():
    rows = [(frame, person, *BOX, 1) for person in range(20) for frame in range(40 + person)]
    assert [run.person for run in choose_runs(people(rows), SIZE, RATE, 100)] == list(range(4, 20))


def test_every_third_second_of_a_run_is_black():
    run = runs_of([0.6] * 4 + [1] * 70)[0].with_gaps()
    assert np.flatnonzero(run.black).tolist() == [*range(20, 30), *range(50, 60), *range(80, 90)]
    assert run.visible.sum() == 50
    assert np.isnan(run.truth[run.black]).all()


@pytest.mark.parametrize(
    ("letters", "score"),
    [
        ("t" * 40 + "-" * 30, (1, 0, True)),
        ("t" * 45 + "-" * 25, (1, 5 / 45, True)),
        ("t" * 46 + "-" * 24, (1, 6 / 46, False)),
        ("t" * 10 + "l" * 10 + "o" * 10 + "-" * 40, (0.25, 1 / 3, False)),
        ("-" * 70, (0, 0, True)),
    ],
)
def test_held_wrong_and_clean(letters, score):
    """The letters are a box on the target, a loose one, one on another person, and a loss."""
    boxes = np.array([(20 + {"l": 5, "o": 9}.get(letter, 0), *BOX[1:]) for letter in letters], float)
    assert score_run(runs_of([1] * 40)[0], boxes, np.array(list(letters)) == "-") == pytest.approx(score)


def test_the_validation_scenes_give_52_runs(shared_data):
    counts = {}
    for clip in find_clips(shared_data / "crowds"):
        with open_scene(clip) as scene:
            counts[clip.name] = len(choose_runs(scene.people, scene.frames.size, scene.rate, len(scene.frames)))
    assert counts == {"ETH-Sunnyday": 15, "KITTI-17": 8, "MOT16-09": 15, "MOT17-13": 7, "TUD-Stadtmitte": 7}
