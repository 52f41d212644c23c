"""A spider of someone else's, which makes some requests under the add-on."""

import scrapy
from scrapy.crawler import CrawlerRunner

ADDON = {"ADDONS": {"occam_crawler.Addon": 500}}


class OwnSpider(scrapy.Spider):
    name = "own"

    async def start(self):
        self.got, self.lost = {}, {}
        for url, options in self.requests.items():
            yield scrapy.Request(url, errback=self.failed, cb_kwargs={"asked": url}, **options)

    def parse(self, response, asked):
        self.got[asked] = response

    def failed(self, failure):
        assert failure.request.cb_kwargs["asked"] not in self.lost
        self.lost[failure.request.cb_kwargs["asked"]] = failure.value


async def run(place, requests, settings=None, **attributes):
    playbooks = {f"127.0.0.{n}": {"delay_seconds": 0.05} for n in (1, 2)}
    runner = CrawlerRunner(place.settings(settings, playbooks) | ADDON)
    crawler = runner.create_crawler(OwnSpider)
    await runner.crawl(crawler, requests=requests, **attributes)
    return crawler.spider
