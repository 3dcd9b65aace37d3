"""Measures what `drlis evaluate` costs on top of decoding and tracking.

Usage: python scripts/overhead.py VIDEO X,Y,W,H [FRAMES]

The video is written to a raw bag and to a JPEG bag, with a label on every frame. Each bag is tracked by a minimal loop
on `rosbags`, and also evaluated in full. Both run as whole processes, and the fastest of three runs counts.
"""

import itertools
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test/support"))

import recordings

from drlis_tracker_ros.datasets.bags.messages import COMPRESSED_IMAGE
from drlis_tracker_ros.datasets.footage import open_footage

MINIMAL_LOOP = """
import sys, cv2
from rosbags.rosbag2 import Reader
from drlis_tracker_ros import create_tracker
from drlis_tracker_ros.datasets.bags.messages import typestore
from drlis_tracker_ros.core.decoding import decode
cv2.setNumThreads(1)
tracker, store = create_tracker(device="cpu"), typestore()
with Reader(sys.argv[1]) as reader:
    frames = (decode(store.deserialize_cdr(data, topic.msgtype)) for topic, _, data in reader.messages())
    tracker.init(next(frames), sys.argv[2].split(","))
    for frame in frames:
        tracker.update(frame)
"""


def cpu_seconds(*arguments: object) -> float:
    """Runs Python with these arguments, and returns the CPU seconds that the process used."""
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime


def write_bag(path: Path, video: Path, count: int, jpeg: bool) -> None:
    """Writes a bag of `count` frames that plays the start of the video forwards and backwards."""

    def messages() -> object:
        images = [decoded.frame.bgr() for decoded in itertools.islice(open_footage(video), 60)]
        for number, image in zip(range(count), itertools.cycle(images + images[::-1])):
            topic, kind, received, stamp, fields = recordings.image(number, image)
            if jpeg:
                kind, fields = COMPRESSED_IMAGE, ("jpeg", cv2.imencode(".jpg", image)[1].ravel())
            yield topic, kind, received, stamp, fields

    recordings.rosbag2(path, messages(), "MCAP")


def main(video: str, box: str, frames: str = "1000") -> None:
    for jpeg in (False, True):
        with TemporaryDirectory() as folder:
            bag, out = Path(folder, "bag"), Path(folder, "out")
            write_bag(bag, Path(video), int(frames), jpeg)
            (bag / "groundtruth.txt").write_text(f"{box}\n" * int(frames))
            evaluate = "-m", "drlis_tracker_ros", "evaluate", bag, "--device", "cpu", "--out", out
            runs = [(cpu_seconds("-c", MINIMAL_LOOP, bag, box), cpu_seconds(*evaluate)) for _ in range(3)]
            bare, full = map(min, zip(*runs, strict=True))
            print(f"{'JPEG' if jpeg else 'rgb8'}: {bare:.2f} s bare, {full:.2f} s in full, {full / bare:.2f}x")


if __name__ == "__main__":
    main(*sys.argv[1:])
