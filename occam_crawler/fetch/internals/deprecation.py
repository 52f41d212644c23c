"""Sparing Scrapy's start a search through every module's source file.

For each deprecated class that it defines, Scrapy calls `inspect.stack()` and `inspect.getmodule()`
to learn which module asked. Its TLS modules define three, which takes a fifth of a second.
"""

import inspect
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType, ModuleType, SimpleNamespace

from scrapy.utils import deprecate


@contextmanager
def quick_deprecated_classes() -> Iterator[None]:
    """Answer those two calls from the caller's frame, which gives the same module."""
    stand_in = SimpleNamespace(**vars(inspect) | {"stack": _stack, "getmodule": _module_of})
    vars(deprecate)["inspect"] = stand_in
    try:
        yield
    finally:
        vars(deprecate)["inspect"] = inspect


def _stack() -> list[tuple[FrameType]]:
    return [(sys._getframe(1),), (sys._getframe(2),)]


def _module_of(frame: FrameType) -> ModuleType | None:
    return sys.modules.get(frame.f_globals["__name__"])
