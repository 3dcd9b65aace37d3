import subprocess
import sys

import pytest
import recordings

PROGRAM = """
import re, sys
from drlis_tracker_ros.cli import main
assert main(["evaluate", *sys.argv[1:]]) == 0
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


@pytest.mark.parametrize("form", ["mcap unchunked", "cut short", "sqlite3 by file"])
def test_memory_does_not_grow_with_the_bag(tmp_path, scene, form):
    """The longer bag has 9,000 more frames, which would take 170 MB if they were kept."""
    picture, peaks = scene.image(0)[::7, ::7].copy(), []
    for count in (1_000, 10_000):
        write = recordings.FORMS.get(form, recordings.FORMS["mcap"])
        bag = write(tmp_path / f"run{count}", (recordings.image(number, picture) for number in range(count)))
        if form == "cut short":
            recordings.cut(next(bag.glob("*.mcap")), 0.95)
        arguments = [bag, "--box", "7,32,9,21", "--tracker", "drlis,budget_ms=0.05", "--out", tmp_path / "out"]
        peaks.append(int(subprocess.check_output([sys.executable, "-c", PROGRAM, *arguments]).split()[-1]))
    assert peaks[1] - peaks[0] < 8_000  # kB
