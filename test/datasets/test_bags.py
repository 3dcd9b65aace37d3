import random
import re

import numpy as np
import pytest
import recordings

from drlis_tracker_ros import InputError
from drlis_tracker_ros.datasets.bags import messages
from drlis_tracker_ros.datasets.footage import open_footage

IMAGES = np.random.default_rng(0).integers(0, 256, (40, 120, 160, 3), np.uint8)


def images(count=40, **options):
    return [recordings.image(number, IMAGES[number], **options) for number in range(count)]


def storage_file(bag):
    return bag if bag.is_file() else sorted(path for path in bag.iterdir() if path.suffix != ".yaml")[-1]


def assert_first_frames(frames):
    assert [decoded.stamp for decoded in frames] == [recordings.stamp(number) for number in range(len(frames))]
    assert np.array_equal([decoded.frame.bgr() for decoded in frames], IMAGES[: len(frames)])


@pytest.mark.parametrize("png", [False, True])
@pytest.mark.parametrize("form", recordings.FORMS)
def test_every_form_gives_the_frames(tmp_path, form, png):
    footage = open_footage(recordings.FORMS[form](tmp_path / "run", images(22, png=png)))
    frames = list(footage)
    assert len(frames) == footage.count == 22
    assert_first_frames(frames)
    assert footage.measure_rate() == pytest.approx(30)


@pytest.mark.parametrize("form", [form for form in recordings.FORMS if form != "split"])
def test_a_bag_cut_short_gives_what_it_has_and_says_so(tmp_path, form, caplog):
    bag = recordings.FORMS[form](tmp_path / "run", images())
    recordings.cut(storage_file(bag), 0.7)
    frames = list(open_footage(bag))
    assert (18 if "bz2" in form else 24) <= len(frames) <= 28
    assert_first_frames(frames)
    assert caplog.text.count("cut short") == 1


@pytest.mark.parametrize("form", recordings.FORMS)
def test_any_damage_gives_frames_or_an_input_error(tmp_path, form):
    small = [recordings.image(number, IMAGES[number, :6, :8]) for number in range(12)]
    bag, rng = recordings.FORMS[form](tmp_path / "run", small), random.Random(1)
    file = storage_file(bag)
    whole, results = file.read_bytes(), set()
    for attempt in range(60):
        place = rng.randrange(len(whole))
        file.write_bytes(whole[:place] + (rng.randbytes(4) + whole[place + 4 :] if attempt % 2 else b""))
        try:
            results.add(len(list(open_footage(bag))))
        except InputError:
            results.add(0)
    assert len(results) > 1
    assert max(results) <= 12


def test_a_missing_part_is_named(tmp_path, caplog):
    bag = recordings.split(tmp_path / "run", images(22))
    (bag / "metadata.yaml").write_text("relative_file_paths:\n- run/run_0.mcap\n- run/run_11.mcap\n")
    assert len(list(open_footage(bag))) == 22
    assert "lacks run_11.mcap" in caplog.text


def test_several_image_topics_are_listed_and_one_can_be_chosen(tmp_path):
    bag = recordings.rosbag2(tmp_path / "run", images(2, topic="/left") + images(3, topic="/right"))
    with pytest.raises(InputError, match="--topic: /left, /right"):
        open_footage(bag)
    with pytest.raises(InputError, match="on /rear; it has them on: /left, /right"):
        open_footage(bag, "/rear")
    assert len(list(open_footage(bag, "right"))) == 3


@pytest.mark.parametrize("name", ["Box", "TrackingStatus"])
def test_the_definitions_match_the_message_files(root, name):
    lines = (root / "msg" / f"{name}.msg").read_text().replace("std_msgs/", "").splitlines()
    fields = [line for line in lines if re.fullmatch(r"[\w\[\]]+ \w+", line)]
    assert messages.DEFINITIONS[f"drlis_tracker_ros/msg/{name}"].split(", ") == fields


@pytest.mark.parametrize(
    ("bag", "topic", "expected"),
    [
        ("mcap_ros1_profile_zstd", "/dvs/image_raw", (4, 346, 260)),
        ("ros1_raspicam_jpg", None, (1, 1280, 960)),
        ("ros1_spot_compressed", "/spot/camera/hand_color/image/compressed", (1, 640, 480)),
        ("ros1_spot_raw", "/spot/camera/hand_mono/image", (1, 224, 171)),
        ("ros2_sqlite_mono8_2x2", None, (3, 2, 2)),
        ("ros1_spot_raw", None, "several image topics"),
        ("ros1_spot_compressed_depth", None, "depth image"),
        ("noimage_ros2_mcap_zstd", None, "no image topic"),
        ("noimage_ros2_sqlite_zstd", None, "no image topic"),
        ("ros2_mcap_alltypes", "/test/sensor_msgs/image", "takes 921600 bytes, but it has 30"),
        ("ros2_sqlite_alltypes", "/test/sensor_msgs/compressed_image", "10 bytes are not a whole JPEG"),
    ],
)
def test_bags_from_other_recorders(shared_data, bag, topic, expected):
    if isinstance(expected, str):
        with pytest.raises(InputError, match=expected):
            list(open_footage(shared_data / "bags" / bag, topic))
    else:
        frames = list(open_footage(shared_data / "bags" / bag, topic))
        assert (len(frames), frames[0].frame.width, frames[0].frame.height) == expected
