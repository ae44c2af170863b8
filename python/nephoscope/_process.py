"""What a process has one of."""

import functools
import inspect
import json
import os
import sys
import warnings
from collections.abc import Iterable
from typing import Any

from . import _native

DECLARATIONS: dict[str, Any] = json.loads(_native.declarations())


class NephoscopeWarning(UserWarning):
    """Something that you should know about a result. The text is the command line's."""


def warn(messages: Iterable[str]) -> None:
    """Attributes them to the first caller outside this package."""
    level, frame = 1, inspect.currentframe()
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    for message in messages:
        warnings.warn(message, NephoscopeWarning, stacklevel=level)


def threads() -> _native.Threads:
    return _threads_of(os.getpid())


@functools.cache
def _threads_of(process: int) -> _native.Threads:
    """A forked process inherits its parent's pool without the threads, so each has its own."""
    return _native.Threads(_share_of_dask_worker())


def _share_of_dask_worker() -> int:
    """Zero, which stands for every core, outside a worker."""
    try:
        return int(sys.modules["distributed"].get_worker().state.nthreads)
    except (KeyError, ValueError):
        return 0
