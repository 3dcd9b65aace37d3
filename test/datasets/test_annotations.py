import random

import pytest

from drlis_tracker_ros import Box, InputError
from drlis_tracker_ros.datasets.annotations import read_labels

EXPECTED = {0: Box(1.5, 2, 30, 40), 1: None, 2: Box(5, 6, 7, 8)}


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "truth.txt").write_bytes(text.encode())
        return read_labels(tmp_path / "truth.txt", **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "1.5,2,30,40\nnan,nan,nan,nan\n5,6,7,8\n",
        "\ufeff1.5\t2\t30\t40\r\nNaN\tNaN\tNaN\tNaN\r\n5\t6\t7\t8",
        "  1.5   2  30 40 \n\n0 0 0 0\n5 6 7 8\n\n",
        "Run 12, front camera\n\nX;Y;Width;Height\n1,5;2;30;40\n;;;\n0;0;0;0\n5;6;7;8\n",
        '"1,5","2","30","40",\n0,0,0,0,\n5, 6, 7, 8,\n',
        "# boxes\nh,w,Frame,x,y,note\n8,7,2,5,6,last\n40,30,0,1.5,2,\n,,1,,,gone\n",
        "frame,x1,y1,x2,y2,lost\n0,1.5,2,31.5,42,0\n1,9,9,19,19,TRUE\n2,5,6,12,14,0\n",
        "1.5,2,31.5,2,31.5,42,1.5,42\n0\n5,6,12,6,12,14,5,14\n",
    ],
)
def test_files_as_people_save_them(read, text):
    assert read(text).boxes == EXPECTED


def test_random_boxes_read_back(read):
    rng = random.Random(4)
    for _ in range(50):
        boxes = [Box(*(round(rng.uniform(low, 900), rng.randrange(3)) for low in (-50, -50, 1, 1))) for _ in range(9)]
        separator, ending = rng.choice([",", ", ", ";", "\t", " ", "|"]), rng.choice(["\n", "\r\n", "\n\n", "\r"])
        text = ending.join(separator.join(map(str, box)) for box in boxes)
        assert list(read(text).boxes.values()) == boxes


def test_stamps_are_exact(read):
    labels = read("stamp,x,y,width,height\n1700000000.123456789,1,2,3,4\n1700000001000000001,1,2,3,4\n")
    assert (labels.by_stamp, list(labels.boxes)) == (True, [1700000000123456789, 1700000001000000001])


def test_the_origin_is_taken_off(read):
    assert read("1,1,5,5", origin=1).boxes == {0: (0, 0, 5, 5)}


def test_a_turned_polygon_keeps_its_area(read):
    assert read("10,0,20,10,10,20,0,10").boxes[0].size ** 2 == pytest.approx(200)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no boxes"),
        ("1,2,3,4\n1,2,3\n", "line 2: it has 3 values"),
        ("1,2,3,4o\n1,2,3,4\n", "line 1: '4o' is not a number"),
        ("1,2,-3,4\n", "negative size"),
        ("0,1,2,3,4\n", "name them in a header"),
        ("frame,x,y,w,h\n0,1,2,3,4\n0,5,6,7,8\n", "line 3: frame 0 already"),
    ],
)
def test_a_bad_file_is_refused_with_the_line(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)
