"""Dragging a box with the mouse."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from .display import Display
from .errors import InputError
from .frame import Frame, Pixels
from .geometry import Box, checked_box


class Picker:
    """Its window opens at the first question."""

    @cached_property
    def display(self) -> Display:
        return Display("drlis")

    def first_box(self, frame: Frame) -> Box:
        try:
            _, box = self.ask(frame.bgr(), "drag a box around the target | Enter: go | q: quit", "q")
        except InputError as error:
            raise InputError(f"give the target with --box X,Y,W,H, as there is no mouse to draw it ({error})") from None
        if box is None:
            raise InputError("no box was drawn")
        return box

    def ask(self, image: Pixels, hint: str, keys: str) -> tuple[str, Box | None]:
        """Waits for a box and Enter, or for one of `keys`. Closing the window is `q`."""
        display = self.display
        if not display.is_open:
            return "q", None
        root, canvas = display.root, display.canvas
        root.deiconify()
        root.title(f"drlis: {hint}")
        display.show(image)
        outline, corners, pressed = canvas.create_rectangle(-9, -9, -9, -9, outline="#3cdc5a", width=2), [0.0] * 4, []

        def drag(event: Any, start: bool = False) -> None:
            corners[:] = [*((event.x, event.y) if start else corners[:2]), event.x, event.y]
            canvas.coords(outline, *corners)

        def press(event: Any) -> None:
            pressed.append("q" if event.keysym == "Escape" else event.keysym.lower())
            root.quit()

        canvas.bind("<ButtonPress-1>", lambda event: drag(event, start=True))
        canvas.bind("<B1-Motion>", drag)
        root.bind("<Key>", press)
        root.focus_force()
        while display.is_open:
            root.mainloop()
            key, box = pressed.pop() if pressed else "", None
            if key in ("return", "kp_enter", "space"):
                x0, y0, x1, y1 = (value / display.scale for value in corners)
                try:
                    box = checked_box((min(x0, x1), min(y0, y1), abs(x1 - x0), abs(y1 - y0)), *image.shape[1::-1])
                except InputError:
                    root.bell()
            if box or (len(key) == 1 and key in keys):
                canvas.delete(outline)
                root.title("drlis: working")
                root.update()
                return key, box
        return "q", None

    def close(self) -> None:
        if "display" in vars(self):
            self.display.close()
