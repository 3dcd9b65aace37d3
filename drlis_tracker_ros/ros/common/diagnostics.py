"""A node's entry on /diagnostics."""

from __future__ import annotations

from collections.abc import Mapping

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node
from std_msgs.msg import Header

TOPIC = "/diagnostics"
PERIOD_SECONDS = 0.95
"""By convention the period is one second. This is a little less, so that the jitter of a node's timer skips none."""


def diagnostics_message(
    node: Node, level: bytes, message: str, hardware: str, values: Mapping[str, object]
) -> DiagnosticArray:
    """Returns one entry under the node's name."""
    status = DiagnosticStatus(
        level=level,
        name=node.get_fully_qualified_name().lstrip("/"),
        message=message,
        hardware_id=hardware,
        values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
    )
    return DiagnosticArray(header=Header(stamp=node.get_clock().now().to_msg()), status=[status])
