"""The tracker node's lifecycle: what each request does in each state, and that cleaning up frees memory."""

import pytest
from drlis_tracker_ros.msg import TrackingStatus
from graph import sender
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter

from drlis_tracker_ros.benchmark.processes import resident_mb

NEXT_STATES = {
    "unconfigured": {"configure": "inactive", Transition.TRANSITION_CONFIGURE: "inactive"},
    "inactive": {
        **dict.fromkeys(["activate", Transition.TRANSITION_ACTIVATE], "active"),
        **dict.fromkeys(["cleanup", Transition.TRANSITION_CLEANUP], "unconfigured"),
    },
    "active": {"deactivate": "inactive", Transition.TRANSITION_DEACTIVATE: "inactive"},
}
"""For each state, where the transitions that it has lead, apart from shutdown."""
SHUTDOWN_IDS = {
    "unconfigured": Transition.TRANSITION_UNCONFIGURED_SHUTDOWN,
    "inactive": Transition.TRANSITION_INACTIVE_SHUTDOWN,
    "active": Transition.TRANSITION_ACTIVE_SHUTDOWN,
}
PATHS = {"unconfigured": [], "inactive": ["configure"], "active": ["configure", "activate"]}
LABELS = ["configure", "cleanup", "activate", "deactivate", "shutdown"]
INTERNAL_LABELS = ["transition_success", "transition_failure", "transition_error"]
EVERY_REQUEST = [*range(256), *LABELS, *INTERNAL_LABELS, "create", "destroy", "no such transition"]
"""Every id that the message can hold, and every label with some that do not exist."""


@pytest.fixture
def change(probe):
    """Requests transitions by label or by id, and returns whether all of them succeeded."""

    def request(transition):
        named = Transition(label=transition) if isinstance(transition, str) else Transition(id=transition)
        return probe.call(ChangeState, "tracker/change_state", ChangeState.Request(transition=named)).success

    return lambda *transitions: all(map(request, transitions))


@pytest.fixture
def state(probe):
    return lambda: probe.call(GetState, "tracker/get_state", GetState.Request()).current_state.label


@pytest.mark.parametrize("shutdown_by", ["label", "id"])
@pytest.mark.parametrize("start", NEXT_STATES)
def test_every_request_is_answered_in_every_state(start_node, change, state, start, shutdown_by):
    node = start_node(autostart="false", tracker="lk")
    assert change(*PATHS[start])
    for request in EVERY_REQUEST:
        if request in ("shutdown", SHUTDOWN_IDS[start]):
            continue
        expected = NEXT_STATES[start].get(request, start)
        assert (change(request), state()) == (expected != start, expected), request
        if expected != start:
            assert change(next(back for back, goal in NEXT_STATES[expected].items() if goal == start))

    assert change("shutdown" if shutdown_by == "label" else SHUTDOWN_IDS[start])
    assert [request for request in EVERY_REQUEST if change(request)] == []
    assert (state(), node.stop()) == ("finalized", 0)
    assert "Traceback" not in node.log


def test_a_node_that_activated_itself_refuses_configure_and_goes_on_tracking(probe, scene, start_node, change):
    node, send = start_node(), sender(probe.camera(), scene)
    probe.start_tracking(scene, send)
    assert (change(Transition.TRANSITION_CONFIGURE), change("configure")) == (False, False)
    assert "not available" in node.log
    assert probe.answer(send, 1).state == TrackingStatus.TRACKING


def test_a_configure_that_fails_is_answered_with_the_cause_in_the_log(start_node, change, state):
    node = start_node(autostart="false", weights="/nowhere")
    assert (change("configure"), state()) == (False, "unconfigured")
    assert "/nowhere" in node.log


def test_parameters_change_only_between_cleanup_and_configure(probe, scene, start_node, change, state):
    def set_threads():
        request = SetParameters.Request(parameters=[Parameter("threads", value=2).to_parameter_msg()])
        return probe.call(SetParameters, "tracker/set_parameters", request).results[0]

    node, send = start_node(autostart="false"), sender(probe.camera(), scene)
    assert state() == "unconfigured"
    assert change("configure", "activate")
    probe.start_tracking(scene, send)
    assert "clean up" in set_threads().reason
    assert change("deactivate")
    probe.wait_for(lambda: not probe.node.count_subscribers(f"{probe.namespace}/image"))
    assert change("cleanup")
    assert set_threads().successful
    assert change("configure", "activate")
    probe.start_tracking(scene, send)
    assert "with 2 thread" in node.log
    assert change("shutdown")
    assert node.stop() == 0


def test_reconfiguring_frees_the_models_and_the_images(probe, scene, start_node, change):
    node, send = start_node(device="cpu"), sender(probe.camera(), scene)
    tracking_mb, cleaned_mb = [], []
    for _ in range(6):
        probe.start_tracking(scene, send)
        for index in range(1, 70):  # These fill the history of images, so that every cycle holds equally many.
            probe.answer(send, index)
        tracking_mb.append(resident_mb(node.popen.pid))
        assert change("deactivate", "cleanup")
        cleaned_mb.append(resident_mb(node.popen.pid))
        probe.wait_for(lambda: not probe.node.count_subscribers(f"{probe.namespace}/init_box"))
        assert change("configure", "activate")
    assert max(cleaned_mb) < min(tracking_mb) - 30
    assert cleaned_mb[-1] < cleaned_mb[0] + 10
    assert max(tracking_mb) < 1.1 * tracking_mb[0]
