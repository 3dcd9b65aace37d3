import os
import time

import numpy as np
import pytest

from drlis_tracker_ros.benchmark.processes import cpu_seconds, resident_mb


def test_cpu_seconds_reads_the_clock_of_the_whole_process():
    before, measured, after = time.process_time(), cpu_seconds(os.getpid()), time.process_time()
    assert before <= measured <= after


def test_resident_memory_grows_by_what_is_filled():
    before = resident_mb(os.getpid())
    filled = np.ones(100 * 2**20, np.uint8)
    assert resident_mb("self") - before == pytest.approx(filled.nbytes / 2**20, abs=10)
