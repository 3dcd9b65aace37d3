"""What the nodes need from an executor, checked on each of the two that they may run on."""

import time

import pytest
import rclpy
from graph import qos
from rclpy.action import ActionClient, ActionServer
from rclpy.parameter import Parameter
from rclpy.qos import ReliabilityPolicy
from sensor_msgs.msg import Image
from std_msgs.msg import Empty

from drlis_tracker_ros import InputError
from drlis_tracker_ros.ros.common.executor import call_after_pending
from drlis_tracker_ros.ros.common.resources import NodeResources
from drlis_tracker_ros.ros.common.spinner import Spinner
from drlis_tracker_ros.ros.tracker.camera_input import CameraInput


@pytest.fixture(params=["default", "single_threaded"])
def resources(request, probe, monkeypatch):
    monkeypatch.setenv("DRLIS_EXECUTOR", request.param)
    node = rclpy.create_node("spun", namespace=probe.namespace)
    with NodeResources(node) as resources:
        yield resources
    node.destroy_node()


@pytest.fixture
def spinner(resources):
    with Spinner(resources) as spinner:
        yield spinner


def spin_until(spinner, condition):
    deadline = time.monotonic() + 60
    spinner.spin_until(lambda: condition() or time.monotonic() > deadline)
    assert condition(), "timed out"


@pytest.fixture
def flooded_camera(resources, spinner):
    """A subscriber that takes 20 ms for an image, while five more arrive."""
    publisher = resources.publisher(Image, "image", qos(reliable=False))

    def track(_):
        for _ in range(5):
            publisher.publish(Image())
        time.sleep(0.02)

    camera = CameraInput(resources, "image", False, track)
    spinner.call_every(0.01, lambda: camera.received or publisher.publish(Image()))
    spin_until(spinner, lambda: camera.received)
    return camera


def test_a_timer_gets_its_turn_between_the_images_of_a_flood(spinner, flooded_camera):
    received_at_ticks = []
    spinner.call_every(0.01, lambda: received_at_ticks.append(flooded_camera.received))
    spin_until(spinner, lambda: flooded_camera.received >= 100)
    assert len(set(received_at_ticks)) >= 40
    assert flooded_camera.missed >= 3 * flooded_camera.received


def test_an_action_is_served_during_a_flood(resources, spinner, flooded_camera):
    fibonacci = pytest.importorskip("test_msgs.action").Fibonacci

    def execute(goal):
        goal.publish_feedback(fibonacci.Feedback(sequence=[0]))
        goal.succeed()
        return fibonacci.Result(sequence=[0, 1, 1])

    server, client = ActionServer(resources.node, fibonacci, "f", execute), ActionClient(resources.node, fibonacci, "f")
    resources.callback(server.destroy)
    resources.callback(client.destroy)
    spin_until(spinner, client.server_is_ready)
    received_before, goal = flooded_camera.received, client.send_goal_async(fibonacci.Goal(order=3))
    spin_until(spinner, goal.done)
    result = goal.result().get_result_async()
    spin_until(spinner, result.done)
    assert list(result.result().result.sequence) == [0, 1, 1]
    assert 0 < flooded_camera.received - received_before < 30


def test_timers_run_while_simulated_time_stands_still(resources, spinner):
    resources.node.set_parameters([Parameter("use_sim_time", value=True)])
    clock_readings = []
    spinner.call_every(0.01, lambda: clock_readings.append(resources.node.get_clock().now().nanoseconds))
    spin_until(spinner, lambda: len(clock_readings) >= 3)
    assert set(clock_readings) == {0}


@pytest.mark.parametrize("error", [InputError, KeyboardInterrupt])
@pytest.mark.parametrize("source", ["timer", "subscription", "deferred call"])
def test_an_error_in_a_callback_reaches_the_caller_and_logs_nothing(resources, spinner, capfd, source, error):
    def fail(*_):
        raise error

    publisher, deferred = resources.publisher(Empty, "empty"), resources.while_open(fail)
    resources.subscribe(Empty, "empty", fail)
    causes = {
        "timer": lambda: fail(),
        "subscription": lambda: publisher.publish(Empty()),
        "deferred call": lambda: call_after_pending(resources.node, deferred),
    }
    spinner.call_every(0.01, causes[source])
    with pytest.raises(error):
        spin_until(spinner, lambda: False)
    assert "Exception" not in capfd.readouterr().err


def test_messages_that_were_queued_are_not_delivered_after_closing(resources, spinner):
    publisher, received, ticks = resources.node.create_publisher(Empty, "empty", 10), [], []
    resources.subscribe(Empty, "empty", lambda message: (received.append(message), resources.close()))
    spinner.call_every(0.01, lambda: ticks.append([publisher.publish(Empty()) for _ in range(5)]))
    spin_until(spinner, lambda: received and len(ticks) > 5)
    assert len(received) == 1


def test_a_camera_is_subscribed_to_again_and_gives_the_executor_no_qos_events(resources, spinner, probe):
    """A QoS event that was queued for a destroyed subscription would crash the process under `EventsExecutor`."""
    waitables = list(resources.node.waitables)
    camera = CameraInput(resources, "image", False, lambda _: None)
    assert list(resources.node.waitables) == waitables

    publisher = probe.camera(reliable=True)

    def is_reliable():
        subscribers = probe.node.get_subscriptions_info_by_topic(camera.topic)
        return [info.qos_profile.reliability for info in subscribers] == [ReliabilityPolicy.RELIABLE]

    spinner.call_every(0.05, camera.tick)
    spinner.call_every(0.01, lambda: publisher.publish(Image(data=bytes(640 * 480 * 3))))
    spin_until(spinner, is_reliable)
    received = camera.received
    spin_until(spinner, lambda: camera.received > received)
    assert not [waitable for waitable in resources.node.waitables if waitable not in waitables]
