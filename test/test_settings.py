import subprocess
import sys
from dataclasses import asdict

import pytest
import yaml

from drlis_tracker_ros import InputError, registry
from drlis_tracker_ros.settings import TRACKERS, FollowerSettings, SelectorSettings, TrackerSettings, WebSettings


def test_the_parameter_file_shows_every_default(root):
    shown = {
        node: part["ros__parameters"]
        for node, part in yaml.safe_load((root / "config/tracker.yaml").read_text()).items()
    }
    kinds = {"tracker": TrackerSettings, "selector": SelectorSettings, "follower": FollowerSettings, "web": WebSettings}
    assert shown == {f"/**/{node}": asdict(kind()) for node, kind in kinds.items()}


@pytest.mark.parametrize(
    ("setting", "cause"),
    [({"threads": 0}, "from 1 to 64"), ({"threads": "2"}, "type int"), ({"device": "tpu"}, "auto, cpu, cuda")],
)
def test_a_wrong_value_is_refused(setting, cause):
    with pytest.raises(InputError, match=cause):
        TrackerSettings(**setting)


def test_the_settings_agree_with_the_registry():
    assert set(TRACKERS) == set(registry.TRACKERS)
    assert (TrackerSettings.tracker, SelectorSettings.cpu_budget) == (registry.SELECTOR, registry.CPU_BUDGET)


def test_what_the_launch_file_imports_needs_none_of_the_trackers_libraries():
    code = (
        "import sys, drlis_tracker_ros.ros.configuration.launch_arguments, "
        "drlis_tracker_ros.ros.configuration.parameter_checks; print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "drlis_tracker_ros.settings" in loaded
    assert loaded.isdisjoint({"numpy", "cv2", "onnxruntime", "torch", "rclpy"})
