import csv
from unittest.mock import Mock

import cv2
import pytest

from drlis_tracker_ros import Box, create_tracker
from drlis_tracker_ros.cli import main
from drlis_tracker_ros.datasets.footage import open_footage


@pytest.fixture
def track(tmp_path, scene):
    def track(source, *more, box=None):
        out = tmp_path / "boxes.csv"
        status = main(["track", str(source), "--box", box or str(scene.box(0)), "--out", str(out), *map(str, more)])
        return list(csv.DictReader(out.read_text().splitlines())) if status == 0 else status

    return track


def box_in(row):
    return Box(*(float(row[name]) for name in Box._fields))


def test_a_folder_gives_a_row_a_frame_and_a_video(track, write_clip, tmp_path, scene):
    folder = write_clip(tmp_path / "clip", range(0, 36, 3))
    (folder / "2.png").rename(folder / "2.PNG")
    rows = track(folder, "--video", tmp_path / "seen.mp4")
    assert ",".join(rows[0]) == "frame,stamp,x,y,width,height,lost,action,tracker,confidence"
    assert [row["frame"] for row in rows] == [str(number) for number in range(12)]
    assert all(box_in(row).iou(scene.box(3 * number)) > 0.7 for number, row in enumerate(rows))
    assert {(row["lost"], row["tracker"]) for row in rows} == {("0", "drlis")}
    assert {row["action"] for row in rows} <= {"update", "ignore"}
    assert len(list(open_footage(tmp_path / "seen.mp4"))) == 12


def test_a_video_gives_its_stamps(track, tmp_path, scene):
    writer = cv2.VideoWriter(str(tmp_path / "clip.avi"), cv2.VideoWriter_fourcc(*"MJPG"), 10, (640, 480))
    for index in range(5):
        writer.write(scene.image(index))
    writer.release()
    rows = track(tmp_path / "clip.avi")
    assert [float(row["stamp"]) for row in rows] == pytest.approx([0, 0.1, 0.2, 0.3, 0.4])
    assert box_in(rows[4]).iou(scene.box(4)) > 0.7


def test_a_damaged_image_is_skipped_and_named(track, write_clip, tmp_path, caplog):
    (write_clip(tmp_path / "clip", range(4)) / "3.png").write_text("not an image")
    assert [row["frame"] for row in track(tmp_path / "clip")] == ["0", "1", "3"]
    assert "3.png" in caplog.text


@pytest.mark.parametrize(
    ("source", "box", "cause"),
    [
        ("nowhere", None, "does not exist"),
        ("boxes.bin", None, "not a video"),
        ("empty", None, "neither images"),
        ("clip", "900,0,50,50", "outside the 640x480 image"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_old_results(track, write_clip, tmp_path, capsys, source, box, cause):
    write_clip(tmp_path / "clip", range(2))
    (tmp_path / "empty").mkdir()
    (tmp_path / "boxes.bin").write_text("no video")
    (tmp_path / "boxes.csv").write_text("yesterday's")
    assert track(tmp_path / source, box=box) == 1
    assert cause in capsys.readouterr().err
    assert (tmp_path / "boxes.csv").read_text() == "yesterday's"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["boxes.bin", "boxes.csv", "clip", "empty"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([], True),
        (["--no-identity"], False),
        (["--tracker", "shift"], False),
        (["--tracker=shift", "--identity"], True),
    ],
)
def test_the_tracker_gets_its_identity_setting_and_the_stamps(
    track, write_clip, tmp_path, monkeypatch, arguments, expected
):
    tracker = Mock(wraps=create_tracker("lk", identity=False))
    create = Mock(return_value=tracker)
    monkeypatch.setattr("drlis_tracker_ros.cli.track.create_tracker", create)
    (write_clip(tmp_path / "clip", range(3)) / "seqinfo.ini").write_text("frameRate=4\n")
    track(tmp_path / "clip", *arguments)
    assert create.call_args.kwargs == {"identity": expected}
    assert [call.args[-1] for call in tracker.method_calls] == [0, 0.25, 0.5]
