"""A program that uses every name of release 3890b5a, and prints what it gets. Never adapt it.

Arguments: a site's origin, and a scratch folder.
"""

import dataclasses
import json
import pickle
import sys
from importlib import import_module

import scrapy
from occam_crawler.access.content import Content
from occam_crawler.access.markers import Markers, Phrase, Strength, Vendor, Wall, bundled_markers
from occam_crawler.access.plan import (
    AccessPlan,
    Adapter,
    BackendPolicy,
    EscalationMode,
    HostSettings,
    Source,
)
from scrapy.crawler import CrawlerProcess
from scrapy.settings import Settings
from scrapy.utils.misc import load_object

import occam_crawler
from occam_crawler import (
    AccessAttempt,
    AccessFailed,
    AccessOutcome,
    Addon,
    BadInput,
    Outcome,
    ReadFailure,
    ReadResult,
    read,
)
from occam_crawler.access.attempts import Action, Decision
from occam_crawler.access.classifier import Hints, classify
from occam_crawler.access.outcomes import Flag, Reason
from occam_crawler.access.page import Markup, Page
from occam_crawler.access.policy import TABLE, Budget, Move, Row, decide, row_for
from occam_crawler.access.strategies import Strategy

MIDDLEWARES = [
    f"occam_crawler.middlewares.{path}"
    for path in (
        "start.StartMiddleware",
        "scope.ScopeMiddleware",
        "identity.IdentityMiddleware",
        "policy.PolicyMiddleware",
        "classifier.ClassifierMiddleware",
        "pacing.PacingMiddleware",
        "robots.RobotsMiddleware",
        "retry.RetryMiddleware",
        "redirects.MetaRefreshMiddleware",
        "redirects.RedirectMiddleware",
        "compression.CompressionMiddleware",
        "cache.CacheMiddleware",
    )
]
COMPONENTS = [
    f"occam_crawler.{path}"
    for path in (
        "Addon",
        "addon.Addon",
        "middlewares.timers.Timers",
        "middlewares.handover.Handover",
        "browser.handler.LadderDownloadHandler",
        "crawl.terminal.Terminal",
        "scheduler.FrontierScheduler",
        "exporters.TextCsvExporter",
        "items.PageItem",
        "pipelines.discovery.DiscoveryPipeline",
        "pipelines.monkey.MonkeyPipeline",
        "pipelines.manifest.ManifestPipeline",
        "spiders.site.SiteSpider",
        "reader.ReadResult",
        "errors.BadInput",
        "runtime.exceptions.AccessFailed",
    )
]
origin, scratch = sys.argv[1:]
shown = {}

shown["names"] = dict.fromkeys(occam_crawler.__all__, True)
shown["classes"] = {path: callable(load_object(path)) for path in MIDDLEWARES + COMPONENTS}
shown["commands"] = [
    import_module(f"occam_crawler.commands.{name}").Command.__name__
    for name in ("classify", "crawl", "monkey", "read", "report", "session")
]
enums = (Outcome, Reason, Flag, Action, Strategy, Wall, Strength, Adapter)
shown["enums"] = {
    kind.__name__: {member.name: member.value for member in kind}
    for kind in (*enums, BackendPolicy, EscalationMode)
}

body = b"<title>Rope</title><nav>Menu</nav><div id=a><h1>Rope</h1><p>Sold by the <a href=m>metre"
page = Page("http://a.test/x/", body, 200, {"content-type": "text/html"}, False, "#a", ("nav",))
assert isinstance(page.markup, Markup) and isinstance(page.content, Content)
shown["page"] = [
    [page.media_type, page.is_html, page.limit_passed, page.title, page.forwards_to],
    [page.links(), page.labelled_links(), page.markdown, page.utf8_html().decode()],
    [page.header_lines, page.inline_script, page.machinery, page.markup.title],
    [page.content.text, page.content.words, page.content.root.tag],
]
own = Markers((Phrase(Wall.BLOCK, Strength.TITLES, "rope"),), (Vendor("acme", ("text/html",)),))
hints = (None, Hints(["by the"], False, False), Hints(markers=own + bundled_markers()))
shown["verdicts"] = [dataclasses.asdict(classify(page, each)) for each in hints]

plans = [
    AccessPlan(),
    AccessPlan(Strategy.HTTP, Strategy.STEALTH, 4, 2, 1.0, BackendPolicy.HTTP_THEN_BROWSER),
    AccessPlan(escalation_mode=EscalationMode.STATIC, source=Source(Adapter.NPM, "http://a.test")),
    AccessPlan(patient_mode=True, settings=HostSettings(1.0, user_agent="mine")),
]
shown["plans"] = [[dataclasses.asdict(p), p.rungs, p.initial_strategy] for p in plans]
shown["table"] = {}
for (outcome, reason), row in TABLE.items():
    verdict = pickle.loads(pickle.dumps(AccessOutcome(outcome, reason)))
    attempt = AccessAttempt(1, Strategy.parse("requests"), "", 0, verdict)
    decisions = [decide([attempt], plan, Budget(jitter=0.5)) for plan in plans]
    assert row == row_for(verdict) == Row(Move[row.move.name], row.queues, row.counts, row.wall)
    assert isinstance(decisions[0], Decision)
    shown["table"][verdict.label] = [
        [row.move.name, row.queues, row.counts, row.wall, verdict.ok, attempt.backend],
        [dataclasses.asdict(decision) for decision in decisions],
    ]

settings = {"OCCAM_ALLOW_PRIVATE": ["127.0.0.1"], "OCCAM_STATE_DIR": f"{scratch}/state"}
got, refused = (read(origin + p, backend_policy="http", settings=settings) for p in ("/", "/gone"))
assert isinstance(got, ReadResult) and isinstance(refused.failure, ReadFailure)
shown["read"] = [
    [got.ok, got.markdown, got.backend, got.requested_url, got.final_url, len(got.attempts)],
    dataclasses.asdict(refused.failure),
]
try:
    read("ftp://a.test/")
except BadInput as error:
    shown["bad input"] = str(error)


class OwnPolicy(load_object("occam_crawler.middlewares.policy.PolicyMiddleware")):
    async def process_response(self, request, response):
        shown["subclass saw"] = self.crawler.spider.name
        return await super().process_response(request, response)


class Shop(scrapy.Spider):
    name = "shop"

    async def start(self):
        for path, meta in (
            ("/", {"access_strategy": "http"}),
            ("/no/", {}),
            ("/reports/", {}),
            ("/gone", {"access_skip": True, "handle_httpstatus_all": True}),
        ):
            yield scrapy.Request(origin + path, errback=self.failed, meta=meta)

    def parse(self, response):
        meta = response.meta
        shown[response.url] = "access_outcome" in meta and [
            dataclasses.asdict(meta["access_outcome"]),
            [meta["access_strategy"], len(meta["access_attempts"]), meta["access_page"].markdown],
        ]

    def failed(self, failure):
        error = failure.check(AccessFailed) and failure.value
        shown[error.url] = [error.outcome.label, len(error.attempts)]


# A project that names the components: it turns some off, moves one, and puts its own for another.
guest = {
    "ADDONS": {Addon: 500},
    "DOWNLOADER_MIDDLEWARES": {
        "occam_crawler.middlewares.robots.RobotsMiddleware": None,
        "occam_crawler.middlewares.identity.IdentityMiddleware": 341,
        "occam_crawler.middlewares.policy.PolicyMiddleware": None,
        OwnPolicy: 583,
    },
    "EXTENSIONS": {
        "occam_crawler.middlewares.handover.Handover": None,
        "occam_crawler.middlewares.timers.Timers": 5,
    },
    "DOWNLOAD_HANDLERS": {"http": "occam_crawler.browser.handler.LadderDownloadHandler"},
}
project = Settings(settings | {"EXTENSIONS": {"occam_crawler.crawl.terminal.Terminal": None}})
project.setmodule("occam_crawler.settings")
process = CrawlerProcess({"LOG_LEVEL": "WARNING"})
shop = scrapy.crawler.Crawler(Shop, settings | guest | {"LOG_LEVEL": "WARNING"}, init_reactor=True)
site = scrapy.crawler.Crawler(load_object("occam_crawler.spiders.site.SiteSpider"), project)
process.crawl(shop)
process.crawl(site, seeds=origin, out=f"{scratch}/out", max_depth=0)
process.start()
shown["stats"] = {k: v for k, v in shop.stats.get_stats().items() if k.startswith("access/")}
shown["site"] = site.stats.get_value("item_scraped_count")
print(json.dumps(shown))
