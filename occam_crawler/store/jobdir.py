"""Our objects in a JOBDIR's pickles, where a spider may put them: in meta, cb_kwargs or its state.

A pickle names each class by its module, and modules move. So today's pickles name only
`occam_crawler._unpickle`, and those of earlier releases are migrated as they load. Scrapy calls
`pickle` itself and takes no hook, so both are arranged for the whole process, once it has a JOBDIR.
"""

import copyreg
import sys
from collections.abc import Mapping
from dataclasses import MISSING, fields, is_dataclass
from enum import Enum
from functools import cache
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from inspect import signature
from types import ModuleType, SimpleNamespace
from typing import Any

from occam_crawler.analysis.extras import Extras
from occam_crawler.analysis.result import ShortText
from occam_crawler.policy.attempts import Action, Decision
from occam_crawler.policy.strategies import Strategy
from occam_crawler.store.formats import JOBDIR_OBJECT
from occam_crawler.verdict.outcomes import Flag, Reason

_PACKAGE = "occam_crawler"
_PUBLIC_CLASSES = (
    "AccessAttempt",
    "AccessOutcome",
    "Outcome",
    "PageAnalysis",
    "ReadFailure",
    "ReadResult",
)
# Those that the public ones hold. The keys are stored, so they stay when a class is renamed.
_INNER_CLASSES: Mapping[str, type] = {
    "Action": Action,
    "Decision": Decision,
    "Extras": Extras,
    "Flag": Flag,
    "Reason": Reason,
    "ShortText": ShortText,
    "Strategy": Strategy,
}
_REMOVED_PACKAGES = ("access", "ladder", "reader", "runtime", "sources")
_IF_NOT_STORED = {"confidence": None}
"""What a field is in an object from before it existed, where that is not its default."""


@cache
def prepare_pickling() -> None:
    """Pickle our objects without their modules' names, and accept the names of removed modules."""
    for name in (*_PUBLIC_CLASSES, *_INNER_CLASSES):
        _pickle_as(name)
    sys.meta_path.append(_RemovedModules())


def _class_named(name: str) -> Any:
    return _INNER_CLASSES.get(name) or getattr(import_module(_PACKAGE), name)


def _pickle_as(name: str) -> None:
    unpickle = vars(import_module(_PACKAGE))["_unpickle"]

    def reduce(value: Any) -> tuple[Any, ...]:
        return unpickle, (JOBDIR_OBJECT.stamp({"class": name, "value": _value_of(value)}),)

    copyreg.pickle(_class_named(name), reduce)


def _value_of(stored: Any) -> Any:
    """Return an enum member's value, or the fields of a dataclass or a named tuple."""
    if isinstance(stored, Enum):
        return stored.value
    if is_dataclass(stored):
        return {field.name: getattr(stored, field.name) for field in fields(stored)}
    return dict(zip(stored.__match_args__, stored, strict=True))


def restore(stored: Mapping[str, Any]) -> Any:
    """Return the object that was pickled after `prepare_pickling`."""
    data = JOBDIR_OBJECT.read(stored, "JOBDIR")
    kind, value = _class_named(data["class"]), data["value"]
    if issubclass(kind, Enum):
        return kind(value)
    known = signature(kind).parameters  # A field may have been removed since.
    return kind(**{name: value[name] for name in value if name in known})


# The pickles of earlier releases.


class Unpickled:
    """Stands in for an object of a class that was never public, such as a climb or its plan."""

    arguments: tuple[Any, ...]

    def __new__(cls, *arguments: Any) -> "Unpickled":
        made = super().__new__(cls)
        made.arguments = arguments
        return made

    def __setstate__(self, state: Any) -> None:
        """Take the attributes that have names. A frozen dataclass with slots gives a bare list."""
        if isinstance(state, dict):
            vars(self).update(state)

    def __reduce__(self) -> tuple[Any, ...]:
        return SimpleNamespace, (), vars(self)


class _RemovedModules(MetaPathFinder, Loader):
    """Answers for the modules that old pickles name, with a successor to each of their classes."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        package, _, inside = name.partition(".")
        if package == _PACKAGE and inside.partition(".")[0] in _REMOVED_PACKAGES:
            return ModuleSpec(name, self, is_package=True)
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = _successor


@cache
def _successor(name: str) -> Any:
    """Return what an old pickle is to call in place of the class that had this name."""
    if not name.lstrip("_")[:1].isupper():
        raise AttributeError(name)
    if name not in (*_PUBLIC_CLASSES, *_INNER_CLASSES, "AccessFailed"):
        return Unpickled
    kind = _class_named(name)
    if issubclass(kind, Exception):  # It was stored with its message, which __init__ does not take.
        return type(name, (), {"__new__": lambda _, *args: kind.__new__(kind, *args)})
    if is_dataclass(kind):
        return type(name, (), {"__new__": lambda _: _with_defaults(kind)})
    return kind


def _with_defaults(kind: Any) -> Any:
    """Return a dataclass's object for a pickle to fill in, which may lack the later fields."""
    made = object.__new__(kind)
    for field in fields(kind):
        default = field.default if field.default_factory is MISSING else field.default_factory()
        if default is not MISSING:
            object.__setattr__(made, field.name, _IF_NOT_STORED.get(field.name, default))
    return made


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
    return meta
