"""Stock Scrapy following links and saving the HTML, with or without scrapy-playwright.

Arguments: the output folder, the seeds, both concurrencies, and perhaps a browser's path, or the
word `markdown` to save what Trafilatura makes of each page as well.
"""

import sys
from hashlib import sha1
from pathlib import Path
from urllib.parse import urlsplit

import scrapy
from scrapy.crawler import CrawlerProcess
from scrapy.linkextractors import LinkExtractor
from stock_settings import stock_settings

out, seeds, concurrency, per_host, *browser = sys.argv[1:]
writes_markdown = browser == ["markdown"]
if writes_markdown:
    import trafilatura

    browser = []
AGENT = (
    "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) "
    "Chrome/140.0.0.0 Safari/537.36"
)
settings = stock_settings(concurrency, per_host)
meta = {}
if browser:
    handler = "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"
    meta = {"playwright": True}
    settings |= {
        "DOWNLOAD_HANDLERS": {"http": handler},
        "USER_AGENT": AGENT,
        # Its retry of a 403 is what lets a script check's cookie do its work.
        "RETRY_HTTP_CODES": [403, 429, 500, 502, 503],
        "RETRY_TIMES": 3,
        "COOKIES_ENABLED": False,
        "PLAYWRIGHT_PROCESS_REQUEST_HEADERS": None,
        "PLAYWRIGHT_CONTEXTS": {"default": {"user_agent": AGENT}},
        "PLAYWRIGHT_ABORT_REQUEST": lambda request: (
            request.resource_type in ("image", "media", "font")
        ),
        "PLAYWRIGHT_LAUNCH_OPTIONS": {
            "executable_path": browser[0],
            "args": [
                "--disable-blink-features=AutomationControlled",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.*",
            ],
        },
    }


class Peer(scrapy.Spider):
    name = "peer"
    allowed_domains = tuple(urlsplit(seed).hostname for seed in seeds.split(","))
    links = LinkExtractor()

    async def start(self):
        for seed in seeds.split(","):
            yield scrapy.Request(seed, meta=meta)

    def parse(self, response):
        name = sha1(response.url.encode()).hexdigest()
        Path(out, f"{name}.html").write_bytes(response.body)
        if writes_markdown:
            markdown = trafilatura.extract(
                response.text, response.url, output_format="markdown", include_links=True
            )
            Path(out, f"{name}.md").write_text(markdown or "")
        if writes_markdown and "/p/" in response.url:
            return  # The real pages' own links lead off the benchmark's sites.
        for link in self.links.extract_links(response):
            yield scrapy.Request(link.url, meta=meta)


Path(out).mkdir(parents=True)
process = CrawlerProcess(settings)
process.crawl(Peer)
process.start()
