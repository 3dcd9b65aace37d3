from dataclasses import asdict

import pytest

from drlis_tracker_ros import InputError
from drlis_tracker_ros.ros.configuration.launch_arguments import ArgumentOrigins, plan_launch
from drlis_tracker_ros.settings import NODE_SETTINGS


def launch(**arguments):
    return plan_launch(arguments, ArgumentOrigins(passed=list(arguments)))


def include(passed, inherited):
    return plan_launch(inherited | passed, ArgumentOrigins(False, list(passed), list(inherited)))


def test_every_parameter_is_an_argument_that_goes_only_to_the_nodes_that_have_it():
    wanted = {
        node: {name: "x" if value == "" else value for name, value in asdict(kind()).items()}
        for node, kind in NODE_SETTINGS.items()
    }
    plan = launch(
        follow="true", web="true", **{name: str(value) for values in wanted.values() for name, value in values.items()}
    )
    assert (plan.nodes, plan.warnings) == (wanted, [])


def test_without_arguments_the_nodes_keep_their_defaults():
    assert launch().nodes == {"tracker": {}, "selector": {}}
    assert launch(use_sim_time="True", tracker="lk").nodes == {"tracker": {"tracker": "lk", "use_sim_time": True}}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"max_linear_speed": "0.2"}, "max_linear_speed .* nearest name is max_speed"),
        ({"folow": "true"}, "nearest name is follow"),
        ({"max_speed": "slow"}, "max_speed:=slow is not a number"),
        ({"max_speed": "nan"}, "from 0.0 to 5.0"),
        ({"threads": "1.5"}, "not a whole number"),
        ({"follow": "maybe"}, "not true or false"),
        ({"device": "tpu"}, "auto, cpu, cuda"),
        ({"params_file": "missing.yaml"}, "does not exist"),
        ({"source": "run.mp4", "follow": "true", "cmd_vel": "/cmd_vel"}, "must not drive /cmd_vel"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(arguments, cause):
    with pytest.raises(InputError, match=cause):
        launch(**arguments)


def test_a_camera_is_known_by_what_it_is_and_not_by_its_name(tmp_path):
    (device := tmp_path / "by-id").symlink_to("/dev/null")
    assert "follower" in launch(source=str(device), follow="true", cmd_vel="/cmd_vel").nodes
    with pytest.raises(InputError, match="must not drive"):
        launch(source="/dev/shm/run.mp4", follow="true", cmd_vel="/cmd_vel")


def test_tf_can_be_moved_into_a_namespace():
    assert launch(tf="/robot1/tf").remappings[-2:] == [("/tf", "/robot1/tf"), ("/tf_static", "/robot1/tf_static")]


def test_a_setting_for_a_node_that_is_not_started_gets_a_warning(root, tmp_path):
    shipped = root / "config/tracker.yaml"
    (edited := tmp_path / "edited.yaml").write_text(shipped.read_text().replace("max_speed: 1.0", "max_speed: 0.2"))
    expected = ["max_speed has no effect, because the follower node is started only with follow:=true"]
    assert launch(max_speed="0.2").warnings == launch(params_file=str(edited)).warnings == expected
    assert launch(params_file=str(shipped)).warnings == []
    assert "cpu_budget has no effect" in launch(tracker="lk", cpu_budget="0.1").warnings[0]


def test_a_larger_launch_file_keeps_its_own_arguments_and_hands_down_limits():
    inherited = {"map": "a.yaml", "autostart": "false", "threads": "8", "device": "/dev/ttyUSB0", "max_speed": "0.2"}
    plan = include({"follow": "true", "threads": "2"}, inherited)
    assert plan.nodes == {"tracker": {"threads": 2}, "selector": {}, "follower": {"max_speed": 0.2}}
    assert sorted(warning.partition(":=")[0] for warning in plan.warnings) == ["autostart", "device"]


def test_an_unknown_name_in_an_include_is_a_warning_unless_it_looks_like_a_limit():
    assert "log_level is not a launch argument" in include({"log_level": "info"}, {}).warnings[0]
    with pytest.raises(InputError, match="pass max_turn_rate as well"):
        include({"max_turnrate": "0.1"}, {})


def test_camera_info_is_beside_the_image():
    assert ("camera_info", "/front/camera_info") in launch(image="/front/image_raw/compressed").remappings
