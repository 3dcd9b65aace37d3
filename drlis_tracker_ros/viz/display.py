"""A window for images. It uses Tk, because the OpenCV on robots and servers is often built without a GUI."""

from __future__ import annotations

import cv2

from ..core.errors import InputError
from ..core.frame import Pixels

MAX_SCREEN_SHARE = 0.85
"""The window covers at most this share of the screen's width and height."""
MIN_WIDTH = 640
"""Narrower images are enlarged to this many screen pixels, so that a box can be drawn accurately."""


class Display:
    """A window that shows one image at a time, scaled to fit the screen."""

    def __init__(self, title: str) -> None:
        try:
            import tkinter
        except ImportError:
            raise InputError("a window needs Tk: install python3-tk") from None
        try:
            self.root = tkinter.Tk()
        except tkinter.TclError as error:
            raise InputError(f"cannot open a window: {error}") from None
        self.root.title(title)
        self.root.resizable(False, False)
        self.root.protocol("WM_DELETE_WINDOW", self.close)
        self.canvas = tkinter.Canvas(self.root, highlightthickness=0)
        self.canvas.pack()
        self._picture = tkinter.PhotoImage(master=self.root)
        self.canvas.create_image(0, 0, image=self._picture, anchor="nw")
        self.scale = 1.0
        """The number of screen pixels for each pixel of the image."""
        self.size = 0, 0
        """The width and height of the image that is shown, before scaling."""
        self.is_open = True

    def show(self, image: Pixels) -> None:
        if not self.is_open:
            return
        height, width = image.shape[:2]
        self.size = width, height
        largest_scale = MAX_SCREEN_SHARE * min(
            self.root.winfo_screenwidth() / width, self.root.winfo_screenheight() / height
        )
        self.scale = min(largest_scale, max(MIN_WIDTH / width, 1.0))
        size = round(width * self.scale), round(height * self.scale)
        data = cv2.imencode(".ppm", cv2.resize(image, size))[1].tobytes()
        self._picture.configure(data=data, width=size[0], height=size[1])
        self.canvas.configure(width=size[0], height=size[1])
        self.root.update()

    def close(self) -> None:
        if self.is_open:
            self.is_open = False
            self.root.destroy()
