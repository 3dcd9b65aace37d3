"""What `drlis evaluate` costs on top of decoding and tracking: `python scripts/overhead.py VIDEO X,Y,W,H [FRAMES]`.

The video is played back and forth into bags with a label on every frame. Each is then tracked by a bare loop on
`rosbags` and evaluated in full. Both run as whole processes, and the best of three counts.
"""

import itertools
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "test"))

import recordings

from drlis_tracker_ros.sources.bags.messages import COMPRESSED_IMAGE
from drlis_tracker_ros.sources.footage import open_footage

BARE = """
import sys, cv2
from rosbags.rosbag2 import Reader
from drlis_tracker_ros import create_tracker
from drlis_tracker_ros.sources.bags.messages import typestore
from drlis_tracker_ros.sources.decoding import decode
cv2.setNumThreads(1)
tracker, store = create_tracker(device="cpu"), typestore()
with Reader(sys.argv[1]) as reader:
    frames = (decode(store.deserialize_cdr(data, topic.msgtype)) for topic, _, data in reader.messages())
    tracker.init(next(frames), sys.argv[2].split(","))
    for frame in frames:
        tracker.update(frame)
"""


def cost(*arguments: object) -> float:
    """CPU seconds."""
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime


def write_bag(path: Path, video: Path, count: int, jpeg: bool) -> None:
    def messages() -> object:
        images = [shot.frame.bgr() for shot in itertools.islice(open_footage(video), 60)]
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
            runs = [(cost("-c", BARE, bag, box), cost(*evaluate)) for _ in range(3)]
            bare, full = map(min, zip(*runs, strict=True))
            print(f"{'JPEG' if jpeg else 'rgb8'}: {bare:.2f} s bare, {full:.2f} s in full, {full / bare:.2f}x")


if __name__ == "__main__":
    main(*sys.argv[1:])
