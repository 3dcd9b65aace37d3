"""What the tracker tells the follower about one frame."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from numpy.typing import ArrayLike


class TargetReport(NamedTuple):
    """The content of a `Target` message, without ROS. msg/Target.msg explains the fields."""

    stamp: int = 0
    number: int = 0
    session: int = 0
    lost: bool = False
    confidence: float = 0.0
    bearing: Sequence[float] = (0.0, 0.0, 0.0)
    range: float = 0.0
    age: float = 0.0
    delay: float = 0.0
    problem: str = ""
    recorded: bool = False
    points: ArrayLike = ()
    view: Sequence[float] = (0.0, 0.0, 0.0, 0.0)
    coverage: float = 0.0
    depth_age: float = 0.0
