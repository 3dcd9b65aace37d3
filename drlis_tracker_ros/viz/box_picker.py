"""Letting the user draw a box on an image with the mouse."""

from __future__ import annotations

import math
from functools import cached_property
from typing import Any

from ..core.errors import InputError
from ..core.frame import Frame, Pixels
from ..core.geometry import Box, checked_box
from .display import Display

OFF_CANVAS = (-9.0,) * 4
"""The corners at which the rectangle is kept while it is not shown."""
CLICK_PIXELS = 5


class Drag:
    """The rectangle that the user drags on a display with the left mouse button."""

    def __init__(self, display: Display) -> None:
        self._display, self._corners = display, list(OFF_CANVAS)
        self._outline = display.canvas.create_rectangle(*self._corners, outline="#3cdc5a", width=2)
        display.canvas.bind("<ButtonPress-1>", lambda event: self._move(event.x, event.y, event.x, event.y))
        display.canvas.bind("<B1-Motion>", lambda event: self._move(*self._corners[:2], event.x, event.y))

    def box(self) -> Box | None:
        """Returns the rectangle in image pixels. If it is too small to track, rings the bell and returns `None`."""
        x0, y0, x1, y1 = (value / self._display.scale for value in self._corners)
        try:
            return checked_box((min(x0, x1), min(y0, y1), abs(x1 - x0), abs(y1 - y0)), *self._display.size)
        except InputError:
            self._display.root.bell()
            return None

    def click(self) -> tuple[float, float] | None:
        """Returns the point in image pixels, if the mouse has hardly moved since it was pressed."""
        x0, y0, x1, y1 = self._corners
        return (
            (x0 / self._display.scale, y0 / self._display.scale)
            if math.dist((x0, y0), (x1, y1)) < CLICK_PIXELS
            else None
        )

    def erase(self) -> None:
        self._move(*OFF_CANVAS)

    def _move(self, *corners: float) -> None:
        self._corners = list(corners)
        self._display.canvas.coords(self._outline, *corners)


class BoxPicker:
    """Shows images and asks the user to draw a box on each. The window opens when it is first needed."""

    @cached_property
    def display(self) -> Display:
        return Display("drlis")

    def first_box(self, frame: Frame) -> Box:
        """Asks for the target to track. Raises an `InputError` if there is no screen or the user quits."""
        try:
            _, box = self.ask(frame.bgr(), "drag a box around the target | Enter: go | q: quit", "q")
        except InputError as error:
            raise InputError(f"give the target with --box X,Y,W,H, as there is no mouse to draw it ({error})") from None
        if box is None:
            raise InputError("no box was drawn")
        return box

    def ask(self, image: Pixels, hint: str, keys: str) -> tuple[str, Box | None]:
        """Waits until the user confirms a box with Enter or presses one of `keys`, and returns the key and the box.

        Closing the window or pressing Escape counts as `q`.
        """
        display = self.display
        if not display.is_open:
            return "q", None
        root = display.root
        root.deiconify()
        root.title(f"drlis: {hint}")
        display.show(image)
        drag, pressed = Drag(display), []

        def press(event: Any) -> None:
            pressed.append("q" if event.keysym == "Escape" else event.keysym.lower())
            root.quit()

        root.bind("<Key>", press)
        root.focus_force()
        while display.is_open:
            root.mainloop()
            key = pressed.pop() if pressed else ""
            box = drag.box() if key in ("return", "kp_enter", "space") else None
            if box or (len(key) == 1 and key in keys):
                drag.erase()
                root.title("drlis: working")
                root.update()
                return key, box
        return "q", None

    def close(self) -> None:
        if "display" in vars(self):
            self.display.close()
