import itertools
import signal

import pytest
from drlis_tracker_ros.msg import Target
from geometry_msgs.msg import TransformStamped, Twist, TwistStamped
from graph import header_at
from std_msgs.msg import Empty
from std_srvs.srv import SetBool

from drlis_tracker_ros.control.tuning import TUNING


@pytest.fixture
def observe(probe):
    """Publishes a target that is 4 m away and to the left. Its stamps are far from this machine's clock."""
    targets, indices = probe.node.create_publisher(Target, "target", 5), itertools.count()
    plain = {"number": 1, "confidence": 0.9, "bearing": (-0.28, 0.0, 0.96), "range": 4.0}
    return lambda **fields: targets.publish(Target(**{"header": header_at(next(indices)), **plain, **fields}))


def enable(probe, on=True):
    return probe.call(SetBool, "follow/enable", SetBool.Request(data=on))


def speeds(commands):
    return [(command.linear.x, command.angular.z) for command in commands]


@pytest.fixture
def driving(probe, start_node, observe):
    node, commands = start_node(command="follower"), probe.listen(Twist, "cmd_vel")
    probe.wait_for(lambda: "disarmed" in node.log, observe)
    probe.pass_time(0.7, observe)
    assert not commands
    assert enable(probe).success
    probe.wait_for(lambda: commands and commands[-1].linear.x > 0.5 and commands[-1].angular.z > 0, observe)
    return node, commands


@pytest.mark.parametrize(
    "fault", [{"lost": True}, {"header": header_at(0)}, {"bearing": (0.0, 0.0, 0.0)}, {"range": float("nan")}, None]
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


def test_tf_gives_the_cameras_mounting(probe, driving, observe):
    """A camera that looks to the right has the same target on the robot's right."""
    broadcaster = pytest.importorskip("tf2_ros").StaticTransformBroadcaster(probe.node)
    mount = TransformStamped(child_frame_id="camera")
    mount.header.frame_id, turn = "base_link", mount.transform.rotation
    turn.x, turn.y, turn.z, turn.w = 0.0, 0.5**0.5, -(0.5**0.5), 0.0
    broadcaster.sendTransform(mount)
    probe.pass_time(1, observe)
    assert enable(probe, False).success and enable(probe).success
    probe.wait_for(lambda: driving[1][-1].angular.z < 0, observe)
