"""The add-on in someone else's spider, under Scrapy's own scheduler."""

import json
import signal
from pathlib import Path

import pytest
from pytest_twisted import ensureDeferred

from occam_crawler import AccessFailed
from tests.support import pages
from tests.support.crawling import finish
from tests.support.own_spider import run
from tests.support.system import wait_until
from tests.support.web import Reply, in_turn, redirect, text


@pytest.mark.slow
@ensureDeferred
async def test_callbacks_get_real_content_and_errbacks_the_attempts(web, place, browser):
    def members(hit):
        return (
            pages.article() if hit.from_browser and "member=7" in hit.cookie else pages.SOFT_BLOCK
        )

    site = web({"/a/": redirect("/a/in"), "/a/in": members, "/b/": pages.CAPTCHA})
    climbing = {"meta": {"mine": 1, "cookiejar": 7}, "priority": 5, "cookies": {"member": "7"}}
    spider = await run(
        place, {site.url("/a/"): climbing, site.url("/b/"): {}, site.url("/gone"): {}}
    )

    (response,) = spider.got.values()
    assert response.meta["access_outcome"].outcome == "success_real_content"
    assert (
        response.meta["mine"],
        response.meta["cookiejar"],
        response.meta["access_strategy"],
    ) == (1, 7, "playwright")
    assert response.request.priority >= 5 and response.css("h1::text").get() == "Harbour"
    assert [isinstance(error, AccessFailed) for error in spider.lost.values()] == [True, True]
    assert [attempt.strategy for attempt in spider.lost[site.url("/b/")].attempts] == [
        "http",
        "playwright",
        "stealth",
    ]
    stats = spider.crawler.stats.get_stats()
    assert (stats["access/escalations"], stats["access/rung/stealth"]) == (3, 1)
    assert stats["access/outcome/challenge_not_cleared"] == 3
    assert [item["url"] for item in place.json("monkey", "list")] == [site.url("/b/")]
    assert Path(place.json("monkey", "next")["screenshot_path"]).read_bytes().startswith(b"\x89PNG")


@ensureDeferred
async def test_files_forms_and_requests_that_opt_out_pass_through(web, place):
    image = b"\x89PNG" + bytes(200_000)
    site = web(
        {
            "/data": text('{"error": "access denied"}', "application/json"),
            "/image": text(image, "image/png"),
            "/order": pages.SOFT_BLOCK,
            "/ack": "",
            "/raw": in_turn(Reply("", 500), pages.SOFT_BLOCK),
            "/handled": Reply("", 404),
        }
    )
    post = {"method": "POST", "body": "n=1"}
    requests = {
        "/data": {},
        "/image": {},
        "/order": post,
        "/ack": post,
        "/raw": {"meta": {"access_skip": True}},
    }
    requests["/handled"] = {"meta": {"handle_httpstatus_list": [404]}}
    spider = await run(place, {site.url(path): options for path, options in requests.items()})

    assert spider.got[site.url("/data")].json() == {"error": "access denied"}
    assert spider.got[site.url("/image")].body == image
    assert "has been blocked" in spider.got[site.url("/raw")].text
    assert spider.got[site.url("/handled")].status == 404
    assert list(spider.lost) == [site.url("/order")] and len(site.hits("/order")) == 1


@ensureDeferred
async def test_the_users_settings_and_offsite_filter_still_hold(web, place, browser):
    other = web({"*": pages.article()}, "127.0.0.2")
    flaky = in_turn(pages.SOFT_BLOCK, redirect(other.url()))
    site = web(
        {"/robots.txt": text("User-agent: *\nDisallow: /"), "/": pages.article(), "/flaky": flaky}
    )
    settings = {"ROBOTSTXT_OBEY": False, "USER_AGENT": "mine", "OCCAM_ALLOW_PRIVATE": "127.0.0.2"}
    spider = await run(
        place, {site.url(): {}, site.url("/flaky"): {}}, settings, allowed_domains=["127.0.0.1"]
    )
    assert list(spider.got) == [site.url()]
    assert {hit.agent for hit in site.log if not hit.from_browser} == {"mine"}
    assert len(site.hits("/flaky")) == 2 and other.log == []


@pytest.mark.slow
def test_it_works_from_custom_settings_under_runspider(web, place, browser):
    site = web({"/": pages.shell(links=["/next"]), "/next": pages.article("Next")})
    spider = place.write(
        "lone.py",
        f"""import scrapy
class Lone(scrapy.Spider):
    name = "lone"
    start_urls = [{site.url()!r}]
    custom_settings = {{"ADDONS": {{"occam_crawler.Addon": 500}}}}
    def parse(self, response):
        yield {{"heading": response.css("h1::text").get()}}
        yield from response.follow_all(css="a")
""",
    )
    done = place.scrapy("runspider", spider, "-o", "-:json", env={"SCRAPY_SETTINGS_MODULE": None})
    assert json.loads(done.stdout) == [{"heading": "Harbour"}, {"heading": "Next"}]
    assert "Warning" not in done.stderr


@pytest.mark.slow
def test_under_jobdir_a_url_that_is_waiting_at_ctrl_c_is_fetched_by_the_next_run(web, place):
    site = web(
        {
            "/": pages.article(links=["/flaky"]),
            "/flaky": in_turn(Reply("", 500), pages.article("Back")),
        }
    )
    spider = place.write(
        "lone.py",
        f"""import scrapy
class Lone(scrapy.Spider):
    name = "lone"
    start_urls = [{site.url()!r}]
    custom_settings = {{"ADDONS": {{"occam_crawler.Addon": 500}}, "JOBDIR": "job"}}
    def parse(self, response):
        yield from response.follow_all(css="a", callback=self.found, cb_kwargs={{"n": 7}})
    def found(self, response, n):
        yield {{"n": n, "attempts": len(response.meta["access_attempts"])}}
""",
    )
    flags = place.flags(playbooks={site.host: {"delay_seconds": 4}})
    command, env = ["runspider", spider, "-o", "-:json", *flags], {"SCRAPY_SETTINGS_MODULE": None}
    process = place.start(*command, env=env)
    wait_until(lambda: site.hits("/flaky"))
    process.send_signal(signal.SIGINT)
    assert json.loads(finish(process).stdout) == []

    runs = [json.loads(place.scrapy(*command, env=env).stdout) for _ in range(2)]
    assert runs == [[{"n": 7, "attempts": 2}], []]
    first, second = site.hits("/flaky")
    assert second.at - first.at >= 4


@ensureDeferred
async def test_one_request_can_say_what_it_expects(web, place, browser):
    draw = "<script>document.querySelector('main').id = 'drawn'</script>"
    site = web({"*": pages.document("Harbour", pages.article_body("Harbour") + draw)})
    requests = {site.url("/a/"): {}, site.url("/b/"): {"meta": {"access_expect": "#drawn"}}}
    spider = await run(place, requests)
    rungs = {url: response.meta["access_strategy"] for url, response in spider.got.items()}
    assert rungs == {site.url("/a/"): "http", site.url("/b/"): "playwright"}
