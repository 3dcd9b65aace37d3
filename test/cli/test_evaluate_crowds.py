"""`drlis evaluate` on MOTChallenge scenes, mostly with a scripted tracker whose scores can be worked out by hand."""

import json
import re
import shutil
import tracemalloc

import cv2
import numpy as np
import pytest

from drlis_tracker_ros import Box, Estimate
from drlis_tracker_ros.cli import main
from drlis_tracker_ros.evaluation import variants
from drlis_tracker_ros.evaluation.sequence import tracker_for

LEFT, RIGHT = Box(10, 10, 20, 40), Box(100, 10, 20, 40)


def write_scene(folder, video=False, zoom=1, frames=60):
    """Writes a scene at 10 Hz. Person 4 stands on the left all the time, and person 9 is on the right for 1 s."""
    (folder / "gt").mkdir(parents=True)
    image = np.full((90 * zoom, 160 * zoom, 3), 128, np.uint8)
    if video:
        writer = cv2.VideoWriter(str(folder / "video.mp4"), cv2.VideoWriter_fourcc(*"mp4v"), 20, image.shape[1::-1])
        for _ in range(frames):
            writer.write(image)
        writer.release()
    else:
        (folder / "img1").mkdir()
        jpeg = cv2.imencode(".jpg", image)[1].tobytes()
        for number in range(1, frames + 1):
            (folder / "img1" / f"{number:06d}.jpg").write_bytes(jpeg)
    people = [(4, LEFT, range(1, frames + 1)), (9, RIGHT, range(44, 54))]
    rows = [
        f"{number},{person},{zoom * x + 1},{zoom * y + 1},{zoom * width},{zoom * height},1,1,1\n"
        for person, (x, y, width, height), numbers in people
        for number in numbers
    ]
    (folder / "gt/gt.txt").write_text("".join(rows))
    (folder / "seqinfo.ini").write_text("[Sequence]\nframeRate=10\n")
    return folder


class ScriptedTracker:
    """Keeps its box, but is on the right from 4 s to 5 s. It is lost on black, and for 5 frames after loading."""

    def __init__(self):
        self.calls = []

    def init(self, image, box, stamp=None):
        self.calls.append(("init", stamp, image.size, box))
        self.box, self.waiting = box, 0
        return Estimate(box, False, 1.0, "scripted")

    def update(self, image, stamp=None):
        self.calls.append(("update", stamp))
        self.waiting -= 1
        lost = self.waiting >= 0 or not image.bgr().any()
        return Estimate(RIGHT if 4 <= stamp < 5 else self.box, lost, 1.0, "scripted")

    def save_target(self, path):
        self.calls.append(("save",))
        path.write_text(json.dumps(self.box))

    def load_target(self, path):
        self.calls.append(("load",))
        self.box, self.waiting = Box(*json.loads(path.read_text())), 5


@pytest.fixture
def scripted(monkeypatch):
    tracker = ScriptedTracker()
    monkeypatch.setattr(variants, "create_tracker", lambda *settings, identity: tracker)
    tracker_for.cache_clear()
    yield tracker
    tracker_for.cache_clear()


@pytest.fixture
def evaluate(tmp_path):
    def evaluate(*arguments, status=0, jobs=1):
        assert main(["evaluate", *map(str, arguments), "--out", str(tmp_path / "out"), "--jobs", str(jobs)]) == status
        file = tmp_path / "out/summary.json"
        return json.loads(file.read_text()) if file.exists() else None

    return evaluate


@pytest.mark.parametrize("video", [False, True])
def test_the_scores_reach_the_terminal_the_summary_and_the_report(scripted, evaluate, tmp_path, capsys, video):
    write_scene(tmp_path / "scenes" / "<b>street", video)
    summary = evaluate(tmp_path / "scenes")["drlis"]
    assert (summary["format"], summary["auc"], summary["sequences"]) == (1, None, {})
    expected = {
        **{"runs": 1, "held": 50 / 60, "wrong": 10 / 60, "clean": 0, "calibration_error": 10 / 59},
        **{"gaps_held": 30 / 40, "gaps_wrong": 10 / 40, "saved_held": 20 / 35, "saved_wrong": 10 / 30},
    }
    scene = summary["crowds"]["scenes"]["<b>street"]
    for figures in (summary["crowds"], scene):
        assert {key: figures[key] for key in expected} == pytest.approx(expected)
    (run,) = scene["people"]
    assert (run["person"], run["first_frame"], run["last_frame"]) == (4, 1, 60)
    assert run["mistakes"] == [{"first_frame": 41, "last_frame": 50, "taken": 9}]

    row = r" +1 +0.833 +0.167 +0.000 +0.750 +0.250 +0.000 +0.571 +0.333 +0.000 +0.169 .*\n"
    assert re.search(f"<b>street{row}All runs{row}", capsys.readouterr().out)
    report = (tmp_path / "out/report.html").read_text()
    assert "Frame 44: took person 9" in report
    assert report.count("data:image/jpeg") == 4
    assert "&lt;b&gt;street" in report
    assert "<b>" not in report


def test_a_saved_target_is_loaded_in_place_of_a_box_one_second_later(scripted, evaluate, tmp_path):
    evaluate(write_scene(tmp_path / "street"))
    first, second = ([("update", number / 10) for number in numbers] for numbers in (range(1, 15), range(25, 60)))
    assert scripted.calls[120:] == [("init", 0, (160, 90), LEFT), *first, ("save",), ("load",), *second]


@pytest.mark.parametrize(
    ("arguments", "with_identity"),
    [([], ["drlis", "on"]), (["--no-identity"], ["on"]), (["--identity"], ["drlis", "shift", "csrt", "on"])],
)
def test_only_trackers_with_identity_start_from_a_saved_target(scripted, evaluate, tmp_path, arguments, with_identity):
    trackers = "drlis", "shift", "csrt", "on=vit,identity=on", "off=lk,identity=off"
    summary = evaluate(write_scene(tmp_path / "street"), "--tracker", *trackers, *arguments)
    assert [label for label, figures in summary.items() if figures["crowds"]["saved_held"]] == with_identity


def test_a_long_1080p_scene_is_scaled_and_not_held_in_memory(scripted, evaluate, tmp_path):
    scene = write_scene(tmp_path / "street", zoom=12, frames=150)
    tracemalloc.start()
    evaluate(scene, "--no-identity")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert scripted.calls[0] == ("init", 0, (960, 540), Box(60, 60, 120, 240))
    assert peak < 50e6  # The scaled frames are 233 MB.


def test_a_slower_camera_keeps_the_real_stamps(scripted, evaluate, tmp_path):
    crowds = evaluate(write_scene(tmp_path / "street"), "--every", 5)["drlis"]["crowds"]
    assert [call[1] for call in scripted.calls[:12]] == [number / 2 for number in range(12)]
    assert (crowds["wrong"], crowds["clean"]) == (pytest.approx(2 / 12), 0)


@pytest.mark.parametrize(
    ("video", "arguments", "rate"), [(False, [], 30), (True, [], 20), (False, ["--frame-rate", 7], 7)]
)
def test_the_frame_rate_without_seqinfo(scripted, evaluate, tmp_path, caplog, video, arguments, rate):
    (write_scene(tmp_path / "street", video, frames=100) / "seqinfo.ini").unlink()
    assert evaluate(tmp_path / "street", *arguments)["drlis"]["crowds"]["scenes"]["street"]["frame_rate"] == rate
    assert ("30 frames a second are assumed" in caplog.text) == (rate == 30)


@pytest.mark.parametrize(
    ("damage", "arguments", "cause"),
    [
        (lambda scene: (scene / "img1/000007.jpg").unlink(), [], "has 000008.jpg where image 7 should be"),
        (lambda scene: (scene / "img1/000007.jpg").write_text("no image"), [], "000007.jpg"),
        (lambda scene: cv2.imwrite(str(scene / "img1/000007.jpg"), np.zeros((9, 9), np.uint8)), [], "frame 7 is 9x9"),
        (lambda scene: shutil.rmtree(scene / "img1"), [], "neither images"),
        (lambda scene: (scene / "gt/gt.txt").write_text("1,1,1,1,20,40"), [], "nobody is in clear view"),
        (lambda scene: (scene / "gt/gt.txt").write_text("1,1,1,1"), [], "gt.txt, line 1"),
        (lambda scene: None, ["--end", 2], "scored as a whole"),
        (lambda scene: None, ["--backward"], "do not apply to MOTChallenge scenes"),
        (lambda scene: None, ["--tracker", "recorded"], "no recorded boxes"),
    ],
)
def test_a_scene_that_cannot_be_scored_gets_its_cause(scripted, evaluate, tmp_path, capsys, damage, arguments, cause):
    damage(write_scene(tmp_path / "street"))
    assert evaluate(tmp_path / "street", *arguments, status=1) is None
    assert cause in capsys.readouterr().err


def test_labels_past_the_end_of_the_footage_are_dropped_with_a_warning(scripted, evaluate, tmp_path, caplog):
    (write_scene(tmp_path / "street") / "img1/000060.jpg").unlink()
    assert evaluate(tmp_path / "street")["drlis"]["crowds"]["held"] == pytest.approx(49 / 59)
    assert "labels 60 frames, but the footage has only 59" in caplog.text


def test_frames_of_another_size_than_seqinfo_says_get_a_warning(scripted, evaluate, tmp_path, caplog):
    (write_scene(tmp_path / "street") / "seqinfo.ini").write_text("frameRate=10\nimWidth=1920\n")
    evaluate(tmp_path / "street")
    assert "160 pixels wide, and not 1920" in caplog.text


def test_a_box_makes_a_scene_an_ordinary_clip(scripted, evaluate, tmp_path):
    summary = evaluate(write_scene(tmp_path / "street"), "--box", LEFT)["drlis"]
    assert (summary["frames"], summary["crowds"]) == (60, None)


def test_scenes_and_clips_are_scored_together_in_parallel(evaluate, write_clip, tmp_path):
    write_scene(tmp_path / "all" / "street")
    write_clip(tmp_path / "all" / "hall", range(5))
    summary = evaluate(tmp_path / "all", "--no-identity", "--device", "cpu", jobs=2)["drlis"]
    assert (list(summary["sequences"]), list(summary["crowds"]["scenes"])) == (["hall"], ["street"])
    assert summary["auc"] > 0.7


def test_the_tracker_without_identity_keeps_its_scores_on_a_real_scene(evaluate, shared_data):
    summary = evaluate(shared_data / "crowds", "--clip", "TUD-Stadtmitte", "--no-identity", "--device", "cpu")
    crowds = summary["drlis"]["crowds"]
    assert (crowds["runs"], crowds["held"], crowds["wrong"]) == pytest.approx((7, 0.596, 0.421), abs=0.1)
