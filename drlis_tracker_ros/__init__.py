"""A single-target tracker for ROS 2. Importing it loads neither rclpy nor torch."""

from __future__ import annotations

from importlib import import_module
from pkgutil import extend_path
from typing import TYPE_CHECKING, Any

# The generated `msg` package lies only in the installed copy; this finds it from a checkout too.
__path__ = extend_path(__path__, __name__)

__all__ = ["Action", "Box", "Estimate", "InputError", "Tracker", "create_tracker"]

if TYPE_CHECKING:
    from .errors import InputError
    from .geometry import Box
    from .registry import create_tracker
    from .tracker import Action, Estimate, Tracker
else:

    def __getattr__(name: str) -> Any:
        """Imports on first use, so that a command can handle Ctrl-C before OpenCV has loaded."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        home = {"InputError": ".errors", "Box": ".geometry", "create_tracker": ".registry"}.get(name, ".tracker")
        return getattr(import_module(home, __name__), name)
