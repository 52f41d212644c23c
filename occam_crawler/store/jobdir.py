"""Reading a JOBDIR from version 0.1, whose pickled requests name classes that have since moved."""

import sys
from types import ModuleType
from typing import Any

# A request's meta can hold a climb with its plan and error, and a page with what was parsed of it.
_OLD_MODULES = (
    *("access.plan", "sources.adapters", "ladder.guest_controller"),
    *("ladder.climb", "ladder.exceptions", "runtime.climb", "runtime.exceptions"),
    *("access.content", "access.page.content", "access.page.metadata"),
    *("access.page.documents", "access.page.converters"),
)


class Unpickled:
    """Stands in for an object of any of those classes, with its arguments and attributes."""

    arguments: tuple[Any, ...]

    def __new__(cls, *arguments: Any) -> "Unpickled":
        made = super().__new__(cls)
        made.arguments = arguments
        return made


class _OldModule(ModuleType):
    def __getattr__(self, name: str) -> type[Unpickled]:
        if name.startswith("__"):
            raise AttributeError(name)
        return Unpickled


def accept_old_pickles() -> None:
    """Let Scrapy's queues load such requests. They call `pickle.loads`, which takes no hook."""
    for name in (f"occam_crawler.{module}" for module in _OLD_MODULES):
        sys.modules.setdefault(name, _OldModule(name))


def drop_page(meta: dict[str, Any]) -> None:
    """Remove the parsed page that earlier releases kept in a request's meta."""
    meta.pop("access_page", None)


def upgraded(meta: dict[str, Any]) -> dict[str, Any]:
    """Return an old request's meta, with its first response as a dictionary.

    The first release's climb is dropped, so that its URL starts again. The second's has the same
    attributes as today's, and is left for the caller to read.
    """
    meta = dict(meta)
    if isinstance(held := meta.get("access_first_response"), Unpickled):
        meta["access_first_response"] = dict(zip(("response", "meta"), held.arguments, strict=True))
    if first := meta.get("access_first_response"):
        drop_page(first["meta"])
    if isinstance(climb := meta.get("access_climb"), Unpickled) and not hasattr(climb, "target"):
        del meta["access_climb"]
    outcomes = [attempt.outcome for attempt in meta.get("access_attempts", ())]
    for outcome in filter(None, (meta.get("access_outcome"), *outcomes)):
        if not hasattr(outcome, "signals"):  # The first release's has two fields fewer.
            object.__setattr__(outcome, "confidence", None)
            object.__setattr__(outcome, "signals", ())
    return meta
