"""The routes, and the status that each kind of error gets."""

import re
from functools import partial

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from occam_crawler.config.options import Options
from occam_crawler.errors import BadInput, StorageError
from occam_crawler.masking import mask
from occam_crawler.reading.engine import Engine
from occam_crawler.servers.busy import Busy
from occam_crawler.servers.firecrawl.account import account_routes
from occam_crawler.servers.firecrawl.change_tracking import ChangeTracker
from occam_crawler.servers.firecrawl.crawls import Crawls
from occam_crawler.servers.firecrawl.follow_ups import FollowUps
from occam_crawler.servers.firecrawl.formats import NEEDS_A_MODEL
from occam_crawler.servers.firecrawl.reads import Reads
from occam_crawler.servers.firecrawl.searches import Searches
from occam_crawler.servers.firecrawl.version_1 import version_1_routes
from occam_crawler.servers.guards import error_response
from occam_crawler.servers.jobs import CrawlJobs, NoSuchJob
from occam_crawler.servers.page_copies import PageCopies
from occam_crawler.servers.web_search import SearchEngine, SearchFailed
from occam_crawler.urls.addresses import AddressRules

_STATUSES = {
    BadInput: 400,
    NoSuchJob: 404,
    TimeoutError: 408,
    Busy: 429,
    Exception: 500,
    SearchFailed: 503,
    StorageError: 507,
}
_SERVED = "/v2/scrape, /v2/search, /v2/map, /v2/crawl, /v2/batch/scrape and /v2/parse"
_NEEDS_A_MODEL = re.compile(r"/v[12]/(extract|agent|deep-research|llmstxt|crawl/params-preview)\b")
_USE_A_SCHEMA = f"it {NEEDS_A_MODEL}. For a page's data, scrape it with a json format and a schema"


def new_app(engine: Engine, jobs: CrawlJobs, session: str | None, options: Options) -> Starlette:
    tracker = ChangeTracker(PageCopies(options.state_dir / "changes.db"), engine, session)
    follow_ups = FollowUps(jobs, tracker, AddressRules(options.allow_private))
    reads, crawls = Reads(engine, session, tracker), Crawls(jobs, follow_ups)
    searches = Searches(SearchEngine(options.search_url), reads)
    routes = [
        Route("/v2/search", searches.search, methods=["POST"]),
        Route("/v2/scrape", reads.scrape, methods=["POST"]),
        Route("/v2/map", reads.map, methods=["POST"]),
        Route("/v2/parse", reads.parse, methods=["POST"]),
        Route("/v2/crawl/active", crawls.active, methods=["GET"]),
    ]
    for path, start in (("/v2/crawl", crawls.crawl), ("/v2/batch/scrape", crawls.batch)):
        routes += [
            Route(path, start, methods=["POST"]),
            Route(path + "/{id}", crawls.status, methods=["GET"]),
            Route(path + "/{id}", crawls.cancel_or_delete, methods=["DELETE"]),
            Route(path + "/{id}/errors", crawls.errors, methods=["GET"]),
        ]
    routes += [*version_1_routes(routes), *account_routes()]
    app = Starlette(routes=routes)
    app.add_exception_handler(HTTPException, _refused)
    for kind, status in _STATUSES.items():
        app.add_exception_handler(kind, partial(_failed, status))
    return app


def _failed(status: int, request: Request, error: Exception) -> Response:
    return error_response(status, mask(str(error)) or type(error).__name__)


def _refused(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    if error.status_code not in (404, 405):
        return error_response(error.status_code, error.detail)
    route = f"{request.method} {request.url.path[:100]}"
    if _NEEDS_A_MODEL.match(request.url.path):
        return error_response(error.status_code, f"{route} is not supported: {_USE_A_SCHEMA}")
    return error_response(error.status_code, f"{route} is not supported; use {_SERVED}")
