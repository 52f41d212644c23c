"""A program that uses what the released user docs show, and prints what it gets. Never adapt it.

Arguments: a site's origin, and a scratch folder.
"""

import asyncio
import dataclasses
import json
import sys

import scrapy
from scrapy.crawler import Crawler, CrawlerProcess
from scrapy.settings import Settings
from scrapy.spiderloader import SpiderLoader

import occam_crawler
from occam_crawler import AccessFailed, BadInput, Outcome, ReadFailure, ReadResult, read

origin, scratch = sys.argv[1:]
shown = {
    "names": {name: bool(getattr(occam_crawler, name)) for name in occam_crawler.__all__},
    "outcomes": {member.name: member.value for member in Outcome},
}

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


async def with_a_reader():
    async with occam_crawler.Reader(settings) as reader:
        results = [each async for each in reader.read_many([origin], timeout=60)]
    return [[r.title, r.html, r.links, r.metadata, r.content_type, r.screenshot] for r in results]


if "Reader" in shown["names"]:
    shown["reader"] = asyncio.run(with_a_reader())
    body = b"<title>Rope</title><nav>Menu</nav><h1>Rope</h1><p>Sold by the <a href=m>metre</a>."
    page = occam_crawler.judge_page(body, "http://a.test/x/", status=200, headers={})
    shown["judged"] = [page.outcome.label, page.title, page.markdown, page.links, page.text_hash]
    asyncio.set_event_loop(asyncio.new_event_loop())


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
            [meta["access_strategy"], len(meta["access_attempts"])],
        ]

    def failed(self, failure):
        error = failure.check(AccessFailed) and failure.value
        shown[error.url] = [error.outcome.label, len(error.attempts)]


own = {"ADDONS": {"occam_crawler.Addon": 500}, "ROBOTSTXT_OBEY": False, "LOG_LEVEL": "WARNING"}
project = Settings(settings | {"FEEDS": {f"{scratch}/feed.jsonl": {"format": "jsonl"}}})
project.setmodule("occam_crawler.settings")
process = CrawlerProcess({"LOG_LEVEL": "WARNING"})
shop = Crawler(Shop, settings | own, init_reactor=True)
process.crawl(shop)
site = Crawler(SpiderLoader(project).load("site"), project)
process.crawl(site, seeds=origin, out=f"{scratch}/out", max_depth=0)
process.start()
shown["stats"] = {k: v for k, v in shop.stats.get_stats().items() if k.startswith("access/")}
with open(f"{scratch}/feed.jsonl") as feed:  # noqa: PTH123
    (item,) = map(json.loads, feed)
shown["item"] = {name: v for name, v in item.items() if name != "attempts" and "_at" not in name}
print(json.dumps(shown))
