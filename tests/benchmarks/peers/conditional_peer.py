"""Stock Scrapy sending conditional requests and doing nothing with the answers.

Arguments: a JSON file of URLs with their ETags, and both concurrencies.
"""

import json
import sys
from pathlib import Path

import scrapy
from scrapy.crawler import CrawlerProcess
from stock_settings import stock_settings

etags, concurrency, per_host = sys.argv[1:]


class Peer(scrapy.Spider):
    name = "peer"
    handle_httpstatus_list = (304,)

    async def start(self):
        for url, etag in json.loads(Path(etags).read_text()).items():
            yield scrapy.Request(url, headers={"If-None-Match": etag})

    def parse(self, response):
        assert response.status == 304


process = CrawlerProcess(stock_settings(concurrency, per_host))
process.crawl(crawler := process.create_crawler(Peer))
process.start()
sys.exit(bool(crawler.stats.get_value("spider_exceptions/count")))
