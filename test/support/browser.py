"""Opens the page in the Chromium that is on the PATH."""

import re
import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
DESKTOP = {"viewport": {"width": 1200, "height": 640}}

expect.set_options(timeout=20_000)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])


def link_in(log):
    """Returns the link that the web node has printed, or None."""
    found = re.search(r"^Open (http\S+)", log, re.MULTILINE)
    return found and found[1]


def on_screen(page, x, y):
    """Converts a pixel of the 640x480 image to a point of the page."""
    area = page.locator("#picture").bounding_box()
    return area["x"] + x * area["width"] / 640, area["y"] + y * area["width"] / 640
