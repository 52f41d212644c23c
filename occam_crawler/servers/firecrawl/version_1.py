"""Version 1 of the API, as a translation of its requests to version 2 and of the answers back."""

import json
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from inspect import iscoroutinefunction
from typing import Any, NamedTuple, cast

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import Message

from occam_crawler.config.seeds import parse_seed
from occam_crawler.errors import BadInput
from occam_crawler.servers.firecrawl.bodies import good, json_body
from occam_crawler.urls.parsing import path_of

Fields = dict[str, Any]

_FORMATS = {
    "screenshot@fullPage": ("screenshot", None),
    "extract": ("json", "extract"),
    "json": ("json", "jsonOptions"),
    "changeTracking": ("changeTracking", "changeTrackingOptions"),
}
"""For a format, its name in version 2 and the option that has its settings."""
_DEEPEST = 1000


def page_options(given: Fields) -> Fields:
    options = dict(given)
    if options.pop("parsePDF", None) is False:
        options["parsers"] = []
    if isinstance(names := options.get("formats"), list):
        options["formats"] = [_format(name, options) for name in names]
    return options


def _format(name: object, options: Fields) -> object:
    """Return a format as an object, whose settings are taken out of `options`."""
    if not (isinstance(name, str) and name in _FORMATS):
        return name
    kind, option = _FORMATS[name]
    settings = options.pop(option, None) if option else {"fullPage": True}
    if not isinstance(settings, dict | None):
        raise BadInput(f"{option}: expected a JSON object")
    return {**(settings or {}), "type": kind}


def _with_scrape_options(given: Fields) -> Fields:
    nested = given.get("scrapeOptions")
    return given | ({"scrapeOptions": page_options(nested)} if isinstance(nested, dict) else {})


def map_options(given: Fields) -> Fields:
    options = dict(given)
    options.pop("useIndex", None)  # There is no index, so every map is fresh.
    if options.pop("ignoreSitemap", None):
        options["sitemap"] = "skip"
    if options.pop("sitemapOnly", None):
        options["sitemap"] = "only"
    return options


def crawl_options(given: Fields) -> Fields:
    options = _with_scrape_options(given)
    if options.pop("ignoreSitemap", None):
        options["sitemap"] = "skip"
    if options.pop("allowBackwardLinks", None) and options.get("crawlEntireDomain") is None:
        options["crawlEntireDomain"] = True
    levels, excluded = options.pop("maxDepth", None), options.get("excludePaths") or []
    if levels is not None and isinstance(excluded, list):
        options["excludePaths"] = [*excluded, _deeper_than(levels, options)]
    return options


def _deeper_than(levels: object, options: Fields) -> str:
    """Return an expression for the paths that have more than `levels` parts beyond the URL's.

    `maxDepth` counts those parts, and `maxDiscoveryDepth` counts links.
    """
    if not isinstance(levels, int) or levels < 0:
        raise BadInput("maxDepth: expected a whole number")
    path = path_of(parse_seed(str(options.get("url", "")), "url").url)
    parts = sum(map(bool, path.split("/"))) + min(levels, _DEEPEST)
    origin = "[^/]*//[^/]*" if options.get("regexOnFullURL") else ""
    return f"^{origin}(?:/[^/?#]+){{{parts + 1}}}"


def _document(document: Fields) -> Fields:
    """A job's status cannot tell which name the client gave the format, so it has both."""
    return document | ({"extract": document["json"]} if "json" in document else {})


def _scraped(answer: Fields) -> Fields:
    return answer | {"data": _document(answer["data"])}


def _mapped(answer: Fields) -> Fields:
    return answer | {"links": [link["url"] for link in answer["links"]]}


def _searched(answer: Fields) -> Fields:
    return answer | {"data": list(map(_document, answer["data"].get("web", [])))}


def _status(answer: Fields) -> Fields:
    """Leave out a `next` that is null, which the JavaScript client would try to fetch."""
    present = {name: value for name, value in answer.items() if value is not None}
    return present | {"data": list(map(_document, answer["data"]))}


class _Translation(NamedTuple):
    request: Callable[[Fields], Fields] | None = None
    answer: Callable[[Fields], Fields] | None = None


_TRANSLATIONS: Mapping[tuple[str, str], _Translation] = {
    ("POST", "/scrape"): _Translation(page_options, _scraped),
    ("POST", "/map"): _Translation(map_options, _mapped),
    ("POST", "/search"): _Translation(_with_scrape_options, _searched),
    ("POST", "/crawl"): _Translation(crawl_options),
    ("GET", "/crawl/{id}"): _Translation(answer=_status),
    ("DELETE", "/crawl/{id}"): _Translation(),
    ("GET", "/crawl/{id}/errors"): _Translation(),
    ("POST", "/batch/scrape"): _Translation(page_options),
    ("GET", "/batch/scrape/{id}"): _Translation(answer=_status),
    ("DELETE", "/batch/scrape/{id}"): _Translation(),
    ("GET", "/batch/scrape/{id}/errors"): _Translation(),
}


def version_1_routes(routes: Sequence[Route]) -> Iterator[Route]:
    """Yield a route under /v1 for each of version 2's that it has."""
    for route in routes:
        path = route.path.removeprefix("/v2")
        for method in route.methods or ():
            if (method, path) not in _TRANSLATIONS:
                continue
            # Version 1 of the JavaScript client asks for a job's errors with DELETE.
            methods = [method, "DELETE"] if path.endswith("/errors") else [method]
            endpoint = _Translated(route.endpoint, _TRANSLATIONS[method, path])
            yield Route(f"/v1{path}", endpoint.answer, methods=methods)


class _Translated(NamedTuple):
    endpoint: Callable[[Request], Any]
    translation: _Translation

    async def answer(self, request: Request) -> Response:
        if self.translation.request:
            body = await json_body(request)
            if not isinstance(body, dict):
                raise BadInput("expected a JSON object")
            request = _with_body(request, self.translation.request(body))
        response = await self._in_version_2(request)
        if response.status_code != 200 or not self.translation.answer:
            return response
        return await run_in_threadpool(_rewritten, response, self.translation.answer)

    def _in_version_2(self, request: Request) -> Awaitable[Response]:
        if iscoroutinefunction(self.endpoint):
            return cast("Awaitable[Response]", self.endpoint(request))
        return run_in_threadpool(self.endpoint, request)


def _rewritten(response: Response, translate: Callable[[Fields], Fields]) -> Response:
    return good(**translate(json.loads(bytes(response.body))))


def _with_body(request: Request, fields: Fields) -> Request:
    """Return the request with another body. It still hears when its client goes away."""
    body = json.dumps(fields, ensure_ascii=False, separators=(",", ":")).encode()
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def receive() -> Message:
        return unread.pop() if unread else await request.receive()

    return Request(request.scope, receive)
