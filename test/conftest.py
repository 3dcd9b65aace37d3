"""Fixtures that all tests share, and the environment that keeps their ROS traffic on this machine."""

import importlib.util
import os
from pathlib import Path

import cv2
import pytest

from drlis_tracker_ros.registry import MODELS, create_box_tracker
from drlis_tracker_ros.ros.common.isolation import private_graph
from drlis_tracker_ros.sim.pillar_scene import PillarScene

ROOT = Path(__file__).resolve().parents[1]

os.environ.update(private_graph())
# Child processes run the checkout's modules too, with the installed messages.
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))


def pytest_configure():
    """Without rclpy, test/ros is left out. scripts/test sets DRLIS_REQUIRE_ROS so that this cannot pass unnoticed."""
    if os.environ.get("DRLIS_REQUIRE_ROS") and not importlib.util.find_spec("rclpy"):
        raise pytest.UsageError("rclpy is missing, so the ROS tests cannot run: install the extra [ros], or source ROS")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Marks the tests that run nodes, except the one that spends its time on compiling."""
    for item in items:
        runs_nodes = item.path.is_relative_to(ROOT / "test/ros") or item.path.name == "test_benchmark.py"
        if runs_nodes and item.path.name != "test_distribution.py":
            item.add_marker("nodes")


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs ../shared/data")
    return folder


@pytest.fixture(scope="session")
def scene():
    return PillarScene()


@pytest.fixture
def tracker():
    return create_box_tracker("drlis", device="cpu")


@pytest.fixture(params=MODELS)
def each_model(request):
    return create_box_tracker(request.param, device="cpu")


@pytest.fixture(scope="session")
def write_clip(scene):
    """Saves frames of the scene as PNG files, with their ground truth."""

    def write(folder, indices, images="", truth="groundtruth.txt", origin=0):
        (folder / images).mkdir(parents=True, exist_ok=True)
        rows = []
        for number, index in enumerate(indices, 1):
            cv2.imwrite(str(folder / images / f"{number}.png"), scene.image(index), [cv2.IMWRITE_PNG_COMPRESSION, 1])
            x, y, width, height = scene.box(index)
            rows.append(
                f"{x + origin},{y + origin},{width},{height}" if scene.visible_share(index) else "nan,nan,nan,nan"
            )
        (folder / truth).write_text("\n".join(rows) + "\n")
        return folder

    return write


@pytest.fixture(autouse=True)
def ros_home(tmp_path_factory, monkeypatch):
    """Keeps saved targets and logs out of the user's own ROS home."""
    monkeypatch.setenv("ROS_HOME", str(folder := tmp_path_factory.mktemp("ros_home")))
    return folder
