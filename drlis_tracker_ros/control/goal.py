"""What an application asks of the follower for one spell of following."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

from ..core.errors import InputError
from ..settings import FollowerSettings


@dataclass
class Goal:
    """The fields of action/FollowTarget.action. A value that is not allowed raises `InputError`."""

    distance: float = 0.0
    max_speed: float = 0.0
    keep_alive_timeout: float = 0.0
    kept_alive_at: float = 0.0
    """When the goal began, or its last keep-alive arrived, in seconds on the steady clock."""

    def __post_init__(self) -> None:
        for name in ("distance", "max_speed", "keep_alive_timeout"):
            if not 0 <= (value := getattr(self, name)) < math.inf:
                raise InputError(f"{name} is {value:g}, but must be 0 or a positive number")
        self.applied_to(FollowerSettings())

    def applied_to(self, settings: FollowerSettings) -> FollowerSettings:
        """Returns the settings with the goal's distance, and with its top speed if that is lower."""
        max_speed = min(self.max_speed or math.inf, settings.max_speed)
        return replace(settings, distance=self.distance or settings.distance, max_speed=max_speed)

    def has_expired(self, now: float) -> bool:
        return 0 < self.keep_alive_timeout < now - self.kept_alive_at
