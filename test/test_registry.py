import shutil
import subprocess
import sys

import pytest

from drlis_tracker_ros import InputError, create_tracker, devices
from drlis_tracker_ros.drlis.weights import SHIPPED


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
