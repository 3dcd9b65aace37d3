"""The errors that the package raises on purpose. Commands and nodes show an `InputError` without a traceback."""

NO_TARGET = "there is no target yet: call init(image, box) before update(image)"
"""The message of the error that every tracker raises when `update` is called before `init`."""


class InputError(ValueError):
    """Something that the user gave cannot be used. The message names the cause."""


class DeviceError(RuntimeError):
    """The GPU failed. The tracker catches this error and continues on the CPU."""
