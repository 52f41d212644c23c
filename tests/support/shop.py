"""An ordinary Scrapy project, and the site that it crawls. It knows nothing of the add-on."""

import json
import time
from collections import Counter

import scrapy
from scrapy.exceptions import IgnoreRequest
from scrapy.http.request import NO_CALLBACK
from scrapy.spidermiddlewares.httperror import HttpError

from tests.support import pages
from tests.support.web import RESET, Reply, free_port, in_turn, redirect, text

PDF = b"%PDF-1.4 " + bytes(range(256)) * 400
CLOSED_PORT = free_port()


def as_json(data, status=200):
    return text(json.dumps(data), "application/json", status)


def routes():
    def login(hit):
        if b"password=right" in hit.body:
            return redirect("/account", **{"Set-Cookie": "sid=1; Path=/"})
        return pages.LOGIN

    def with_token(refusal):
        return lambda hit: as_json({"ok": 1}) if hit.headers["X-Token"] else refusal

    def late(hit):
        time.sleep(1.5)
        return pages.article()

    busy = Reply("<h1>Service Unavailable</h1>", 503)
    refresh = '<meta http-equiv="refresh" content="2; url=/refreshed">'
    return {
        "/login": login,
        "/account": lambda hit: pages.article(f"Account {hit.cookie}"),
        "/api/token": with_token(as_json({"error": "expired"}, 401)),
        "/html/token": with_token(Reply(pages.LOGIN, 401)),
        "/api/forbidden": as_json({"error": "access denied"}, 403),
        "/api/limited": in_turn(Reply("{}", 429, {"Retry-After": "0"}), as_json({"ok": 2})),
        "/order": in_turn(busy, "Thanks"),
        "/ten": in_turn(*[busy] * 7, pages.article("At last")),
        "/once": busy,
        "/down": Reply("Oops", 500),
        "/reset": RESET,
        "/late": late,
        "/handled": Reply("<h1>Not Found</h1>", 404),
        "/soft-404": pages.document(
            "Page not found", "<h1>404</h1><p>This page does not exist.</p>"
        ),
        "/tiny": "ok",
        "/empty": Reply("", 204),
        "/menu": f"<ul>{pages.anchors(['/a', '/b'])}</ul>",
        "/moved": redirect("/it's/here?a=b'c"),
        "/kept": redirect("/nowhere"),
        "/loop": redirect("/loop"),
        "/mail": redirect("mailto:a@example.org"),
        "/offsite": redirect("http://elsewhere.test/"),
        "/refresh": pages.article("Live", head=refresh),
        "/cut": Reply(b"\x1f\x8b\x08 not gzip", 200, {"Content-Encoding": "gzip"}),
        "/report.pdf": text(PDF, "application/pdf"),
        "/direct.pdf": text(PDF, "application/pdf"),
        "/gone.pdf": Reply("", 404),
        "/gone": Reply("<h1>Not Found</h1>", 404),
        "*": lambda hit: pages.article(hit.path),
    }


class RenewToken:
    def process_request(self, request):
        if request.url.endswith("/unwanted"):
            raise IgnoreRequest("not this one")

    def process_response(self, request, response):
        if response.status == 401 and "X-Token" not in request.headers:
            meta = request.meta | {"dont_cache": True}
            return request.replace(headers={"X-Token": "new"}, meta=meta, dont_filter=True)
        return response


class Shop(scrapy.Spider):
    name = "shop"
    allowed_domains = ("127.0.0.1", "nowhere.test")
    custom_settings = {  # noqa: RUF012
        "DOWNLOADER_MIDDLEWARES": {RenewToken: 543},
        "ITEM_PIPELINES": {"scrapy.pipelines.files.FilesPipeline": 1},
        "RETRY_GIVE_UP_LOG_LEVEL": "INFO",
    }

    async def start(self):
        self.seen = Counter()
        self.crawler.signals.connect(self.scraped, scrapy.signals.item_scraped)
        plain = """/api/token /api/forbidden /api/limited /down /reset /gone /soft-404
            /tiny /empty /menu /moved /loop /mail /offsite /refresh /unwanted /direct.pdf"""
        for path in plain.split():
            yield self.request(path)
        for path in ("/html/token", "/cut"):  # The add-on caches no wall, and no broken body.
            yield self.request(path, meta={"dont_cache": True})
        yield self.request("/login", self.sign_in)
        yield self.request("/inline", self.inline)
        yield self.request("/order", method="POST", body="n=1")
        yield self.request("/head", method="HEAD")
        yield self.request("/ten", meta={"max_retry_times": 10})
        yield self.request("/once", meta={"dont_retry": True})
        yield self.request("/late", meta={"download_timeout": 0.5, "max_retry_times": 1})
        yield self.request("/handled", meta={"handle_httpstatus_list": [404]})
        yield self.request("/kept", meta={"dont_redirect": True, "handle_httpstatus_all": True})
        yield self.request("/large", meta={"download_maxsize": 100})
        for url in ("http://nowhere.test/", f"http://127.0.0.1:{CLOSED_PORT}/"):
            yield scrapy.Request(url, errback=self.failed)
        yield {"file_urls": [f"{self.origin}/report.pdf", f"{self.origin}/gone.pdf"]}

    def request(self, path, callback=None, **options):
        return scrapy.Request(self.origin + path, callback, errback=self.failed, **options)

    def note(self, *facts):
        self.seen[repr(facts).replace(self.origin, "")] += 1

    def parse(self, response):
        meta = [response.meta.get(key) for key in ("retry_times", "redirect_urls", "depth")]
        self.note(
            response.url, response.status, response.body, type(response), response.flags, meta
        )

    def sign_in(self, response):
        for password in ("wrong", "right"):
            form = f"{response.css('input::attr(name)').get()}=ada&password={password}"
            yield self.request("/login", method="POST", body=form)

    async def inline(self, response):
        for callback in (None, NO_CALLBACK):
            request = scrapy.Request(f"{self.origin}/gone", callback)
            self.note("inline", (await self.crawler.engine.download_async(request)).status)

    def failed(self, failure):
        response = failure.value.response if failure.check(HttpError) else None
        kind = "IgnoreRequest" if failure.type.__name__ == "AccessFailed" else failure.type.__name__
        self.note(failure.request.url, kind, response and (response.status, response.body))

    def scraped(self, item):
        self.note([file["checksum"] for file in item["files"]])
