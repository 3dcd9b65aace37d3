import csv
import json
import os
import re
import shutil

import cv2
import numpy as np
import pytest
import recordings

from drlis_tracker_ros import create_tracker
from drlis_tracker_ros.cli import main
from drlis_tracker_ros.datasets.bags.bag import Bag
from drlis_tracker_ros.datasets.bags.messages import STATUS
from drlis_tracker_ros.datasets.footage import open_footage

THROUGH_THE_PILLAR = range(100, 300, 3)


def drlis(*arguments):
    return main(list(map(str, arguments)))


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.fixture
def evaluate(tmp_path):
    def evaluate(*arguments, jobs=1):
        assert drlis("evaluate", *arguments, "--out", tmp_path / "out", "--jobs", jobs) == 0
        return json.loads((tmp_path / "out/summary.json").read_text())

    return evaluate


@pytest.fixture(scope="module")
def benchmark(tmp_path_factory, write_clip):
    root = tmp_path_factory.mktemp("benchmark")
    write_clip(root / "pillar", THROUGH_THE_PILLAR)
    other = write_clip(root / "<b>hall", range(56))
    for image in other.glob("*.png"):  # another scene, as far as a tracker can tell
        cv2.imwrite(str(image), 255 - cv2.imread(str(image)))
    (root / "attributes.csv").write_text("name,attributes\npillar,OCC <i>\n")
    return root


@pytest.fixture(scope="module")
def bag(tmp_path_factory, scene):
    frames = [recordings.image(number, scene.image(index)) for number, index in enumerate(THROUGH_THE_PILLAR)]
    first = recordings.box("/drlis/init_box", scene.box(100), recordings.stamp(1))
    return recordings.mcap(tmp_path_factory.mktemp("bag") / "run", [frames[0], first, *frames[1:]])


def test_every_protocol_and_output(evaluate, benchmark, tmp_path, capsys):
    summary = evaluate(benchmark, "--tracker", "drlis", "@plain=shift", "--backward", "--reset", "--cutaway", jobs=2)
    ours, plain = summary["drlis"], summary["@plain"]
    assert min(ours[name] for name in ("auc", "precision", "backward_auc", "reset_accuracy", "longterm_f")) > 0.55
    assert ours["claimed"] < plain["claimed"] == 1
    assert ours["reacquisitions"] >= 1
    assert ours["longterm_precision"] > plain["longterm_precision"]
    assert ours["attributes"]["OCC"]["auc"] == ours["sequences"]["pillar"]["auc"]
    assert sum(ours["actions"].values()) == pytest.approx(1)
    low, high = ours["versus"]["@plain"]["interval"]
    assert low <= ours["both_ways_auc"] - plain["both_ways_auc"] <= high
    assert re.search(rf"Success AUC +{ours['auc']:.3f} +{plain['auc']:.3f}", capsys.readouterr().out)

    table = rows(tmp_path / "out/sequences/pillar.csv")
    assert {row["variant"] for row in table} == {"drlis", "'@plain"}
    overlaps = np.array([float(row["iou"]) for row in table if row["variant"] == "drlis" and row["iou"]])
    expected = ours["sequences"]["pillar"]["auc"]
    assert (overlaps[:, None] > np.linspace(0, 1, 21)).mean() == pytest.approx(expected, abs=0.003)

    report = (tmp_path / "out/report.html").read_text()
    assert "&lt;b&gt;hall" in report
    assert "<b>" not in report
    assert "data:image/jpeg" in report
    assert not re.search(r"https?:|<script", report)


def test_a_third_of_the_frames_and_a_longer_absence(evaluate, benchmark, tmp_path):
    evaluate(benchmark, "--every", 3)
    assert [int(row["frame"]) for row in rows(tmp_path / "out/sequences/pillar.csv")] == list(range(0, 67, 3))
    short, long = (evaluate(benchmark, "--absence", frames)["drlis"] for frames in (10, 50))
    assert long["cutaway_seconds_absent"] == pytest.approx(5 * short["cutaway_seconds_absent"])


def test_a_scene_with_several_targets_gives_identity_figures(evaluate, write_clip, tmp_path):
    clip = write_clip(tmp_path / "crowd", range(12), truth="groundtruth.1.txt")
    (clip / "groundtruth.2.txt").write_text("500,30,60,60\n" * 12)
    ours = evaluate(clip)["drlis"]
    assert [one["identity_switches"] for one in ours["sequences"].values()] == [0, 0]
    assert ours["calibration_error"] < 0.3


def test_measured_costs_are_replayed_by_both_commands(evaluate, benchmark, tmp_path):
    costs, clip = tmp_path / "costs.json", benchmark / "pillar"
    assert drlis("costs", "--out", costs, "--device", "cpu") == 0
    budget = json.loads(costs.read_text())["drlis"] / 2
    selector = ["--tracker", "selector", "--budget-ms", budget, "--costs", costs]
    assert drlis("track", clip, *selector, "--out", tmp_path / "boxes.csv") == 0
    assert evaluate(clip, "--tracker", f"robot=selector,budget_ms={budget},costs={costs}")["robot"]["auc"] > 0.5
    tracked, evaluated = rows(tmp_path / "boxes.csv"), rows(tmp_path / "out/sequences/pillar.csv")
    assert [(row["x"], row["tracker"]) for row in tracked] == [(row["x"], row["tracker"]) for row in evaluated]
    assert len({row["tracker"] for row in tracked}) > 1


def test_parallel_and_serial_runs_agree(evaluate, benchmark):
    assert evaluate(benchmark, jobs=2)["drlis"]["sequences"] == evaluate(benchmark)["drlis"]["sequences"]


def test_a_folder_a_lossless_video_and_a_bag_give_the_same_boxes(benchmark, bag, tmp_path, scene):
    writer = cv2.VideoWriter(str(tmp_path / "clip.avi"), cv2.VideoWriter_fourcc(*"FFV1"), 30, (640, 480))
    for index in THROUGH_THE_PILLAR:
        writer.write(scene.image(index))
    writer.release()
    results = []
    for source in (benchmark / "pillar", tmp_path / "clip.avi", bag):
        # The sources round their stamps differently, which can move an identity check by a frame.
        assert drlis("track", source, "--no-identity", "--box", scene.box(100), "--out", tmp_path / "boxes.csv") == 0
        results.append([row | {"stamp": ""} for row in rows(tmp_path / "boxes.csv")])
    assert len(results[0]) == len(THROUGH_THE_PILLAR)
    assert results[0] == results[1] == results[2]


def test_a_bag_without_labels_reports_losses_and_disputes(evaluate, bag):
    ours = evaluate(bag, "--tracker", "drlis", "shift")["drlis"]
    assert ours["auc"] is None
    assert 0.1 < ours["lost_share"] < 0.4
    assert any(
        dispute["first_frame"] <= 36 <= dispute["last_frame"] for dispute in ours["sequences"]["run"]["disputes"]
    )


@pytest.mark.parametrize("jpeg", [[], ["--jpeg"]])
def test_a_written_bag_replays_and_scores_as_recorded(evaluate, bag, benchmark, tmp_path, jpeg):
    assert drlis("track", bag, "--out", tmp_path / "boxes.csv", "--bag", tmp_path / "replay", *jpeg) == 0
    assert len(list(open_footage(tmp_path / "replay"))) == len(THROUGH_THE_PILLAR)
    assert Bag(tmp_path / "replay").topics(STATUS) == ["/drlis/status"]
    truth = ["--truth", benchmark / "pillar/groundtruth.txt"]
    recorded = evaluate(tmp_path / "replay", "--tracker", "recorded", *truth)["recorded"]
    live = evaluate(bag, *truth)["drlis"]
    assert recorded["cpu_ms"] is None
    for name in ("auc", "lost_share", "longterm_f", "actions"):
        assert recorded[name] == pytest.approx(live[name], abs=0.002)
    assert drlis("track", bag, "--out", tmp_path / "boxes.csv", "--bag", tmp_path / "replay") == 1


def test_recorded_boxes_are_scored_without_images(evaluate, tmp_path):
    topics = {"/drlis/box": (10, 0, 30, 20), "/truth": (0, 0, 40, 20)}
    messages = [recordings.box(t, box, at, at) for at in map(recordings.stamp, range(5)) for t, box in topics.items()]
    bag = recordings.rosbag2(tmp_path / "run", messages)
    scored = evaluate(bag, "--tracker", "recorded", "--truth-topic", "/truth")["recorded"]
    assert (scored["frames"], scored["auc"], scored["centre_error_mean"]) == (5, pytest.approx(15 / 21), 5)


def test_variants_come_from_the_nodes_parameter_file(evaluate, bag, root, tmp_path, capsys):
    file = shutil.copy(root / "config/tracker.yaml", tmp_path / "robot.yaml")
    summary = evaluate(bag, "--end", 0.5, "--tracker", file, "--tracker", "thrifty=drlis,budget_ms=0.1")
    assert summary["robot"]["dropped_share"] == 0 < summary["thrifty"]["dropped_share"]
    file.write_text(file.read_text().replace('weights: ""', "weights: /nowhere"))
    assert drlis("evaluate", bag, "--tracker", file, "--out", tmp_path / "out") == 1
    assert "/nowhere" in capsys.readouterr().err


def test_a_slow_machine_drops_frames_in_real_time(evaluate, bag):
    assert evaluate(bag, "--realtime", 1000)["drlis"]["dropped_share"] > 0.5


def test_a_broken_clip_is_named_and_spares_earlier_results(evaluate, bag, tmp_path, capsys):
    before = evaluate(bag, "--end", 0.2)
    (tmp_path / "broken.mcap").write_text("not a bag at all")
    assert drlis("evaluate", bag, tmp_path / "broken.mcap", "--out", tmp_path / "out", "--jobs", 1) == 1
    assert "broken.mcap is not an MCAP file" in capsys.readouterr().err
    assert json.loads((tmp_path / "out/summary.json").read_text()) == before
    assert "Left out" in (tmp_path / "out/incomplete/report.html").read_text()


@pytest.mark.parametrize("name", ["nano", "vit"])
def test_a_peer_tracks_where_its_weights_are(name, scene):
    if "DRLIS_PEERS" not in os.environ:
        pytest.skip("needs the peers' weights in DRLIS_PEERS")
    peer = create_tracker(name)
    peer.init(scene.image(0), scene.box(0))
    assert [peer.update(scene.image(index)) for index in range(1, 20)][-1].box.iou(scene.box(19)) > 0.5


def test_a_peer_without_its_weights_says_what_is_missing(bag, tmp_path, capsys):
    assert drlis("evaluate", bag, "--tracker", f"nano,weights={tmp_path}", "--out", tmp_path / "out") == 1
    assert re.search("nanotrack_backbone_sim.onnx|OpenCV 4.9", capsys.readouterr().err)
