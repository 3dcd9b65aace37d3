import json

import pytest

from drlis_tracker_ros.registry import create_box_tracker


@pytest.fixture
def costs():
    return {"drlis": 15.0, "drlis-large": 33.0, "lk": 0.8, "flow": 1.0, "ivt": 3.0}


@pytest.fixture
def selector(tmp_path, costs):
    """Creates a selector for a budget, with the fixed costs of a slow robot, so that no test depends on the clock."""
    (tmp_path / "costs.json").write_text(json.dumps(costs))
    return lambda budget: create_box_tracker("selector", "cpu", budget_ms=budget, costs=tmp_path / "costs.json")
