"""The add-on only adds: a project gets with it what it got without, and gets no wall."""

import copy
import logging
import pickle
from collections import Counter

import pytest
import scrapy
from pytest_twisted import ensureDeferred
from scrapy.crawler import CrawlerRunner
from scrapy.exceptions import CannotResolveHostError, IgnoreRequest
from scrapy.http.request import NO_CALLBACK
from scrapy.spidermiddlewares.httperror import HttpError
from scrapy_playwright.page import PageMethod
from twisted.python.failure import Failure

from occam_crawler import AccessFailed
from occam_crawler.fetch.internals.middlewares import use_bundled_suffix_list
from occam_crawler.store.state.folder import MAX_SCREENSHOTS, save_screenshot
from tests.support import pages, shop
from tests.support.own_spider import ADDON, run
from tests.support.walls import checked
from tests.support.web import RESET, Reply, in_turn, redirect, text

PLAYWRIGHT = "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"


async def crawl(spider, settings, **attributes):
    use_bundled_suffix_list()
    quiet = {"TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False}
    runner = CrawlerRunner(quiet | settings)
    crawler = runner.create_crawler(spider)
    await runner.crawl(crawler, **attributes)
    return crawler


@pytest.mark.slow
@pytest.mark.parametrize("cached", [False, True])
@ensureDeferred
async def test_a_varied_project_gets_the_same_with_it_and_without(web, place, caplog, cached):
    async def story(name, addons):
        site, runs = web(shop.routes()), []
        cache = {"HTTPCACHE_ENABLED": cached, "HTTPCACHE_DIR": str(place.path / name / "cache")}
        for number in range(1 + cached):
            files = {"FILES_STORE": str(place.path / name / str(number))}
            settings = place.settings(cache | files | addons)
            crawler = await crawl(shop.Shop, settings, origin=site.origin)
            stats = crawler.stats.get_stats().items()
            own = {k: v for k, v in stats if k.startswith(("retry/", "httperror/", "file_"))}
            errors = Counter(r.name for r in caplog.records if r.levelno >= logging.ERROR)
            runs += [crawler.spider.seen, own, errors]
            caplog.clear()
        # Twisted sends a request again by itself if the connection that was reset was an old one.
        return runs, Counter((h.method, h.path, h.body) for h in site.hits() if h.path != "/reset")

    without, with_it = await story("without", {}), await story("with", ADDON)
    assert sum(without[0][0].values()) > 30 and "Account sid=1" in str(without[0][0])
    for then, now in zip([*without[0], without[1]], [*with_it[0], with_it[1]], strict=True):
        assert now == then


@pytest.mark.slow
@ensureDeferred
async def test_no_wall_reaches_a_callback_and_each_drop_is_logged(web, place, browser, caplog):
    saw = []

    class Watch:
        def process_response(self, request, response):
            saw.append(response.url)
            return response

    site = web(
        {
            "/robots.txt": text("User-agent: *\nDisallow: /e/"),
            "/a/": pages.SOFT_BLOCK,
            "/b/": redirect("/login"),
            "/login": pages.LOGIN,
            "/c/": Reply(pages.CAPTCHA, 403),
            "/d/": redirect("http://10.0.0.1/"),
        }
    )
    urls = [site.url(f"/{part}/") for part in "abcde"]
    requests = {url: {} for url in (*urls, "http://nowhere.test/")}
    settings = {"DOWNLOADER_MIDDLEWARES": {Watch: 543}, "RETRY_ENABLED": False}
    spider = await run(place, requests, settings)

    assert spider.got == {} and len(spider.lost) == 6
    assert all(isinstance(error, AccessFailed) for error in spider.lost.values())
    forbidden, unknown = spider.lost[site.url("/c/")], spider.lost["http://nowhere.test/"]
    assert isinstance(forbidden, HttpError) and forbidden.response.status == 403
    assert (forbidden.outcome.reason, len(forbidden.attempts)) == ("captcha", 3)
    assert isinstance(unknown, CannotResolveHostError) and unknown.outcome.reason == "dns_failure"
    assert not isinstance(unknown, IgnoreRequest)
    assert {site.url("/a/"), site.url("/login"), site.url("/c/")} <= set(saw)
    warnings = [r.getMessage() for r in caplog.records if r.levelno == logging.WARNING]
    assert [url for url in urls if not any(url in line for line in warnings)] == []


@pytest.mark.slow
@pytest.mark.parametrize("has_browser", [True, False])
@ensureDeferred
async def test_a_shell_that_no_browser_fills_comes_as_it_was_served(
    web, place, browser, has_browser
):
    state = '<div id=root></div><script id=state>var state = {"price": 7}</script>'
    site = web({"/": redirect("/app"), "/app": pages.document("App", state)})
    settings = {} if has_browser else {"OCCAM_BROWSER_PATH": str(place.path / "none")}
    (response,) = (await run(place, {site.url(): {}}, settings)).got.values()
    assert (response.url, response.text) == (site.url("/app"), site.routes["/app"])
    assert response.meta["redirect_urls"] == [site.url()]
    assert response.meta["access_outcome"].outcome == "thin_content"


@pytest.mark.slow
@ensureDeferred
async def test_a_media_pipeline_gets_the_file_or_a_failure(web, place, browser):
    class Files(scrapy.Spider):
        name = "files"

        async def start(self):
            yield {"file_urls": [site.url("/a/report.pdf"), other.url("/b/report.pdf")]}
            request = scrapy.Request(other.url("/inline"), NO_CALLBACK)
            self.page = await self.crawler.engine.download_async(request)

    site = web({"*": checked(200, text(shop.PDF, "application/pdf"))})
    other = web({"/inline": checked(403), "*": pages.CAPTCHA}, "127.0.0.2")
    settings = {
        "ITEM_PIPELINES": {"scrapy.pipelines.files.FilesPipeline": 1},
        "FILES_STORE": str(place.path / "files"),
        "OCCAM_ALLOW_PRIVATE": "127.0.0.0/24",
    }
    crawler = await crawl(Files, place.settings(settings | ADDON))
    assert [path.read_bytes() for path in place.path.glob("files/*/*")] == [shop.PDF]
    assert crawler.spider.page.css("h1::text").get() == "Harbour"


@pytest.mark.slow
@pytest.mark.parametrize("handlers", [{}, {"http": PLAYWRIGHT}])
@ensureDeferred
async def test_scrapy_playwrights_meta_works_beside_the_ladder(web, place, browser, handlers):
    class Clicks(scrapy.Spider):
        name = "clicks"

        async def start(self):
            self.got = {}
            methods = [PageMethod("click", "button"), PageMethod("evaluate", "6 * 7")]
            meta = {"playwright": True, "playwright_include_page": True}
            yield scrapy.Request(site.url(), meta=meta | {"playwright_page_methods": methods})
            yield scrapy.Request(site.url("/wall"), meta={"playwright": True})
            yield scrapy.Request(site.url("/app/"))

        async def parse(self, response):
            self.got[response.url] = response.css("h1::text").get()
            if page := response.meta.get("playwright_page"):
                self.got["page"] = (
                    await page.title(),
                    response.meta["playwright_page_methods"][1].result,
                )
                await page.close()

    button = "<button onclick=\"document.querySelector('h1').innerText = 'Clicked'\">Go</button>"
    page = pages.article().replace("</main>", f"{button}</main>")
    site = web({"/": page, "/wall": pages.SOFT_BLOCK, "/app/": pages.shell("Drawn")})
    settings = {
        "DOWNLOAD_HANDLERS": handlers,
        "PLAYWRIGHT_LAUNCH_OPTIONS": {"executable_path": browser},
    }
    crawler = await crawl(Clicks, place.settings(settings | ADDON))
    assert crawler.spider.got == {
        site.url(): "Clicked",
        "page": ("Harbour", 42),
        site.url("/app/"): "Drawn",
    }


@pytest.mark.slow
@ensureDeferred
async def test_a_rendered_page_is_cached_and_a_wall_is_not(web, place, browser):
    site = web({"/a/": redirect("/a/app"), "/a/app": pages.shell(), "/b/": pages.LOGIN})
    cache = {"HTTPCACHE_ENABLED": True, "HTTPCACHE_DIR": str(place.path / "cache")}
    for _ in range(2):
        site.log.clear()
        spider = await run(place, {site.url("/a/"): {}, site.url("/b/"): {}}, cache)
        assert [r.css("h1::text").get() for r in spider.got.values()] == ["Harbour"]
    assert site.paths == ["/b/"]


@pytest.mark.slow
@ensureDeferred
async def test_a_walled_part_spends_its_budget_and_an_apis_refusals_do_not(web, place, browser):
    def answer(hit):
        if hit.path.startswith("/api/"):
            return shop.as_json({"error": "forbidden"}, 403)
        return pages.CAPTCHA if hit.path.startswith("/shut/") else pages.article()

    site = web({"*": answer})
    requests = {site.url(f"/{part}/{n}"): {} for part in ("shut", "api", "open") for n in range(60)}
    spider = await run(place, requests, {"CONCURRENT_REQUESTS": 8})
    asked = Counter(hit.path.split("/")[1] for hit in site.hits())
    assert (asked["api"], asked["open"], len(spider.got)) == (60, 60, 60)
    assert asked["shut"] <= 20 and len([hit for hit in site.log if hit.from_browser]) == 2
    assert len(place.json("monkey", "list")) == 60


@pytest.mark.slow
@ensureDeferred
async def test_refusals_among_answers_or_that_a_spider_reads_cost_it_no_request(
    web, place, browser
):
    refusal = Reply(pages.FORBIDDEN, 403)
    site = web({"*": lambda hit: shop.as_json({}) if hit.path.endswith("-0") else refusal})
    requests = {site.url(f"/some/{n}-{n % 2}"): {} for n in range(40)}
    requests |= {
        site.url(f"/all/{n}"): {"meta": {"handle_httpstatus_list": [403]}} for n in range(20)
    }
    spider = await run(place, requests, {"CONCURRENT_REQUESTS": 2})
    assert Counter(response.status for response in spider.got.values()) == {200: 20, 403: 20}


@pytest.mark.slow
@ensureDeferred
async def test_a_sign_in_form_behind_a_check_can_be_filled_in(web, place, browser):
    class Member(scrapy.Spider):
        name = "member"

        async def start(self):
            yield scrapy.Request(site.url("/login"), self.sign_in)

        def sign_in(self, response):
            field = response.css("[type=password]::attr(name)").get()
            yield scrapy.Request(response.url, method="POST", body=f"{field}=right")

        def parse(self, response):
            self.heading = response.css("h1::text").get()

    site = web({path: checked(403, page) for path, page in shop.routes().items()})
    crawler = await crawl(Member, place.settings(ADDON))
    assert crawler.spider.heading == "Account cleared=yes; sid=1"


@pytest.mark.slow
@ensureDeferred
async def test_a_browser_has_the_cookies_that_the_project_has_now(web, place, browser):
    class Member(scrapy.Spider):
        name = "member"

        async def start(self):
            self.got = []
            for value in ("guest", "ada"):
                request = scrapy.Request(site.url(f"/{value}"), cookies={"sid": value})
                response = await self.crawler.engine.download_async(request)
                self.got.append(response.css("h1::text").get())
            yield {}

    site = web({"*": lambda hit: pages.shell(hit.cookie)})
    crawler = await crawl(Member, place.settings(ADDON | {"OCCAM_ALLOW_PRIVATE": site.host}))
    assert crawler.spider.got == ["sid=guest", "sid=ada"]


@ensureDeferred
async def test_a_form_that_the_spider_came_for_reaches_its_callback(web, place):
    form = "<form method=post><input name=user><input type=password><button>Log in</button></form>"
    product = pages.document("Rope | Chandler", f"<h1>Rope</h1><p>Log in to see prices.</p>{form}")
    routes = {"/admin/": redirect("/admin/login/?next=/admin/"), "/rope": product}
    site = web(routes | {"*": pages.LOGIN})
    urls = list(map(site.url, ["/admin/", "/my-account/", "/members", "/rope"]))
    spider = await run(place, {url: {} for url in urls})
    assert spider.lost == {} and all(spider.got[url].css("form") for url in urls)


@pytest.mark.slow
@ensureDeferred
async def test_the_json_in_a_shell_outlasts_its_rendering(web, place, browser):
    data = '<script id=data type="application/json">{"price": 7}</script>'
    data += """<div id=more data-page='{"n": 1}'></div>"""
    draw = f"document.body.innerHTML = {pages.script_text(pages.article_body('Rope'))}"
    site = web({"/": pages.document("App", f"<div id=root></div>{data}<script>{draw}</script>")})
    (response,) = (await run(place, {site.url(): {}})).got.values()
    assert response.css("h1::text").get() == "Rope"
    assert response.css("#data::text, #more::attr(data-page)").getall() == [
        '{"price": 7}',
        '{"n": 1}',
    ]


@pytest.mark.slow
@ensureDeferred
async def test_a_refused_picture_starts_no_browser_and_waiting_is_no_exception(web, place, browser):
    limited = in_turn(Reply("", 429, {"Retry-After": "1"}), pages.article())
    site = web(
        {"/robots.txt": text("User-agent: *\nDisallow: /no"), "/0": limited, "*": pages.article()}
    )
    site.routes["/a.png"] = Reply(pages.FORBIDDEN, 403)
    urls = map(site.url, ["/a.png", "/no", *(f"/{n}" for n in range(20))])
    spider = await run(place, {url: {} for url in urls}, {"CONCURRENT_REQUESTS_PER_DOMAIN": 1})
    assert len(spider.got) == 20 and not any(hit.from_browser for hit in site.log)
    stats = spider.crawler.stats.get_stats()
    assert {name: n for name, n in stats.items() if "exception" in name or "robotstxt" in name} == {
        "downloader/exception_count": 1,
        "downloader/exception_type_count/scrapy.exceptions.IgnoreRequest": 1,
        "robotstxt/forbidden": 1,
        "robotstxt/request_count": 1,
        "robotstxt/response_count": 1,
        "robotstxt/response_status_count/200": 1,
    }


@ensureDeferred
async def test_an_errbacks_failure_can_be_pickled_and_copied(web, place):
    site = web({"/wall": pages.LOGIN, "/reset": RESET})
    urls = [*map(site.url, ["/wall", "/reset", "/gone"]), "http://nowhere.test/"]
    spider = await run(place, {url: {} for url in urls}, {"RETRY_ENABLED": False})
    assert len(spider.lost) == 4
    for error in spider.lost.values():
        if isinstance(error, HttpError):  # Its request names a callback, which holds the spider.
            error.response = error.response.replace(request=None)
        for again in (
            pickle.loads(pickle.dumps(Failure(error))).value,
            copy.copy(error),
            copy.deepcopy(error),
        ):
            assert type(again) is type(error) and again.outcome == error.outcome


def test_only_the_latest_screenshots_are_kept(place):
    paths = [
        save_screenshot(place.state, f"http://a.test/{n}", b"png")
        for n in range(MAX_SCREENSHOTS + 20)
    ]
    assert all(paths) and len(list(place.state.rglob("*.png"))) == MAX_SCREENSHOTS
