import math
import random

import cv2
import numpy as np
import pytest

from drlis_tracker_ros.core.errors import InputError
from drlis_tracker_ros.datasets.clips import find_clips
from drlis_tracker_ros.datasets.footage import open_footage
from drlis_tracker_ros.datasets.motchallenge import read_frame_rate, read_people


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "gt.txt").write_bytes(text.encode())
        return np.column_stack(read_people(tmp_path / "gt.txt"))

    return read


@pytest.mark.parametrize(
    ("ending", "share"),
    [("", math.nan), (",1", math.nan), (",1,1,0.25", 0.25), (",1,-1,-1", math.nan), (",1,4.5,0.7,0", math.nan)],
)
def test_frames_and_pixels_count_from_one(read, ending, share):
    np.testing.assert_equal(read(f"1,7,11,-20,30,40{ending}\n"), [[0, 7, 10, -21, 30, 40, share]])


def test_only_considered_pedestrians_are_people(read):
    assert read("1,1,5,5,9,9,0,1,1\n1,2,5,5,9,9,1,7,1\n1,3,5,5,9,9,1,1,0\n1,4,5,5,0,0,1,1,1")[:, 1].tolist() == [3]
    assert read("1,1,5,5,9,9,0,-1,-1,-1\n1,2,5,5,9,9,1,-1,-1,-1")[:, 1].tolist() == [2]


@pytest.mark.parametrize("seed", range(30))
def test_a_file_reads_the_same_however_it_was_saved(read, seed):
    pick = random.Random(seed)
    rows = [
        [frame, person, *(pick.randint(1, 4000) / 4 for _ in range(4)), 1, 1, pick.randint(0, 8) / 8]
        for frame in range(1, 6)
        for person in range(1, 4)
    ]
    expected = np.array(rows)[:, [0, 1, 2, 3, 4, 5, 8]] - [1, 0, 1, 1, 0, 0, 0]
    separator = pick.choice([",", ", ", ";", "\t", " "])
    cell = pick.choice(["{}", "{:.3f}", "{:e}", *['"{}"'] * ("," in separator)])
    mark = pick.choice(".,") if separator in (";", "\t") else "."
    ending = pick.choice(["", separator])
    lines = [separator.join(cell.format(value).replace(".", mark) for value in row) + ending for row in rows]
    lines += [lines[0], "", "# checked"]
    pick.shuffle(lines)
    header = separator.join(["frame", "id", "x", "y", "w", "h", "flag", "class", "visibility"])
    lines = pick.choice([[], [header], ["Scene 4", "", header]]) + lines
    np.testing.assert_allclose(read(pick.choice(["", "\ufeff"]) + pick.choice(["\n", "\r\n"]).join(lines)), expected)


@pytest.mark.parametrize("seed", range(30))
def test_a_damaged_file_is_read_or_refused_with_its_name(read, seed):
    pick, text = random.Random(seed), list("1,1,10,20,30,40,1,1,0.5\n2,1,11,21,31,41,1,1,0.75\n")
    for _ in range(3):
        text[pick.randrange(len(text))] = pick.choice([*',;\n"-e.x\0', "", "nan", "1e999", "9" * 30])
    try:
        assert np.isfinite(read("".join(text))[:, :6]).all()
    except InputError as error:
        assert "gt.txt" in str(error)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "labels no person"),
        ("1,1,5,5,9,9,1,3,1", "labels no person"),
        ("5,5,9,9", "line 1: it has 4 values"),
        ("1,1,5,5,9,9,1,1,1\n2,1,5,5,9,9", "line 2: it has 6 values, and the first row has 9"),
        ("0,1,5,5,9,9", "counts frames from 1"),
        ("1,-1,5,5,9,9", "'-1' is not a person's id"),
        ("1,1,5,five,9,9", "'five' is not a number"),
        ("1,1,5,,9,9", "column 4 is missing"),
        ("1,1,5,5,9,9,1,,1", "column 8 is missing"),
        ("1,1,5,5,-9,9", "negative size"),
        ("1,1,5,5,9,9,1,1,80", "the visible share is '80'"),
        ("3,1,5,5,9,9\n3,1,6,5,9,9", "person 1 two boxes in frame 3"),
    ],
)
def test_a_bad_file_gets_its_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("text", "rate"),
    [
        ("[Sequence]\nname=a\nframeRate=14\n", 14),
        ("\ufeff[sequence]\r\n  FrameRate = 29,97 ; NTSC\r\n", 29.97),
        ('# frameRate=5\nframerate: "7"', 7),
        ("[Sequence]\nname=a\n", None),
    ],
)
def test_the_frame_rate_comes_from_seqinfo(tmp_path, text, rate):
    (tmp_path / "seqinfo.ini").write_bytes(text.encode())
    assert read_frame_rate(tmp_path) == rate


@pytest.mark.parametrize("value", ["", "0", "-5", "fast", "nan"])
def test_a_bad_frame_rate_is_refused(tmp_path, value):
    (tmp_path / "seqinfo.ini").write_text(f"[Sequence]\nframeRate={value}\nseqLength=9\n")
    with pytest.raises(InputError, match=f"seqinfo.ini: frameRate is '{value}'"):
        read_frame_rate(tmp_path)


def test_a_scene_is_one_clip_without_targets_and_has_its_own_stamps(tmp_path):
    scene = tmp_path / "train" / "MOT17-02"
    for folder in ("img1", "gt", "det"):
        (scene / folder).mkdir(parents=True)
    for number in (1, 2):
        cv2.imwrite(str(scene / "img1" / f"{number:06d}.jpg"), np.zeros((8, 8, 3), np.uint8))
    (scene / "gt/gt.txt").write_text("1,1,1,1,4,4\n")
    (scene / "seqinfo.ini").write_text("[Sequence]\nframeRate=10\n")
    (clip,) = find_clips(tmp_path)
    assert (clip.name, clip.tracks, clip.is_crowd) == ("MOT17-02", (), True)
    assert [decoded.seconds for decoded in open_footage(scene)] == [0, 0.1]
