"""The errors that are expected. Interfaces show an `InputError` without a traceback."""

NO_TARGET = "there is no target yet: call init(image, box) before update(image)"


class InputError(ValueError):
    """Something that the user gave cannot be used. The message names the cause."""


class DeviceError(RuntimeError):
    """The GPU failed. The tracker catches it, and goes on with the CPU."""
