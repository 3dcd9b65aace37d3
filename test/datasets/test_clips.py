import pytest
import recordings

from drlis_tracker_ros import Box, InputError
from drlis_tracker_ros.datasets.annotations import Labels
from drlis_tracker_ros.datasets.clips import Clip, find_clips
from drlis_tracker_ros.datasets.manifest import read_manifest
from drlis_tracker_ros.datasets.playback import Playback


def played(clip):
    return [(sample.decoded.number, sample.init_box, sample.truth) for sample in Playback(clip)]


@pytest.mark.parametrize(
    ("images", "truth", "origin", "extra"),
    [
        ("img", "groundtruth_rect.txt", 1, {}),  # OTB
        ("color", "groundtruth.txt", 0, {"occlusion.tag": "0\n1\n0\n", "size_change.tag": "0\n0\n0\n"}),  # VOT
        ("img", "Walk_gt.txt", 1, {"Walk_frames.txt": "1,3", "Walk_att.txt": "occlusion\n"}),  # Temple-Color
        ("", "groundtruth.txt", 0, {"absence.label": "0\n0\n1\n"}),  # GOT-10k
        ("img", "groundtruth.txt", 1, {"full_occlusion.txt": "0,0,0", "out_of_view.txt": "0,0,1"}),  # LaSOT
    ],
)
def test_each_layout_has_its_own_origin(tmp_path, write_clip, scene, images, truth, origin, extra):
    folder = write_clip(tmp_path / "person" / "Walk", range(3), images, truth, origin)
    for name, text in extra.items():
        (folder / name).write_text(text)
    (clip,) = find_clips(tmp_path)
    (_, init_box, _), (_, _, second), (_, _, third) = played(clip)
    assert (clip.name, init_box, second) == ("Walk", pytest.approx(scene.box(0)), pytest.approx(scene.box(1)))
    assert (third is None) == bool({"absence.label", "out_of_view.txt"} & extra.keys())
    assert clip.attributes == (("occlusion",) if {"occlusion.tag", "Walk_att.txt"} & extra.keys() else ())


def test_a_benchmark_may_label_a_part_of_its_images_and_several_targets(tmp_path, write_clip):
    folder = write_clip(tmp_path / "Walk", range(6), "img", "Walk_gt.txt")
    (folder / "Walk_gt.txt").write_text("11,11,9,9\n21,21,9,9\n")
    (folder / "Walk_frames.txt").write_text("3,4")
    assert [(number, truth.x) for number, _, truth in played(find_clips(folder)[0])] == [(2, 10), (3, 20)]
    for name in ("groundtruth_rect.1.txt", "groundtruth_rect.2.txt"):
        write_clip(tmp_path / "Pair", range(2), "img", name)
    assert [clip.name for clip in find_clips(tmp_path / "Pair")[0].per_target()] == ["Pair.1", "Pair.2"]


def test_rows_that_do_not_match_the_frames_are_refused(tmp_path, write_clip):
    (write_clip(tmp_path, range(4)) / "4.png").unlink()
    with pytest.raises(InputError, match="3 frames, but its ground truth has 4 rows"):
        played(find_clips(tmp_path)[0])


@pytest.fixture
def bag(tmp_path, scene):
    def write(*boxes):
        frames = [recordings.image(number, scene.image(number)[:100, :100]) for number in range(12)]
        return recordings.rosbag2(tmp_path / "run", sorted([*frames, *boxes], key=lambda message: message[2]))

    return write


A, B = Box(1, 2, 30, 40), Box(5, 6, 20, 20)


def test_init_boxes_apply_as_in_the_node(bag):
    late = recordings.box("/drlis/init_box", A, recordings.stamp(6), at=recordings.stamp(2))
    newest = recordings.box("/drlis/init_box", B, recordings.stamp(9) - 10**6)
    path = bag(late, newest)
    assert [(number, init_box) for number, init_box, _ in played(Clip("run", path)) if init_box] == [(2, A), (8, B)]
    assert [(number, init_box) for number, init_box, _ in played(Clip("run", path, box=B)) if init_box] == [(0, B)]


@pytest.mark.parametrize("offset", [0, recordings.START / 1e9])
def test_start_and_end_count_from_the_first_frame_or_are_stamps(bag, offset):
    samples = played(Clip("run", bag(), start=offset + 0.1, end=offset + 0.2, box=A))
    assert [(number, init_box) for number, init_box, _ in samples] == [(3, A), (4, None), (5, None), (6, None)]


def test_sparse_labels_are_matched_by_stamp(bag):
    stamps = {recordings.stamp(3) + 400_000: A, recordings.stamp(5) + 16 * 10**6: B, recordings.stamp(7): None}
    samples = list(Playback(Clip("run", bag(), (Labels(stamps, by_stamp=True),))))
    assert [(m.decoded.number, m.truth) for m in samples if m.labelled] == [(3, A), (7, None)]
    assert samples[0].init_box == A


def test_ground_truth_comes_from_a_topic(bag):
    path = bag(*(recordings.box("/truth", B, recordings.stamp(11), at=recordings.stamp(n)) for n in (4, 6)))
    assert [number for number, _, truth in played(Clip("run", path, truth_topic="truth")) if truth] == [4, 6]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "give --box"),
        ({"box": A, "start": 9.0}, "no frame in the interval; its frames run for 0.367 s"),
        ({"tracks": (Labels({5: A}, by_stamp=True),)}, "no label's stamp"),
        ({"tracks": (Labels({5: A}, by_stamp=True),), "box": A}, "no label's stamp"),
    ],
)
def test_a_clip_that_cannot_start_says_why(bag, options, cause):
    with pytest.raises(InputError, match=cause):
        played(Clip("run", bag(), **options))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("clips.csv", 'bag,topic,start,end,box\nrun,/camera,0.1,0.2,"1,2,30,40"\n'),
        ("clips.CSV", "Monday\n\nSource;Topic;Start (s);End (s);X;Y;W;H\nrun;/camera;0,1;0,2;1;2;30;40\n;;;\n"),
        ("clips.csv", "bag,topic,start,end,box,remarks\nrun,/camera,0.1,0.2,1 2 30 40,dark; blurred\n"),
        ("clips.yaml", "clips:\n- {bag: run, topic: /camera, start: 0.1, end: 0.2, box: [1, 2, 30, 40]}\n"),
    ],
)
def test_a_manifest_lists_clips(bag, tmp_path, name, text):
    path = bag()
    (tmp_path / name).write_text(text)
    assert read_manifest(tmp_path / name) == [Clip("run", path, topic="/camera", start=0.1, end=0.2, box=A)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("bag,box\nrun,1,2,3,4\n", "in quotes"),
        ("bag,strat\nrun,1\n", "unknown column strat"),
        ("bag\ngone\n", "line 2"),
    ],
)
def test_a_wrong_manifest_says_where(bag, tmp_path, text, cause):
    bag()
    (tmp_path / "clips.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_manifest(tmp_path / "clips.csv")
