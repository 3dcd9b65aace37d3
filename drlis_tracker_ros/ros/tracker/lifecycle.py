"""Makes a lifecycle node answer every request to change its state."""

from __future__ import annotations

from lifecycle_msgs.srv import ChangeState
from rclpy.lifecycle import LifecycleNode


def answer_unavailable_transitions(node: LifecycleNode) -> None:
    """Has `change_state` reply with failure to a transition that the current state does not have.

    rclpy's own callback raises for such a transition id, which ends the node and leaves the caller waiting.
    """
    service = next(service for service in node.services if service.srv_type is ChangeState)
    change_state = service.callback

    def answer(request: ChangeState.Request, response: ChangeState.Response) -> ChangeState.Response:
        try:
            return change_state(request, response)
        except RuntimeError:  # the public base class of rclpy's RCLError
            name = request.transition.label or request.transition.id
            node.get_logger().warning(f"lifecycle transition {name} is not available in this state")
            response.success = False
            return response

    service.callback = answer
