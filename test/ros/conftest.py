import importlib.util
import uuid

import pytest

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
    from graph import NODE

    def start(*arguments, **parameters):
        settings = [part for name, value in parameters.items() for part in ("-p", f"{name}:={value}")]
        return spawn([*NODE, "-r", f"__ns:={probe.namespace}", *settings, *arguments])

    return start
