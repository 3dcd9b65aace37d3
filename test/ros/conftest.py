import importlib.util
import sys
import uuid

import pytest

DRLIS = [sys.executable, "-m", "drlis_tracker_ros"]

collect_ignore_glob = [] if importlib.util.find_spec("rclpy") else ["*"]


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
    def start(*arguments, command="node", namespace=probe.namespace, **parameters):
        settings = [part for name, value in parameters.items() for part in ("-p", f"{name}:={value}")]
        return spawn([*DRLIS, command, "--ros-args", "-r", f"__ns:={namespace}", *settings, *arguments])

    return start
