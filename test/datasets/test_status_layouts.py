"""A bag's `status` messages are read with and without the field that release 0.1.0 lacked."""

from types import SimpleNamespace

import numpy as np
import pytest

from drlis_tracker_ros.datasets.bags.messages import FIRST_STATUS, HEADER, STATUS, TIME, deserialize, typestore


@pytest.mark.parametrize("tracker", ["lk", "ivt", "flow", "drlis"])
@pytest.mark.parametrize(("layout", "more"), [(FIRST_STATUS, ()), (STATUS, (0.75,))])
def test_both_layouts_are_read(layout, more, tracker):
    store = typestore()
    header = store.types[HEADER](store.types[TIME](1, 2), "camera")
    message = store.types[layout](header, 1, np.array([0, 1], np.uint8), 1, 0.5, tracker, *more)
    data = bytes(store.serialize_cdr(message, layout))
    topic = SimpleNamespace(name="/drlis/status", type=STATUS, ros1=False)
    read = deserialize(SimpleNamespace(topic=topic, data=data + bytes(-len(data) % 4)))  # DDS pads to four bytes.
    assert (read.state, read.confidence, read.tracker) == (1, 0.5, tracker)
    assert getattr(read, "identity_confidence", None) == next(iter(more), None)
