import os
from pathlib import Path

import cv2
import pytest

from drlis_tracker_ros import create_tracker
from drlis_tracker_ros.registry import MODELS
from drlis_tracker_ros.ros.isolation import private_graph
from drlis_tracker_ros.sources.scene import Scene

ROOT = Path(__file__).resolve().parents[1]

os.environ.update(private_graph())
# Child processes run the checkout's modules too, with the installed messages.
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))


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
    return Scene()


@pytest.fixture
def tracker():
    return create_tracker("drlis", device="cpu")


@pytest.fixture(params=MODELS)
def each_model(request):
    return create_tracker(request.param, device="cpu")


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
