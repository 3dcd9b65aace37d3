"""A single-target tracker for ROS 2. Importing this package loads neither rclpy nor torch."""

from __future__ import annotations

from importlib import import_module
from pkgutil import extend_path
from typing import TYPE_CHECKING, Any

# The generated `msg` package exists only in the installed copy. This lets a checkout find it too.
__path__ = extend_path(__path__, __name__)

__all__ = ["Action", "Box", "Estimate", "InputError", "Tracker", "create_tracker"]

if TYPE_CHECKING:
    from .core.errors import InputError
    from .core.geometry import Box
    from .core.tracker import Action, Estimate, Tracker
    from .registry import create_tracker
else:
    _MODULE_OF = {
        "Action": ".core.tracker",
        "Box": ".core.geometry",
        "Estimate": ".core.tracker",
        "InputError": ".core.errors",
        "Tracker": ".core.tracker",
        "create_tracker": ".registry",
    }

    def __getattr__(name: str) -> Any:
        """Imports a public name on first use, so that a command can handle Ctrl-C before OpenCV has loaded."""
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_MODULE_OF[name], __name__), name)
