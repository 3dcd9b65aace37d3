"""Fixtures that start real nodes as processes, and a node in the test's process that talks to them."""

import importlib.util
import sys
import uuid
from pathlib import Path

import pytest

DRLIS = [sys.executable, "-m", "drlis_tracker_ros"]

# The tests in configuration/ need no ROS.
NEEDS_ROS = [path.name for path in Path(__file__).parent.iterdir() if path.name != "configuration"]
collect_ignore = [] if importlib.util.find_spec("rclpy") else NEEDS_ROS


@pytest.fixture
def probe():
    import rclpy
    from graph import Probe

    rclpy.init(args=[])
    probe = Probe(f"/test_{uuid.uuid4().hex[:8]}")
    yield probe
    probe.node.destroy_node()
    rclpy.shutdown()


@pytest.fixture
def spawn(tmp_path):
    """Starts a command in a process that is stopped, and whose log is printed, when the test ends."""
    from graph import Process

    processes = []

    def spawn(command, **options):
        processes.append(Process(command, tmp_path / f"{len(processes)}.log", **options))
        return processes[-1]

    yield spawn
    for process in processes:
        process.stop()
        print(process.log)


@pytest.fixture
def start_node(spawn, probe):
    """Starts `drlis COMMAND` in the probe's namespace. Keyword arguments become parameters."""

    def start(*arguments, command="node", namespace=probe.namespace, **parameters):
        settings = [part for name, value in parameters.items() for part in ("-p", f"{name}:={value}")]
        return spawn([*DRLIS, command, "--ros-args", "-r", f"__ns:={namespace}", *settings, *arguments])

    return start


@pytest.fixture
def hall(probe):
    from hall import Hall

    with Hall().filmed(probe.namespace) as hall:
        yield hall
