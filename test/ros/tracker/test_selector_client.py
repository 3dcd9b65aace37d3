"""The load that the tracker node reports to the selector node."""

import itertools
import time

from drlis_tracker_ros.msg import Load
from graph import header_at, sender
from rosgraph_msgs.msg import Clock


def test_a_fast_simulated_clock_does_not_reach_the_costs(probe, scene, start_node):
    start_node(use_sim_time="true")
    clock, seconds = probe.node.create_publisher(Clock, "/clock", 1), itertools.count(step=30_000)
    loads, send = probe.listen(Load, "load"), sender(probe.camera(), scene)
    probe.start_tracking(scene, send)
    began, loads[:] = time.monotonic(), []
    probe.wait_for(
        lambda: len(loads) > 20, lambda: clock.publish(Clock(clock=header_at(next(seconds)).stamp)) or send(1)
    )
    assert sum(load.seconds for load in loads[5:]) < time.monotonic() - began
    assert all(load.tracking_ms <= load.process_ms + 1 for load in loads)
