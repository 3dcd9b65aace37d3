import pytest

from drlis_tracker_ros import InputError
from drlis_tracker_ros.ros.configuration.overrides import read_command_line
from drlis_tracker_ros.ros.configuration.parameter_checks import ParameterChecker
from drlis_tracker_ros.settings import NODE_SETTINGS


def section(node, parameters):
    return f"{node}:\n  ros__parameters: {{{parameters}}}\n"


@pytest.fixture
def checker(tmp_path):
    def make(text="", *flags, role="follower", namespace="/drlis", **options):
        (path := tmp_path / "params.yaml").write_text(text)
        overrides = read_command_line(["--ros-args", "--params-file", str(path), *flags])
        return ParameterChecker(role, f"{namespace}/{role}", overrides, **options)

    return make


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (section("/**/follower", "max_linear_speed: 0.2"), "max_linear_speed .* nearest name is max_speed"),
        (section("/drlis/follower", "limits: {max_speed: 0.2}"), "limits.max_speed .* nearest name is max_speed"),
        ("drlis:\n  follower:\n    ros__parameters: {stampd: true}", "nearest name is stamped"),
        (section("/**/follower", "cpu_budget: 0.2"), "belongs to the selector node"),
        (section("/**/follower", "oops: 1") + section("/**/follower", "distance: 1"), "oops"),
        (section("/**", "max_linear_speed: 0.2"), "set max_speed as well"),
        (section("/**", "max_sped: 0.2"), "set max_speed as well"),
        (section("/**", "maxVelocity: 0.2"), "set max_speed as well"),
        (section("/drlis/*", "max_angular_speed: 0.2"), "set max_turn_rate as well"),
        (section("/**", "hearbeat_timeout: 0.2"), "set heartbeat_timeout as well"),
    ],
)
def test_an_unknown_parameter_is_an_error(checker, text, cause):
    with pytest.raises(InputError, match=cause):
        checker(text).check()


@pytest.mark.parametrize(
    "name",
    [
        *("follower", "/follower", "follower_node", "/drlis/folower", "/**/folower", "/drlis/follower_node"),
        *("/drils/follower", "/robot/drlis/follower", "/drlis", "drlis_tracker_ros", "/*"),
    ],
)
def test_a_section_that_means_this_node_but_misses_it_is_an_error(checker, name):
    with pytest.raises(InputError, match=r"does not match this node, which is /drlis/follower"):
        checker(section(name, "max_speed: 0.2")).check()


def test_a_section_without_a_namespace_is_an_error_even_beside_a_correct_one(checker):
    with pytest.raises(InputError, match="section follower "):
        checker(section("/**/follower", "distance: 3") + section("follower", "max_speed: 0.2")).check()


@pytest.mark.parametrize(
    "text",
    [
        section("/**", "robot_radius: 0.3, max_vel_x: 0.5, min_distance: 1, max_range: 9, cpu_budget: 0.1"),
        section("/**/follower", "use_sim_time: true, start_type_description_service: false"),
        section("/**/follower", "qos_overrides: {/cmd_vel: {publisher: {depth: 1}}}"),
        section("/nav/controller", "max_speed: 0.2"),
        section("/follower", "lookahead: 1.0"),
        section("/drlis/follower", "distance: 3") + section("/right/follower", "max_speed: 0.2"),
        section("/other_robot/**", "max_speed: 0.2"),
    ],
)
def test_what_is_meant_for_ros_or_other_nodes_is_accepted(checker, text):
    assert checker(text).check() == []


@pytest.mark.parametrize("role", NODE_SETTINGS)
def test_every_node_accepts_the_shipped_file(checker, root, role):
    assert checker((root / "config/tracker.yaml").read_text(), role=role, namespace="/a/b").check() == []


@pytest.mark.parametrize("parameters", ["max_linear_speed: 0.2, max_speed: 0.3", "base_frame_id: base"])
def test_a_similar_name_in_a_shared_section_is_only_a_warning_if_no_limit_is_at_stake(checker, parameters):
    (warning,) = checker(section("/**", parameters)).check()
    assert "the nearest name is" in warning


def test_a_flag_addresses_this_node_unless_a_larger_launch_gives_it_to_every_node(checker):
    with pytest.raises(InputError, match="robot_radius"):
        checker("", "-p", "robot_radius:=1").check()
    shared = checker("", "-p", "robot_radius:=1", shared_flags=True)
    assert (shared.check(), shared.foreign_names()) == ([], ["robot_radius"])
    with pytest.raises(InputError, match="does not match this node"):
        checker("", "--param", "follower:max_speed:=0.2").check()


@pytest.mark.parametrize(
    "arguments", [["-p", "max_speed:=0.2"], ["max_speed:=0.2"], ["--ros-args", "--", "-p", "a:=1"]]
)
def test_a_parameter_outside_ros_args_is_an_error(arguments):
    with pytest.raises(InputError, match="--ros-args"):
        read_command_line(arguments)


def test_the_last_value_on_the_command_line_wins(checker):
    text = section("/**", "distance: 3") + section("/**/follower", "max_speed: 1.0")
    assert checker(text, "-p", "max_speed:=2e-1").latest_values() == {"max_speed": 0.2}
