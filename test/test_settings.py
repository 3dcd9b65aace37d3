from dataclasses import asdict

import pytest
import yaml

from drlis_tracker_ros import InputError
from drlis_tracker_ros.settings import FollowerSettings, SelectorSettings, Settings


def test_the_parameter_file_shows_every_default(root):
    shown = {
        node: part["ros__parameters"]
        for node, part in yaml.safe_load((root / "config/tracker.yaml").read_text()).items()
    }
    kinds = {"tracker": Settings, "selector": SelectorSettings, "follower": FollowerSettings}
    assert shown == {f"/**/{node}": asdict(kind()) for node, kind in kinds.items()}


@pytest.mark.parametrize(
    ("setting", "cause"),
    [({"threads": 0}, "from 1 to 64"), ({"threads": "2"}, "type int"), ({"device": "tpu"}, "auto, cpu, cuda")],
)
def test_a_wrong_value_is_refused(setting, cause):
    with pytest.raises(InputError, match=cause):
        Settings(**setting)
