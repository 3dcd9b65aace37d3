"""Tests of the commands that open a window, on a virtual screen with real pointer and keyboard events."""

import csv
import os
import shutil
import subprocess
import sys
import time

import pytest

from drlis_tracker_ros import Box
from drlis_tracker_ros.datasets.annotations import read_labels

pytest.importorskip("tkinter")
pytestmark = pytest.mark.skipif(not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool")


@pytest.fixture
def screen(monkeypatch):
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1280x900x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        monkeypatch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
        yield
        server.terminate()


@pytest.fixture
def start(screen):
    processes = []

    def start(*arguments):
        processes.append(subprocess.Popen([sys.executable, "-m", "drlis_tracker_ros", *map(str, arguments)]))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()


def answer(title, key, box=None):
    """Waits for the window with this title, drags `box` in it if one is given, and presses `key`."""
    command = ["xdotool", "search", "--sync", "--onlyvisible", "--name", title]
    window = subprocess.check_output(command, text=True, timeout=60).split()[0]
    time.sleep(0.3)  # a window has its title a moment before it takes input
    move = f"mousemove --window {window}"
    steps = f"{move} 5 5"
    if box:
        x, y, width, height = map(round, box)
        steps = f"{move} {x + width} {y + height} mousedown 1 {move} {x} {y} mouseup 1"
    subprocess.check_call(["xdotool", *steps.split(), "key", key])


def test_track_asks_for_the_first_box(start, write_clip, tmp_path, scene):
    (write_clip(tmp_path / "clip", range(5)) / "groundtruth.txt").unlink()
    process = start("track", tmp_path / "clip", "--out", tmp_path / "boxes.csv")
    answer("around the target", "Return", scene.box(0))
    assert process.wait(60) == 0
    last = list(csv.DictReader((tmp_path / "boxes.csv").read_text().splitlines()))[-1]
    assert Box(*(float(last[name]) for name in Box._fields)).iou(scene.box(4)) > 0.8


def test_annotate_offers_the_disputed_frames_first_and_adds_to_its_file(start, write_clip, tmp_path, scene):
    indices = range(100, 260, 4)
    (write_clip(tmp_path / "clip", indices) / "groundtruth.txt").unlink()
    process = start("annotate", tmp_path / "clip", "--box", scene.box(100), "--frames", 3)
    answer("1/3", "h")
    answer("2/3", "s")
    answer("3/3", "q")
    assert process.wait(60) == 0
    process = start("annotate", tmp_path / "clip", "--frames", 1)
    answer("1/1", "Return", Box(10, 20, 30, 40))
    assert process.wait(60) == 0

    first, hidden, drawn = read_labels(tmp_path / "clip/groundtruth.csv").boxes.items()
    assert (first[0], hidden[1], drawn[1]) == (0, None, (10, 20, 30, 40))
    assert scene.visible_share(indices[round(hidden[0] * 30 / 1e9)]) < 0.6


def test_without_a_screen_the_box_is_asked_for(write_clip, tmp_path):
    (write_clip(tmp_path / "clip", range(2)) / "groundtruth.txt").unlink()
    command = [sys.executable, "-m", "drlis_tracker_ros", "track", tmp_path / "clip", "--out", tmp_path / "boxes.csv"]
    assert (
        "--box X,Y,W,H"
        in subprocess.run(command, env=os.environ | {"DISPLAY": ""}, capture_output=True, text=True).stderr
    )


def test_pick_sends_a_click_and_a_dragged_box_to_a_running_node(start, scene):
    rclpy = pytest.importorskip("rclpy")
    from graph import Probe, sender

    from drlis_tracker_ros.core.decoding import box_of

    rclpy.init(args=[])
    try:
        probe = Probe("/picked")
        send, (_, window) = (
            sender(probe.camera(), scene),
            [start(command, "--ros-args", "-r", "__ns:=/picked") for command in ("node", "pick")],
        )
        search = ["xdotool", "search", "--name", "around the target"]
        probe.wait_for(lambda: subprocess.run(search, capture_output=True).stdout, lambda: send(0))
        answer("around the target", "x", Box(*scene.box(0).centre, 0, 0))
        probe.wait_for(lambda: probe.boxes)
        answer("around the target", "q", Box(300, 50, 80, 60))
        probe.wait_for(lambda: len(probe.boxes) > 1)
        assert box_of(probe.boxes[0]).iou(scene.box(0)) > 0.5
        assert box_of(probe.boxes[1]) == (300, 50, 80, 60)
        assert window.wait(30) == 0
    finally:
        rclpy.shutdown()
