import os
import subprocess
import sys

import pytest

from drlis_tracker_ros import InputError
from drlis_tracker_ros.cli import OPENCV_ENVIRONMENT, main
from drlis_tracker_ros.core.frame import check_size

PARSE_ONLY = """
import contextlib, sys
from drlis_tracker_ros.cli import main
with contextlib.suppress(SystemExit):
    main(["--help"])
print("loaded:", sorted({"cv2", "onnxruntime", "rclpy", "torch"} & sys.modules.keys()))
"""

OPEN_IMAGES = """
import pathlib, sys
from drlis_tracker_ros.datasets.playback import Playback
from drlis_tracker_ros.datasets.clips import find_clips
frames = list(Playback(find_clips(pathlib.Path(sys.argv[1]))[0]))
print(len(frames), sorted({"lz4", "mcap", "rosbags", "zstandard"} & sys.modules.keys()))
"""


def test_parsing_the_command_line_loads_no_heavy_library():
    """OpenCV in particular must load after `main` has set its environment variables."""
    assert subprocess.check_output([sys.executable, "-c", PARSE_ONLY], text=True).splitlines()[-1] == "loaded: []"


def test_playing_images_loads_no_bag_library(write_clip, tmp_path):
    command = [sys.executable, "-c", OPEN_IMAGES, os.fspath(write_clip(tmp_path / "clip", range(2)))]
    assert subprocess.check_output(command, text=True) == "2 []\n"


def test_opencv_and_the_package_have_the_same_limit_on_image_size():
    rows = int(OPENCV_ENVIRONMENT["OPENCV_IO_MAX_IMAGE_PIXELS"]) // 4096
    check_size(4096, rows)
    with pytest.raises(InputError, match="the limit is"):
        check_size(4096, rows + 1)


@pytest.mark.parametrize("command", ["track", "evaluate", "annotate", "benchmark", "doctor"])
def test_each_command_prints_its_help(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert capsys.readouterr().out.startswith(f"usage: drlis {command}")
