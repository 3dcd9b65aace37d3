import os
import re
import signal
import sys
from contextlib import suppress

import pytest
from geometry_msgs.msg import TransformStamped, Twist, TwistStamped
from graph import header_at
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Empty, String
from std_srvs.srv import SetBool

from drlis_tracker_ros.control.tuning import TUNING
from drlis_tracker_ros.ros.configuration.parameter_checks import SHARED_FLAGS_VARIABLE


def enable(probe, on=True):
    return probe.call(SetBool, "follow/enable", SetBool.Request(data=on))


def speeds(commands):
    return [(command.linear.x, command.angular.z) for command in commands]


@pytest.fixture
def driving(probe, start_node, observe):
    node, commands = start_node(command="follower", externally_guarded="true"), probe.listen(Twist, "cmd_vel")
    probe.wait_for(lambda: "disarmed" in node.log, observe)
    probe.pass_time(0.7, observe)
    assert not commands
    assert enable(probe).success
    probe.wait_for(lambda: commands and commands[-1].linear.x > 0.5 and commands[-1].angular.z > 0, observe)
    return node, commands


@pytest.mark.parametrize(
    "fault", [{"lost": True}, {"header": header_at(0)}, {"bearing": (0.0, 0.0, 0.0)}, {"delay": float("nan")}, None]
)
def test_a_stop_is_a_burst_of_zeros_and_then_silence(probe, driving, observe, fault):
    _, commands = driving
    commands.clear()
    probe.pass_time(1.2, lambda: fault and observe(**fault))
    first = speeds(commands).index((0, 0))
    assert speeds(commands[first:]) == [(0, 0)] * TUNING.stop_commands
    probe.wait_for(lambda: commands[-1].linear.x > 0, observe)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_stops_the_robot_first(probe, driving, observe, number):
    node, commands = driving
    observe()
    node.popen.send_signal(number)
    probe.wait_for(lambda: node.popen.poll() is not None and speeds(commands[-2:]) == [(0, 0)] * 2, observe)
    assert node.popen.returncode == 0


def test_disarming_stops_it_although_the_target_is_still_seen(probe, driving, observe):
    _, commands = driving
    assert enable(probe, False).message == "disarmed: asked to"
    probe.pass_time(1, observe)
    assert speeds(commands[-TUNING.stop_commands :]) == [(0, 0)] * TUNING.stop_commands


def test_a_heartbeat_can_be_required_and_commands_stamped(probe, start_node, observe):
    node = start_node(command="follower", heartbeat_timeout=0.5, stamped="true")
    commands, heartbeats = (
        probe.listen(TwistStamped, "cmd_vel"),
        probe.node.create_publisher(Empty, "follow/heartbeat", 1),
    )
    assert "follow/heartbeat" in enable(probe).message
    probe.wait_for(lambda: heartbeats.publish(Empty()) or enable(probe).success)
    probe.wait_for(lambda: commands, lambda: observe() or heartbeats.publish(Empty()))
    probe.wait_for(lambda: "the heartbeat stopped" in node.log and not commands[-1].twist.linear.x, observe)
    assert commands[0].header.frame_id == "base_link"


def test_a_base_of_the_other_type_gets_a_warning(probe, start_node):
    probe.listen(TwistStamped, "cmd_vel")
    node = start_node(command="follower")
    probe.wait_for(lambda: "stamped:=true" in node.log)
    assert "takes TwistStamped" in node.log


def test_enable_says_whether_the_robot_will_move(probe, start_node, observe):
    start_node(command="follower")
    assert "nobody listens" in enable(probe).message
    probe.listen(Twist, "cmd_vel")
    for fields, text in [({"lost": True}, "will not move yet: the target is lost"), ({}, "will follow at 0.3 m/s")]:
        probe.wait_for(lambda text=text: text in enable(probe).message, lambda fields=fields: observe(**fields))


def test_a_scan_lifts_the_speed_limit_and_stops_it_for_an_obstacle_and_when_stale(probe, start_node, observe):
    start_node(command="follower")
    commands, states = probe.listen(Twist, "cmd_vel"), probe.listen(String, "follow/state")
    assert enable(probe).success
    probe.wait_for(lambda: [command.linear.x for command in commands[-10:]] == [0.3] * 10, observe)
    scans = probe.node.create_publisher(LaserScan, "scan", 5)

    def drive_until(condition, metres):
        scan = LaserScan(angle_min=-1.0, angle_increment=0.02, range_min=0.1, range_max=9.0, ranges=[metres] * 100)
        probe.wait_for(condition, lambda: observe() or not metres or scans.publish(scan), rate=20)

    for metres, state in [(0.5, "waiting: an obstacle is in the way"), (0.0, "waiting: the scan is stale")]:
        drive_until(lambda: commands[-1].linear.x > 0.8, 6.0)
        drive_until(lambda state=state: states[-1].data == state and not commands[-1].linear.x, metres)


def test_a_scanner_that_was_named_and_is_silent_keeps_it_standing(probe, start_node, observe):
    node, commands = start_node("-r", "scan:=lidar", command="follower"), probe.listen(Twist, "cmd_vel")
    assert enable(probe).success
    probe.wait_for(lambda: f"the scan does not come on {probe.namespace}/lidar" in node.log, observe)
    assert not commands


@pytest.mark.parametrize("is_launched", [False, True])
def test_killing_its_parent_stops_the_robot(probe, spawn, observe, is_launched):
    follower = [sys.executable, "-m", "drlis_tracker_ros", "follower", "--ros-args", "-r", f"__ns:={probe.namespace}"]
    environment = os.environ | ({SHARED_FLAGS_VARIABLE: "1"} if is_launched else {})
    parent = spawn(["sh", "-c", '"$@" & echo "child $!"; wait', "sh", *follower], env=environment)
    commands = probe.listen(Twist, "cmd_vel")
    probe.wait_for(lambda: "child" in parent.log)
    try:
        assert enable(probe).success
        probe.wait_for(lambda: commands and commands[-1].linear.x, observe)
        parent.popen.kill()
        probe.wait_for(lambda: "disarmed: the" in parent.log and speeds(commands[-3:]) == [(0, 0)] * 3, observe)
        probe.wait_for(lambda: bool(probe.node.count_publishers("cmd_vel")) is not is_launched, observe)
    finally:
        with suppress(ProcessLookupError):
            os.kill(int(re.search(r"child (\d+)", parent.log)[1]), signal.SIGTERM)


AHEAD, RIGHT, BACK = (-0.5, 0.5, -0.5, 0.5), (0.0, 0.5**0.5, -(0.5**0.5), 0.0), (0.5, 0.5, -0.5, -0.5)


def mount(probe, parent, quaternion):
    broadcaster = pytest.importorskip("tf2_ros").StaticTransformBroadcaster(probe.node)
    transform = TransformStamped(child_frame_id="camera")
    transform.header.frame_id, turn = parent, transform.transform.rotation
    turn.x, turn.y, turn.z, turn.w = quaternion
    broadcaster.sendTransform(transform)
    return broadcaster


@pytest.mark.parametrize(
    ("parent", "quaternion", "turn"),
    [
        ("base_link", RIGHT, -1),
        ("robot1/base_link", RIGHT, -1),
        ("base_link", (0.0, 0.0, 0.0, 1.0), 1),
        ("camera_link", AHEAD, 1),
    ],
    ids=["looking right", "with a prefix", "a body frame", "only the driver's tree"],
)
def test_tf_gives_the_cameras_mounting(probe, start_node, observe, parent, quaternion, turn):
    _broadcaster = mount(probe, parent, quaternion)
    start_node(command="follower")
    commands = probe.listen(Twist, "cmd_vel")
    enable(probe, False)
    probe.pass_time(2.5, observe)
    assert enable(probe).success
    probe.wait_for(lambda: len(commands) > 30, observe)
    assert commands[-1].angular.z == pytest.approx(0.71 if turn > 0 else -1.2, abs=0.01)


@pytest.mark.parametrize(("parent", "reason"), [("robot1/base_link", "looks backward"), ("chassis", "set base_frame")])
def test_a_rear_camera_is_not_taken_to_look_ahead(probe, start_node, observe, parent, reason):
    _broadcaster = mount(probe, parent, BACK)
    node, commands = start_node(command="follower"), probe.listen(Twist, "cmd_vel")
    enable(probe, False)
    probe.pass_time(2.5, observe)
    enable(probe)
    probe.pass_time(1.2, observe)
    assert reason in node.log
    assert not commands
