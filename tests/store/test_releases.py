"""What an earlier release stored opens whole: crawl folders, state and sessions."""

import json
import os
import signal
import time

import pytest

from tests.support import pages
from tests.support.crawling import OK, finish, label
from tests.support.postgres import postgres_server
from tests.support.releases import contains
from tests.support.system import wait_until
from tests.support.web import Reply, redirect, text


@pytest.fixture(params=["sqlite", "postgresql"])
def store(request):
    """The environment, and the crawl's arguments, that choose a back end."""
    if request.param == "sqlite":
        yield {}, {}
        return
    # A server of its own, since all the crawls on one share their state's schema.
    with postgres_server() as server:
        yield {"OCCAM_FRONTIER_URL": server.url, "OCCAM_LEASE_SECONDS": "3"}, {"crawl_id": "old"}


def contents(out):
    return {path: path.read_bytes() for name in ("pages", "rejected") for path in out.files(name)}


@pytest.mark.slow
def test_a_finished_crawl_its_queue_its_memory_and_a_session(web, place, browser, release, store):
    env, arguments = store
    paths = ["/app/", "/gone", "/file", "/members/", "/no/", "/short", "/last"]
    site = web(
        {
            "/robots.txt": text("User-agent: *\nDisallow: /no/"),
            "/": pages.article("Home", [*paths, "http://elsewhere.test/"]),
            "/app/": pages.shell("App"),
            "/app/more": pages.shell("More"),
            "/file": text("%PDF-", "application/pdf"),
            "/members/": lambda hit: (
                pages.article("Members") if "member=7" in hit.cookie else redirect("/login")
            ),
            "/login": pages.LOGIN,
            "/short": pages.document("Shop", "<h1>Shop</h1><p>Rope is in stock today.</p>"),
            "/last": pages.article("Last"),
        }
    )
    cookies = place.write("cookies.txt", "127.0.0.1\tFALSE\t/\tFALSE\t0\tmember\t7\n")
    command, out = place.crawl_command(site.url(), {"OCCAM_WARC": 1}, max_pages=7, **arguments)
    place.scrapy("session", "import", "mine", cookies, env=release)
    place.scrapy(*command, env=env | release)
    questions = (["report", out.path], ["monkey", "list"], ["session", "list"])
    answers = [place.json(*question, env=env | release) for question in questions]
    lines, files, summary, queue = out.lines, contents(out), out.site(site.host), out.monkey
    warc = [record for record in out.warc() if record[0] == "response"]
    assert len(lines) == 7 and len(queue) == 1 and summary["login_deny_rules"]
    site.log.clear()

    assert contains([place.json(*question, env=env) for question in questions], answers)
    place.scrapy("crawl", "site", f"-aout={out.path}", env=env)
    assert site.log == [] and contents(out) == files
    assert contains([out.lines, out.site(site.host), out.monkey], [lines, summary, queue])
    assert contains(json.loads((out.path / "report.json").read_text()), answers[0])
    assert sorted(out.warc()[::2]) == sorted(warc) and not (out.path / ".warc").exists()
    assert all(url.startswith("urn:") for _, url, _ in out.warc()[1::2])

    place.scrapy("crawl", "site", f"-aout={out.path}", "-amax_pages=20", env=env)
    assert place.json("monkey", "retry", "--session", "mine", env=env)["still_queued"] == []
    assert site.paths == ["/last", "/members/"]
    assert (out.verdict(site.url("/members/")), len(out.lines)) == (OK, 8)

    private = env | {"OCCAM_ALLOW_PRIVATE": site.host}
    remembered = place.json("read", site.url("/app/more"), env=private)
    assert [attempt["strategy"] for attempt in remembered["attempts"]] == ["playwright"]


@pytest.mark.slow
def test_a_crawl_that_was_killed_with_urls_leased_waiting_and_queued(web, place, release, store):
    env, arguments = store
    killed = []

    def held(hit):
        wait_until(lambda: killed)
        return pages.article(hit.path)

    rest = [f"/rest/{n}" for n in range(10)]
    site = web(
        {
            "/": pages.article("Home", ["/flaky", "/first", "/held/1", "/held/2", *rest]),
            "/flaky": lambda hit: pages.article("Flaky") if killed else Reply("", 500),
            "/held/1": held,
            "/held/2": held,
            "*": lambda hit: pages.article(hit.path),
        }
    )
    settings, access = {"CONCURRENT_REQUESTS_PER_DOMAIN": 2}, {"delay_seconds": 2}
    command, out = place.crawl_command(site.url(), settings, access=access, **arguments)
    process = place.start(*command, env=env | release)
    wait_until(lambda: site.hits("/held/1") and site.hits("/held/2") and len(out.lines) == 2)
    process.kill()
    killed.append(process.communicate())
    lines, files = out.lines, contents(out)
    orphan = out.path / "pages" / site.host / f"orphan-{os.urandom(8).hex()}.html"
    orphan.write_text("saved, and never recorded")

    place.scrapy("crawl", "site", f"-aout={out.path}", env=env)
    assert [label(line) for line in out.lines] == [OK] * 15
    assert contains(out.lines[:2], lines) and files.items() <= contents(out).items()
    reasons = {
        path: [attempt["outcome"]["reason"] for attempt in out.line(site.url(path))["attempts"]]
        for path in ("/flaky", "/held/1")
    }
    assert reasons == {"/flaky": ["http_500", None], "/held/1": ["lease_expired", None]}
    assert [len(site.hits(path)) for path in ("/", "/first", *rest)] == [1] * 12
    assert not orphan.exists()


@pytest.mark.slow
def test_a_refresh_finds_only_what_the_site_has_changed(web, place, release, store):
    env, arguments = store
    # The first release wrote a power otherwise.
    power = "The area is r<sup>2</sup>."
    paths = ["/same", "/edited", "/gone", "/walled"]
    site = web({path: pages.noted(path, power) for path in paths})
    site.routes["/"] = site.routes["/index.html"] = pages.article("Home", [*paths, "/index.html"])
    command, out = place.crawl_command(site.url(), backend_policy="http", **arguments)
    place.scrapy(*command, env=env | release)
    assert place.json("export", out.path, "--to=all.jsonl", env=env)["rows"] == 5

    site.routes["/edited"] = pages.noted("/edited", f"{power}</p><p>More.")
    site.routes |= {"/gone": None, "/walled": pages.CAPTCHA}
    place.scrapy("refresh", out.path, env=env)
    assert out.changes == {"/edited": "changed", "/gone": "gone", "/walled": "unreachable"}
    edits = [x for x in out.diff(site.url("/edited")).split("\n")[2:] if x.startswith(("+", "-"))]
    assert set(edits) == {"+More.", "+"}
    assert len(out.jsonl("passes/0001.jsonl")) == 6
    out.assert_sound()
    assert "r^2" in out.markdown(site.url("/same"))
    assert place.json("rebuild", out.path, env=env)["failed"] == 0


@pytest.mark.slow
@pytest.mark.parametrize("release", ["4235a4d"], indirect=True)
def test_an_index_that_a_release_fed_is_kept_current(web, place, release, store):
    env, arguments = store
    paths = [f"/{n}" for n in range(8)]
    site = web({path: pages.distinct(path) for path in paths} | {"/": pages.article(links=paths)})
    command, out = place.crawl_command(site.url(), backend_policy="http", **arguments)
    place.scrapy(*command, env=env | release)
    index = {row["id"]: row for row in place.export(out, "--chunk-chars=500", env=env | release)}
    site.routes |= {"/1": None, "/2": pages.distinct("Rewritten")}
    place.scrapy("refresh", out.path, env=env | release)  # Its export is missed.
    site.routes["/3"] = None
    place.scrapy("refresh", out.path, env=env)
    for row in place.export(out, "--chunk-chars=500", "--changed", env=env):
        index[row["id"]] = row if row.pop("op") == "upsert" else None
    whole = {row["id"]: row for row in place.export(out, "--chunk-chars=500", env=env)}
    assert {key: row for key, row in index.items() if row} == whole


PAUSED_SPIDER = """import scrapy
class Paused(scrapy.Spider):
    name = "paused"
    custom_settings = {"ADDONS": {"occam_crawler.Addon": 500}, "JOBDIR": "job"}
    async def start(self):
        yield scrapy.Request(self.url)
    def parse(self, response):
        for link in response.css("a"):
            yield response.follow(link, self.found, meta=response.meta, cb_kwargs={"n": 7})
    def found(self, response, n):
        ok = response.meta["access_outcome"].ok
        yield {"path": response.url.removeprefix(self.url), "n": n, "ok": ok}
"""


def paused_and_resumed(web, place, environment):
    """Stop a spider with a redirect, a retry, a climb and plain requests waiting in its JOBDIR."""
    resumed, rest = [], [f"rest/{n}" for n in range(5)]

    def until_resumed(reply):
        return lambda hit: pages.article() if resumed else reply

    def last(hit):
        process.send_signal(signal.SIGINT)
        time.sleep(0.5)
        return redirect("/landed")

    site = web({"/": pages.article(links=[*rest, "hop", "flaky", "a/wall"]), "*": pages.article()})
    site.routes |= {
        "/flaky": until_resumed(Reply("", 500)),
        "/a/wall": until_resumed(pages.SOFT_BLOCK),
        "/hop": last,
    }
    flags = place.flags({"CONCURRENT_REQUESTS": 1}, {site.host: {"delay_seconds": 3}})
    command = [
        "runspider",
        place.write("paused.py", PAUSED_SPIDER),
        f"-aurl={site.url()}",
        "-o-:jsonl",
        *flags,
    ]
    process = place.start(*command, env=environment | {"SCRAPY_SETTINGS_MODULE": None})
    first = finish(process).stdout
    stored = b"".join(
        path.read_bytes() for path in (place.path / "job").rglob("*") if path.is_file()
    )
    resumed.append(True)
    second = place.scrapy(*command, env={"SCRAPY_SETTINGS_MODULE": None}).stdout
    items = [json.loads(line) for line in second.splitlines()]
    assert {"landed", "flaky", "a/wall"} <= {item["path"] for item in items}
    items += map(json.loads, first.splitlines())
    assert sorted(item["path"] for item in items) == sorted([*rest, "landed", "flaky", "a/wall"])
    assert all(item["ok"] and item["n"] == 7 for item in items)
    return stored


@pytest.mark.slow
@pytest.mark.parametrize("workers", ["0", "1"])
def test_a_jobdir_that_a_release_paused_resumes(web, place, browser, release, workers, request):
    # With no workers, a request's page holds all that was parsed of it.
    stored = paused_and_resumed(web, place, release | {"OCCAM_WORKERS": workers})
    pickles_our_classes = request.node.callspec.params["release"] in ("3890b5a", "4235a4d")
    assert (b"occam_crawler" in stored) == pickles_our_classes


@pytest.mark.slow
def test_todays_jobdir_names_no_class_of_ours(web, place, browser):
    assert b"occam_crawler." not in paused_and_resumed(web, place, {})


KEEPING_SPIDER = """import collections, pickle, scrapy, occam_crawler
from occam_crawler import AccessAttempt, AccessFailed, AccessOutcome, Outcome

def describe(kept):
    outcome, attempt = kept["outcome"], kept["attempts"][-1]
    assert type(outcome) is AccessOutcome and type(attempt) is AccessAttempt
    assert kept["counts"] == {Outcome.SUCCESS: 1} and outcome.outcome is Outcome.SUCCESS
    assert kept["meta"]["access_outcome"] == outcome == attempt.outcome and repr(attempt)
    said = {"outcome": outcome.label, "rung": attempt.backend, "did": attempt.decision.action.name}
    if analysis := kept.get("analysis"):
        assert type(analysis) is occam_crawler.PageAnalysis and analysis.outcome.ok
        said["analysis"] = [analysis.title, analysis.markdown, analysis.links]
    return said

class Keeping(scrapy.Spider):
    name = "keeping"
    custom_settings = {"ADDONS": {"occam_crawler.Addon": 500}, "JOBDIR": "job"}
    async def start(self):
        if not self.state:
            yield scrapy.Request(self.url + "wall", errback=self.failed, priority=3)
            yield scrapy.Request(self.url + "gone", errback=self.failed, priority=2)
            yield scrapy.Request(self.url, priority=1)
            return
        for error in self.state["errors"]:
            assert isinstance(error, AccessFailed) and type(error.attempts[0]) is AccessAttempt
            yield {"error": [type(error).__name__, error.url, error.outcome.label, str(error)]}
        yield {"state": describe(self.state["kept"])}
    def failed(self, failure):
        error = failure.value
        vars(error).pop("response", None)
        try:
            pickle.dumps(error)
        except pickle.PicklingError:  # Nor could a spider of that release keep it.
            return
        if isinstance(error, AccessFailed):
            self.state.setdefault("errors", []).append(error)
            yield {"error": [type(error).__name__, error.url, error.outcome.label, str(error)]}
    def parse(self, response):
        outcome = response.meta["access_outcome"]
        kept = {"outcome": outcome, "attempts": response.meta["access_attempts"]}
        kept |= {"counts": collections.Counter([outcome.outcome]), "meta": dict(response.meta)}
        if hasattr(occam_crawler, "judge_page"):
            kept["analysis"] = occam_crawler.judge_page(response.text, url=response.url)
        self.state["kept"] = kept
        yield {"state": describe(kept)}
        own = {"meta": {"mine": kept}, "cb_kwargs": {"kept": kept}}
        for n, path in enumerate(["flaky", "last", "a", "b", "c", "queued"]):
            yield response.follow(path, self.found, priority=-n, **own)
    def found(self, response, kept):
        yield {"url": response.url, "kept": [describe(kept), describe(response.meta["mine"])]}
"""


def kept_and_resumed(web, place, environment, *, keeps_delayed=True):
    """Pause a spider that keeps our objects in its state and in queued and delayed requests."""
    resumed = []

    def last(hit):
        process.send_signal(signal.SIGINT)
        time.sleep(0.5)
        return pages.article()

    site = web({"*": pages.article(links=["/queued"]), "/gone": Reply("", 404), "/last": last})
    site.routes["/wall"] = pages.LOGIN
    site.routes["/flaky"] = lambda hit: pages.article() if resumed else Reply("", 500)
    settings = {
        "CONCURRENT_REQUESTS": 1,
        "HTTPCACHE_ENABLED": 1,
        "HTTPCACHE_IGNORE_HTTP_CODES": 500,
    }
    settings |= {"HTTPCACHE_DIR": place.path / "job" / "cache", "OCCAM_ALLOW_PRIVATE": site.host}
    flags = place.flags(settings, {site.host: {"delay_seconds": 2}})
    spider = place.write("keeping.py", KEEPING_SPIDER)
    command = ["runspider", spider, f"-aurl={site.url()}", "-o-:jsonl", *flags]
    process = place.start(*command, env=environment | {"SCRAPY_SETTINGS_MODULE": None})
    first = finish(process)
    before = list(map(json.loads, first.stdout.splitlines()))
    files = [path for path in (place.path / "job").rglob("*") if path.is_file()]
    stored = {path.name: path.read_bytes() for path in files}
    resumed.append(True)
    run = place.scrapy(*command, env={"SCRAPY_SETTINGS_MODULE": None})
    after = list(map(json.loads, run.stdout.splitlines()))

    def values(items, key):
        return [item[key] for item in items if key in item]

    assert "Traceback" not in run.stderr
    assert values(after, "error") == values(before, "error") != []
    [state] = values(before, "state")
    assert values(after, "state") == [state]
    assert site.url("/queued") in values(after, "url")
    assert (site.url("/flaky") in values(after, "url")) == keeps_delayed
    assert values(before + after, "kept") == [[state, state]] * (6 if keeps_delayed else 5)
    assert b"occam_crawler." not in (place.path / "job" / "spider.state").read_bytes()
    assert b"occam_crawler" not in stored["pickled_meta"]
    return b"".join(stored.values())


@pytest.mark.slow
def test_our_objects_that_a_spider_kept_in_a_releases_jobdir_come_back(
    web, place, release, request
):
    # The first release dropped a request that was waiting for its retry.
    keeps_delayed = request.node.callspec.params["release"] != "3890b5a"
    environment = release | {"OCCAM_WORKERS": "0"}
    stored = kept_and_resumed(web, place, environment, keeps_delayed=keeps_delayed)
    assert b"occam_crawler.access" in stored


@pytest.mark.slow
def test_our_objects_that_a_spider_keeps_today_name_no_module(web, place):
    assert b"occam_crawler." not in kept_and_resumed(web, place, {})
