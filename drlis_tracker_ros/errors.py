"""The one error that interfaces show without a traceback."""

NO_TARGET = "there is no target yet: call init(image, box) before update(image)"


class InputError(ValueError):
    """Something that the user gave cannot be used. The message names the cause."""
