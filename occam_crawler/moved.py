"""The released import paths that now lead elsewhere. Programs and settings files hold them."""

import sys
from collections.abc import Mapping
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

_PACKAGE = "occam_crawler."

MODULES: Mapping[str, str | None] = {
    "access.backoff": "access.policy.backoff",
    "access.content": "access.page.content",
    "access.markers": "access.classifier.markers",
    "access.plan": "access.policy.plan",
    "access.ranking": "access.policy.ranking",
    "browser": None,
    "browser.handler": "download.handler",
    "browser.locate": "download.browser.locate",
    "crawl.terminal": "extensions.terminal",
    "middlewares.cache": "middlewares.overrides.cache",
    "middlewares.compression": "middlewares.overrides.compression",
    "middlewares.handover": "extensions.handover",
    "middlewares.redirects": "middlewares.overrides.redirects",
    "middlewares.retry": "middlewares.overrides.retry",
    "middlewares.robots": "middlewares.overrides.robots",
    "middlewares.timers": "extensions.delayed_requests",
    "reader": "reading.read",
    "runtime": None,
    "runtime.climb": "ladder.climb",
    "runtime.exceptions": "ladder.exceptions",
    "runtime.signals": "ladder.signals",
}
"""Each released module, and the one that has its names now. None marks a mere package."""

_ELSEWHERE = {
    "access.plan.Adapter": "occam_crawler.sources.adapters:Adapter",
    "middlewares.timers.Timers": "occam_crawler.extensions.delayed_requests:DelayedRequests",
    # A JOBDIR holds these in its pickled requests, which then start their climb anew.
    "runtime.climb.Climb": "types:SimpleNamespace",
    "runtime.climb.Try": "types:SimpleNamespace",
}


class _MovedModules(MetaPathFinder, Loader):
    def find_spec(self, fullname: str, path: object = None, target: object = None) -> Any:
        old = fullname.removeprefix(_PACKAGE)
        if old == fullname or old not in MODULES:
            return None
        return ModuleSpec(fullname, self, is_package=MODULES[old] is None)

    def exec_module(self, module: ModuleType) -> None:
        old = module.__name__.removeprefix(_PACKAGE)
        if new := MODULES[old]:
            names = vars(import_module(_PACKAGE + new))
            vars(module).update({name: names[name] for name in names if not name.startswith("_")})
        for path, target in _ELSEWHERE.items():
            if path.rpartition(".")[0] == old:
                setattr(module, path.rpartition(".")[2], resolve_name(target))


def keep_importable() -> None:
    sys.meta_path.append(_MovedModules())
