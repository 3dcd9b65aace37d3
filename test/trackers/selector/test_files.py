import json

import pytest

from drlis_tracker_ros import InputError, create_tracker
from drlis_tracker_ros.trackers.selector.costs import read_costs
from drlis_tracker_ros.trackers.selector.plan import ROWS
from drlis_tracker_ros.trackers.selector.policy import SHIPPED_POLICY, read_policy, write_policy


def test_a_policy_reads_back_as_written(tmp_path):
    write_policy(tmp_path / "policy.json", read_policy(), {})
    assert read_policy(tmp_path / "policy.json") == read_policy()


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda policy: policy.update(format=3), "format 3"),
        (lambda policy: policy.update(ladders=[]), "knows none"),
        (lambda policy: policy["ladders"][0].update(softness=0), "softness"),
        (lambda policy: policy["ladders"][0]["levels"][1]["values"].pop(ROWS[3]), "run 0"),
        (lambda policy: policy["ladders"][0]["levels"][1].update(uses=[1]), "finite numbers"),
    ],
)
def test_a_damaged_policy_is_refused(tmp_path, damage, cause):
    policy = json.loads(SHIPPED_POLICY.read_text())
    damage(policy)
    (tmp_path / "policy.json").write_text(json.dumps(policy))
    with pytest.raises(InputError, match=cause):
        create_tracker("selector", "cpu", policy=tmp_path / "policy.json")


@pytest.mark.parametrize("text", ['{"drlis": 12, "lk": 0.5}', "\ufeff# the robot\r\nDRLIS: 1.2e1\r\n\r\nlk: 5e-1\r\n"])
def test_costs_read_as_json_or_yaml(tmp_path, text):
    (tmp_path / "costs").write_bytes(text.encode())
    assert read_costs(tmp_path / "costs", ("drlis", "lk")) == {"drlis": 12, "lk": 0.5}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "drlis costs"),
        ("drlis: -1", "positive"),
        ("drlis: fast", "positive"),
        ("kcf: 1", "kcf"),
        ("lk: 1", "no cost"),
    ],
)
def test_wrong_costs_are_refused(tmp_path, text, cause):
    (tmp_path / "costs").write_text(text)
    with pytest.raises(InputError, match=cause):
        create_tracker("selector", "cpu", costs=tmp_path / "costs")


@pytest.mark.parametrize(("name", "budget", "cause"), [("selector", 0, "positive"), ("drlis", 1, "for the selector")])
def test_a_wrong_budget_is_refused(name, budget, cause):
    with pytest.raises(InputError, match=cause):
        create_tracker(name, "cpu", budget_ms=budget)
