import itertools
import signal

import pytest
from drlis_tracker_ros.msg import Load, Selection, TrackingStatus
from graph import sender
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter

from drlis_tracker_ros.trackers.selector.plan import ROWS


@pytest.fixture
def start_selector(start_node):
    return lambda **parameters: start_node(command="selector", **parameters)


@pytest.fixture
def next_frame(probe, scene):
    """Tracking has begun once this is first called. The target then moves back and forth."""
    send, indices = sender(probe.camera(), scene), itertools.cycle([*range(20), *range(20, 0, -1)])
    probe.start_tracking(scene, send)
    return lambda: send(next(indices))


@pytest.fixture
def tracker_node(start_node):
    return start_node(device="cpu")


def set_budget(probe, value):
    request = SetParameters.Request(parameters=[Parameter("cpu_budget", value=value).to_parameter_msg()])
    return probe.call(SetParameters, "selector/set_parameters", request).results[0]


def test_the_budget_chooses_the_tracker_and_tracking_outlives_the_selector(
    tracker_node, next_frame, probe, start_selector
):
    def ran(name):
        """Sends frames at a camera's pace. If they were far apart, DRL-IS would be due on every one."""
        probe.statuses.clear()
        probe.wait_for(lambda: name in (status.tracker for status in probe.statuses), next_frame, rate=50)
        assert {status.state for status in probe.statuses} == {TrackingStatus.TRACKING}

    ran("drlis")
    selector, selections = start_selector(cpu_budget=8), probe.listen(Selection, "selection")
    ran("drlis-large")
    probe.wait_for(lambda: selections, next_frame)
    assert "of a core" in selections[-1].reason
    assert not set_budget(probe, "all").successful
    assert not set_budget(probe, -1.0).successful
    assert set_budget(probe, 0.01).successful
    ran("lk")
    selector.stop(signal.SIGKILL)
    probe.wait_for(lambda: "the selector node is silent" in tracker_node.log, next_frame)
    ran("drlis")
    assert tracker_node.stop() == 0


def test_drlis_runs_often_enough_whatever_the_selection(tracker_node, next_frame, probe):
    selections = probe.node.create_publisher(Selection, "selection", 1)
    never = Selection(choices=["drlis", "lk"], values=[0.0, 1.0] * len(ROWS), charges=[0.0, 0.0], frame_every=1000)
    loads = probe.listen(Load, "load")

    def select_until(condition):
        probe.wait_for(condition, lambda: (selections.publish(never), next_frame()), rate=50)

    select_until(lambda: sum(load.received - load.tracked for load in loads) > 10)
    probe.statuses.clear()
    select_until(lambda: len(probe.statuses) >= 5)
    assert {status.tracker for status in probe.statuses} == {"drlis"}


def test_images_are_skipped_with_a_warning_when_a_plan_would_break_the_budget(tracker_node, next_frame, probe):
    selections, loads = probe.node.create_publisher(Selection, "selection", 1), probe.listen(Load, "load")
    probe.wait_for(
        lambda: "skipping images to keep" in tracker_node.log and sum(one.received - one.tracked for one in loads) > 20,
        lambda: (selections.publish(Selection(tracker="drlis", frame_every=1, cpu_budget=0.001)), next_frame()),
        rate=30,
    )


def test_a_wrong_selection_is_ignored(tracker_node, next_frame, probe):
    selections = probe.node.create_publisher(Selection, "selection", 1)
    probe.wait_for(
        lambda: "puts 'kcf' in charge" in tracker_node.log, lambda: selections.publish(Selection(tracker="kcf"))
    )
    probe.statuses.clear()
    probe.wait_for(lambda: probe.statuses, next_frame)
    assert probe.statuses[-1].state == TrackingStatus.TRACKING


def test_the_selector_names_a_wrong_load_or_policy_and_ends_cleanly(probe, start_selector):
    selector, loads = start_selector(), probe.node.create_publisher(Load, "load", 1)
    probe.wait_for(lambda: "a load needs" in selector.log, lambda: loads.publish(Load()))
    assert selector.stop(signal.SIGTERM) == 0
    broken = start_selector(policy="/no/such.json")
    assert broken.popen.wait(30) == 1
    assert "/no/such.json is not a policy" in broken.log
