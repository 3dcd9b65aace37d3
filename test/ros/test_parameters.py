"""Real nodes either use each parameter that they are given, or stop and say why."""

import pytest
from rcl_interfaces.srv import GetParameters


@pytest.mark.parametrize(
    ("command", "parameters", "cause"),
    [
        ("node", {"horizontal_fow": 70}, "the nearest name is horizontal_fov"),
        ("node", {"max_speed": 0.2}, "it belongs to the follower node"),
        ("node", {"threads": "many"}, "threads"),
        ("selector", {"budget": 0.1}, "the nearest name is cpu_budget"),
        ("follower", {"max_speed": "slow"}, "max_speed is 'slow'"),
        ("source", {"sorce": "demo"}, "the nearest name is source"),
    ],
)
def test_a_wrong_parameter_stops_the_node(start_node, command, parameters, cause):
    node = start_node(command=command, **parameters)
    assert node.popen.wait(60) == 1
    assert cause in node.log
    assert "Traceback" not in node.log


def test_a_shared_file_works_and_a_later_flag_overrides_it(start_node, probe, tmp_path):
    (path := tmp_path / "robot.yaml").write_text(
        "/**:\n  ros__parameters: {robot_radius: 0.3, distance: 3}\n"
        "/**/follower:\n  ros__parameters: {max_speed: 0.9, max_turn_rate: 0.5, use_sim_time: false}\n"
    )
    start_node("--params-file", str(path), "-p", "max_speed:=0.2", command="follower")
    request = GetParameters.Request(names=["distance", "max_speed", "max_turn_rate"])
    values = probe.call(GetParameters, "follower/get_parameters", request).values
    assert [value.double_value or value.integer_value for value in values] == [3, 0.2, 0.5]
