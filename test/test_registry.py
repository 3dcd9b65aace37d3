import json
import shutil
import subprocess
import sys

import pytest

from drlis_tracker_ros import InputError, create_tracker
from drlis_tracker_ros.cli import main
from drlis_tracker_ros.core import devices
from drlis_tracker_ros.registry import LIGHT, MODELS, build_switch, load_models
from drlis_tracker_ros.trackers.drlis.weights import SHIPPED
from drlis_tracker_ros.trackers.light.tracker import MOTION_TRACKERS, available_names


def test_the_cpu_path_imports_neither_torch_nor_rclpy(tmp_path):
    program = (
        "import sys, numpy; from drlis_tracker_ros import create_tracker; image = numpy.zeros((99, 99), 'uint8');"
        "t = create_tracker('drlis', device='cpu'); t.init(image, (9, 9, 20, 20)); t.update(image);"
        "print(sorted({'torch', 'rclpy', 'onnxruntime'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True) == "['onnxruntime']\n"


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"name": "kcf"}, "choose from drlis"), ({"device": "gpu"}, "auto, cpu, cuda"), ({"threads": 0}, "threads")],
)
def test_wrong_options_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        create_tracker(**options)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("model.json", "{", "model.json"),
        ("model.json", '{"format": 99}', "format 99"),
        ("model.json", '{"format": 1, "model": "drlis-huge"}', "drlis-huge"),
        ("look.onnx", "cut short", "look.onnx"),
    ],
)
def test_damaged_weights_are_named(tmp_path, name, content, cause):
    folder = shutil.copytree(SHIPPED / "drlis", tmp_path / "weights")
    (folder / name).write_text(content)
    with pytest.raises(InputError, match=cause):
        create_tracker(device="cpu", weights=folder)


def test_the_registry_names_every_light_tracker():
    assert tuple(MOTION_TRACKERS) == LIGHT


def test_a_costs_file_decides_which_trackers_take_part(tmp_path):
    (tmp_path / "costs.json").write_text('{"drlis-large": 4, "flow": 0.5}')
    switch = build_switch(load_models("cpu", 1, None), 1, tmp_path / "costs.json")
    assert (list(switch.models), list(switch.motion_trackers)) == (["drlis-large"], ["flow"])


def test_the_selector_takes_its_costs_from_the_file_that_drlis_costs_writes(tmp_path):
    assert main(["costs", "--device", "cpu", "--out", str(tmp_path / "costs.json")]) == 0
    costs = json.loads((tmp_path / "costs.json").read_text())
    assert list(costs) == [*MODELS, *available_names()]
    assert create_tracker("selector", "cpu", costs=tmp_path / "costs.json").box_tracker.switch.costs == costs


def test_all_weights_together_are_under_40_mb():
    assert sum(file.stat().st_size for file in SHIPPED.glob("*/*")) < 40e6


@pytest.fixture
def nvidia_device(monkeypatch, tmp_path):
    monkeypatch.setattr(devices, "NVIDIA_FILES", [tmp_path])


@pytest.mark.usefixtures("nvidia_device")
def test_a_gpu_without_torch_gets_the_install_line(monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert create_tracker(device="auto").device == "cpu"
    assert "pip install torch" in caplog.text
    with pytest.raises(InputError, match="pip install torch"):
        create_tracker(device="cuda")


@pytest.mark.usefixtures("nvidia_device")
def test_auto_takes_a_usable_gpu(monkeypatch):
    monkeypatch.setattr(pytest.importorskip("torch").cuda, "is_available", lambda: True)
    assert devices.choose_device("auto") == "cuda"
