"""Keeps the demo, the benchmarks and the tests apart from a robot's ROS graph. It imports nothing from ROS."""

from __future__ import annotations

import os
import random


def private_graph() -> dict[str, str]:
    """Environment variables that keep DDS on this machine, in a domain that is not the robot's."""
    taken = os.environ.get("ROS_DOMAIN_ID", "0")
    domain = random.SystemRandom().choice([str(domain) for domain in range(60, 100) if str(domain) != taken])
    local = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_STATIC_PEERS": "", "ROS_DISCOVERY_SERVER": ""}
    if os.environ.get("ROS_DISTRO") == "humble":
        local["ROS_LOCALHOST_ONLY"] = "1"
    return {"ROS_DOMAIN_ID": domain, **local}
