"""The action follow_target, the typed status, and the example program."""

import math
import signal
import sys

import pytest
from action_msgs.msg import GoalStatus
from diagnostic_msgs.msg import DiagnosticArray
from drlis_tracker_ros.action import FollowTarget
from drlis_tracker_ros.msg import FollowStatus
from drlis_tracker_ros.srv import Pick
from geometry_msgs.msg import Twist
from hall import GONE, PLACES
from rclpy.action import ActionClient
from std_srvs.srv import SetBool
from unique_identifier_msgs.msg import UUID

from drlis_tracker_ros.control.status import Reason, State
from drlis_tracker_ros.core.decoding import box_of

RESULT = FollowTarget.Result


class Client:
    """Sends goals to a follower that sees its target the whole time, unless `target` is changed."""

    def __init__(self, probe, start_node, observe):
        self.node = start_node(command="follower", externally_guarded="true", max_speed=0.6, lost_timeout=2)
        self.commands, self.statuses = probe.listen(Twist, "cmd_vel"), probe.listen(FollowStatus, "follow/status")
        self.feedback, self.target, self._probe, self._observe = [], {}, probe, observe
        self._client = ActionClient(probe.node, FollowTarget, "follow_target")
        self.wait_for(lambda: self._client.server_is_ready() and self.statuses and self.statuses[-1].range)

    def wait_for(self, condition, each=lambda: None):
        self._probe.wait_for(
            condition, lambda: (self._observe(bearing=(0.0, 0.0, 1.0), **self.target), each()), rate=20
        )

    def send(self, **goal):
        future = self._client.send_goal_async(FollowTarget.Goal(**goal), self.feedback.append)
        self.wait_for(future.done)
        handle = future.result()
        return handle, handle.get_result_async()

    def drive_at(self, speed, each=lambda: None):
        self.commands.clear()
        self.wait_for(lambda: [one.linear.x for one in self.commands[-8:]] == [pytest.approx(speed)] * 8, each)

    def ending(self, result):
        self.wait_for(result.done)
        return result.result().result.reason


@pytest.fixture
def client(probe, start_node, observe):
    return Client(probe, start_node, observe)


def test_the_messages_have_the_controllers_constants():
    assert {state.name: getattr(FollowStatus, state.name) for state in State} == State.__members__
    for reason in Reason:
        assert {getattr(kind, reason.name) for kind in (FollowStatus, RESULT) if hasattr(kind, reason.name)} == {reason}
        assert hasattr(RESULT, reason.name) == (reason > Reason.NOT_ARMED)


@pytest.mark.parametrize("executor", ["events", "single_threaded"])
def test_a_goal_lowers_the_speed_is_replaced_and_is_canceled(probe, start_node, observe, monkeypatch, executor):
    monkeypatch.setenv("DRLIS_EXECUTOR", executor)
    client = Client(probe, start_node, observe)
    assert (client.statuses[-1].state, client.statuses[-1].reason) == (FollowStatus.DISARMED, FollowStatus.NOT_ARMED)
    _, first = client.send(max_speed=0.2, distance=1.0)
    client.drive_at(0.2)
    status = client.feedback[-1].feedback.status
    assert (status.state, status.distance, status.range) == (FollowStatus.FOLLOWING, 1, pytest.approx(4))

    for invalid in ({"max_speed": -1.0}, {"max_speed": math.nan}, {"distance": 0.1}):
        assert client.ending(client.send(**invalid)[1]) == RESULT.INVALID_GOAL
    client.drive_at(0.2)

    handle, second = client.send(max_speed=3.0)
    assert client.ending(first) == RESULT.REPLACED
    client.drive_at(0.6)
    handle.cancel_goal_async()
    assert (client.ending(second), second.result().status) == (RESULT.CANCELED, GoalStatus.STATUS_CANCELED)
    client.wait_for(lambda: client.commands[-1] == Twist() and client.statuses[-1].reason == FollowStatus.CANCELED)
    assert "Traceback" not in client.node.log


def test_each_ending_has_its_reason(client, probe):
    _, result = client.send()
    client.drive_at(0.6)
    probe.call(SetBool, "follow/enable", SetBool.Request(data=False))
    assert client.ending(result) == RESULT.STOPPED

    for target, reason in [({"number": 2}, RESULT.TARGET_CHANGED), ({"number": 2, "lost": True}, RESULT.LOST_TIMEOUT)]:
        _, result = client.send()
        client.drive_at(0.6)
        client.target = target
        assert client.ending(result) == reason
    assert client.feedback[-1].feedback.status.reason in (FollowStatus.TARGET_LOST, FollowStatus.LOST_TIMEOUT)

    client.target = {"number": 2}
    _, result = client.send()
    client.drive_at(0.6)
    client.node.popen.send_signal(signal.SIGTERM)
    assert client.ending(result) == RESULT.NODE_ENDING


def test_only_its_own_id_keeps_a_goal_alive(client, probe):
    keep_alive = probe.node.create_publisher(UUID, "follow/keep_alive", 1)
    client.wait_for(keep_alive.get_subscription_count)
    handle, result = client.send(keep_alive_timeout=0.8)
    for _ in range(5):
        client.drive_at(0.6, lambda: keep_alive.publish(handle.goal_id))
    client.wait_for(result.done, lambda: keep_alive.publish(UUID()))
    assert client.ending(result) == RESULT.NO_HEARTBEAT


def test_the_status_and_the_diagnostics_say_when_no_base_listens(probe, start_node, observe):
    start_node(command="follower")
    statuses, arrays = probe.listen(FollowStatus, "follow/status"), probe.listen(DiagnosticArray, "/diagnostics")
    probe.wait_for(lambda: statuses and statuses[-1].range, observe)
    probe.call(SetBool, "follow/enable", SetBool.Request(data=True))
    probe.wait_for(lambda: statuses[-1].reason == FollowStatus.NO_BASE, observe)

    def warnings():
        ours = [one for array in arrays for one in array.status if one.name == f"{probe.namespace[1:]}/follower"]
        return [one.message for one in ours if one.level == one.WARN]

    probe.wait_for(lambda: any("nobody listens on" in text for text in warnings()), observe)


def test_a_goal_that_is_sent_straight_after_a_pick_holds_for_the_new_target(probe, start_node, hall):
    start_node(tracker="drlis")
    start_node(command="follower")
    probe.listen(Twist, "cmd_vel")
    client = ActionClient(probe.node, FollowTarget, "follow_target")
    probe.wait_for(lambda: client.server_is_ready() and probe.call(Pick, "pick", Pick.Request()).success)
    for _ in range(4):
        assert probe.call(Pick, "pick", Pick.Request()).success
        client.send_goal_async(FollowTarget.Goal(), (feedback := []).append)
        probe.wait_for(lambda seen=feedback: seen and seen[-1].feedback.status.state == FollowStatus.FOLLOWING)


def test_the_example_follows_the_nearest_person_and_waits_for_them(probe, start_node, spawn, hall, root):
    start_node(tracker="drlis")
    start_node(command="follower", lost_timeout=1.5)
    commands = probe.listen(Twist, "cmd_vel")
    example = spawn(
        [sys.executable, root / "examples/follow_nearest.py", "--ros-args", "-r", f"__ns:={probe.namespace}"]
    )
    probe.wait_for(lambda: commands and commands[-1].linear.x > 0.5)

    hall.places["red"] = GONE
    probe.wait_for(lambda: "stopped: no target for" in example.log)
    commands.clear()
    probe.pass_time(1, lambda: None)
    assert all(command == Twist() for command in commands)

    hall.places["red"] = PLACES["red"]
    probe.wait_for(lambda: commands and commands[-1].linear.x > 0.5)
    assert box_of(probe.boxes[-1]).iou(hall.box("red")) > 0.5
    example.popen.kill()
    probe.wait_for(lambda: commands[-1] == Twist())
