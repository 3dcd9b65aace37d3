#!/usr/bin/env python3
"""Picks the nearest person, follows them, and waits for that same person whenever they are lost.

Run it beside `ros2 launch drlis_tracker_ros track.launch.py follow:=true ...`. The robot stops when this program ends.
"""

import time
import uuid
from typing import Any

import rclpy
from drlis_tracker_ros.action import FollowTarget
from drlis_tracker_ros.msg import TrackingStatus
from drlis_tracker_ros.srv import Pick
from rclpy.action import ActionClient
from rclpy.executors import ExternalShutdownException
from unique_identifier_msgs.msg import UUID


def main() -> None:
    rclpy.init()
    node = rclpy.create_node("follow_nearest", namespace="drlis")
    pick, follow = node.create_client(Pick, "pick"), ActionClient(node, FollowTarget, "follow_target")
    status = TrackingStatus()
    node.create_subscription(TrackingStatus, "status", lambda new: setattr(status, "state", new.state), 1)

    # The follower stops a second after these messages do, even if this program is killed.
    goal_id, keep_alive = UUID(), node.create_publisher(UUID, "follow/keep_alive", 1)
    node.create_timer(0.1, lambda: keep_alive.publish(goal_id))

    def wait_for(future: Any) -> Any:
        rclpy.spin_until_future_complete(node, future)
        return future.result()

    pick.wait_for_service()
    follow.wait_for_server()
    while not (reply := wait_for(pick.call_async(Pick.Request(mode=Pick.Request.NEAREST)))).success:
        print(f"waiting: {reply.message}", flush=True)
        time.sleep(1)
    print(reply.message, flush=True)

    while True:
        while status.state != TrackingStatus.TRACKING:
            rclpy.spin_once(node)
        print("following", flush=True)
        goal_id = UUID(uuid=list(uuid.uuid4().bytes))
        goal = FollowTarget.Goal(distance=1.5, max_speed=0.8, keep_alive_timeout=1.0)
        handle = wait_for(follow.send_goal_async(goal, goal_uuid=goal_id))
        result = wait_for(handle.get_result_async()).result
        print(f"stopped: {result.message}", flush=True)
        if result.reason != FollowTarget.Result.LOST_TIMEOUT:
            return  # Someone has stopped the robot or picked another target, which a program must not override.


if __name__ == "__main__":
    try:
        main()
    except (KeyboardInterrupt, ExternalShutdownException):
        print("interrupted")
