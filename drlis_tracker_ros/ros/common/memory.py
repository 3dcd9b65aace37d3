"""Keeps Python's garbage collector out of the way of frames, and gives freed memory back to the system."""

from __future__ import annotations

import ctypes
import gc


def freeze_long_lived_objects() -> None:
    """Hides what exists now from the collector, whose full passes would otherwise walk every module during a frame."""
    gc.freeze()


def release_memory() -> None:
    """Frees whatever is no longer used, including frozen objects. It takes tens of milliseconds."""
    gc.unfreeze()
    gc.collect()
    freeze_long_lived_objects()
    # glibc keeps freed pages in the arena of the thread that allocated them. Other C libraries lack this function.
    if malloc_trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        malloc_trim(0)
