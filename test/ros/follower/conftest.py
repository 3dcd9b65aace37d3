import itertools

import pytest
from drlis_tracker_ros.msg import Target
from graph import header_at


@pytest.fixture
def observe(probe):
    """Publishes a target that is 4 m away and to the left. Its stamps are far from this machine's clock."""
    targets, indices = probe.node.create_publisher(Target, "target", 5), itertools.count()
    plain = {"number": 1, "confidence": 0.9, "bearing": (-0.28, 0.0, 0.96), "range": 4.0}
    return lambda **fields: targets.publish(Target(**{"header": header_at(next(indices)), **plain, **fields}))
