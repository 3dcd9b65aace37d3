import json

import pytest

from drlis_tracker_ros import create_tracker
from drlis_tracker_ros.benchmark.following.episodes import run_episode
from drlis_tracker_ros.benchmark.following.outfits import cut_out_people
from drlis_tracker_ros.benchmark.following.scenarios import SCENARIOS
from drlis_tracker_ros.cli import main
from drlis_tracker_ros.control.obstacles import ObstacleMonitor
from drlis_tracker_ros.datasets.clips import find_clips


@pytest.fixture(scope="module")
def tracker():
    return create_tracker("drlis", "cpu")


@pytest.mark.parametrize("name", SCENARIOS)
def test_each_scenario_ends_safely_behind_the_target(name, tracker):
    score = run_episode(tracker, name, [0])
    assert not score.has_contact
    assert score.wrong_metres < 0.5
    assert score.has_arrived is (None if name == "obstacle" else True)
    assert (score.stop_seconds or 0) <= (1.0 if name == "frozen camera" else 0.3)


def test_a_follower_that_ignores_obstacles_is_caught(tracker, monkeypatch):
    monkeypatch.setattr(ObstacleMonitor, "speed_limit", lambda *_: 9.0)
    assert run_episode(tracker, "obstacle", [0]).has_contact


def test_the_command_saves_the_figures(tmp_path):
    out = tmp_path / "following.json"
    assert main(["benchmark", "--only", "following", "--tracker", "drlis", "--episodes", "1", "--out", str(out)]) == 0
    table = json.loads(out.read_text())["following"]
    assert list(table) == ["corners", "all"]
    assert (table["all"]["episodes"], table["all"]["contacts"], table["all"]["arrived"]) == (1, 0, 1)


def test_real_people_can_be_followed(shared_data, tracker):
    people = cut_out_people(find_clips(shared_data / "crowds" / "TUD-Stadtmitte"))
    assert all(0.3 < (view[..., 3] > 0).mean() < 0.9 for person in people for view in person.views)
    assert run_episode(tracker, "sudden stop", [0], people).has_arrived
