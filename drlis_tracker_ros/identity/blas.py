"""Keeps NumPy's linear algebra on one thread while the identity check runs."""

from __future__ import annotations

from contextlib import AbstractContextManager
from functools import cache

from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)


def one_blas_thread() -> AbstractContextManager[object]:
    """The matrices are too small to gain from threads, and OpenBLAS's idle threads would keep other cores busy."""
    limit: AbstractContextManager[object] = _controller().limit(limits=1, user_api="blas")
    return limit
