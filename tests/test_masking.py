"""No secret reaches an output or a cache, and the URLs that hold one still work."""

import gzip
import json
import logging
import traceback
from base64 import b64encode

import pytest
from pytest_twisted import ensureDeferred

import occam_crawler
from occam_crawler.config.playbooks import load_playbooks
from occam_crawler.masking import mask, mask_urls
from tests.support import pages
from tests.support.own_spider import run
from tests.support.walls import basic
from tests.support.web import Reply, redirect

IN_QUERY, IN_LOCATION, PASSWORD = "q-s3cret-0123456789abcdef", "l-s3cret-123", "p-s3cret-456"
IN_HEADER, IN_COOKIE, BASIC = "h-s3cret-0123456789", "c-s3cret-0123456789", "b-s3cret-789"
PRIVATE_STORES = ("crawl.db", "state.db")


def assert_nowhere(place, *texts, given=()):
    files = (path for path in place.path.rglob("*") if path.is_file() and path not in given)
    outputs = {
        p: p.read_bytes()
        for p in files
        if not p.name.startswith(PRIVATE_STORES) and p.parent.name != "sessions"
    }
    outputs |= {text[:60]: text.encode() for text in texts}
    for path in [path for path in outputs if str(path).endswith(".gz")]:
        outputs[path] = gzip.decompress(outputs[path])
    marks = (b"s3cret", b64encode(f"ada:{BASIC}".encode()))
    assert [name for name, data in outputs.items() if any(mark in data for mark in marks)] == []


@pytest.mark.slow
def test_no_command_shows_or_caches_a_secret(web, place):
    edits = iter(range(100))

    def home(hit):
        links = ["#top", "?lang=de", "/hop", "/wall", "/dead", "/plain"]
        page = pages.distinct(
            "Home", f"Edit {next(edits)}", links, f'<link rel=canonical href="{hit.path}">'
        )
        return page if IN_QUERY in hit.path else Reply(pages.FORBIDDEN, 403)

    def wall(hit):
        echo = f"<p>{hit.path}</p><pre>{hit.headers}</pre>"
        return Reply(pages.FORBIDDEN + echo, 403)

    site = web({"/": home, "/wall": wall, "/landed": pages.distinct("Landed", links=["plain"])})
    site.routes["/plain"] = Reply(
        pages.distinct("Plain"), 200, {"Set-Cookie": f"later={IN_COOKIE}"}
    )
    site.routes["/hop"] = redirect(
        site.url(f"/landed?token={IN_LOCATION}").replace("//", f"//ada:{PASSWORD}@")
    )
    seed, walled = site.url(f"/?access_token={IN_QUERY}"), site.url(f"/wall?api_key={IN_QUERY}")
    cookies = place.write("cookies.txt", f"127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\t{IN_COOKIE}\n")
    headers = {"X-Api-Key": IN_HEADER}
    playbooks = {
        site.host: {"settings": {"DEFAULT_REQUEST_HEADERS": {"Authorization": basic("ada", BASIC)}}}
    }
    settings = {
        "DEFAULT_REQUEST_HEADERS": json.dumps(headers),
        "LOG_LEVEL": "DEBUG",
        "COOKIES_DEBUG": 1,
        "HTTPCACHE_ENABLED": 1,
        "HTTPCACHE_DIR": place.path / "cache",
        "OCCAM_WARC": 1,
        "OCCAM_ALLOW_PRIVATE": site.host,
    }
    crawl, out = place.crawl_command(
        [seed, walled], settings, playbooks, backend_policy="http", max_pages=3
    )
    flags, shown = place.flags(settings, playbooks), []

    def scrapy(*arguments, status=0):
        done = place.scrapy(*arguments, status=status)
        shown.extend([done.stdout, done.stderr])
        return done.stdout

    scrapy("session", "import", "me", cookies)
    scrapy(*crawl, "-o", "feed.csv", "-o", "feed.jsonl")
    scrapy("crawl", "site", f"-aout={out.path}", "-amax_pages=20", *flags, "--logfile=crawl.log")
    assert len(out.captured()) == 3 and list((place.path / "cache").rglob("response_body"))
    assert_nowhere(place, *shown, given=[cookies, place.path / "playbooks.yaml"])
    site.log.clear()
    assert "1 changed" in scrapy("refresh", out.path, "-asession=me", *flags)
    assert site.hits(seed.removeprefix(site.origin)) and site.hits(f"/landed?token={IN_LOCATION}")
    for command in (
        ["export", out.path, "--to=rows.jsonl", "--chunk-chars=500", "--changed"],
        ["rebuild", out.path],
        ["report", out.path],
        ["report", out.path, "--json", "--url", mask_urls(seed)],
        ["report", out.path, "--url", site.url("/hop")],
        ["monkey", "list"],
        ["monkey", "show", mask_urls(walled), "--json"],
        ["monkey", "retry", *flags],
        ["monkey", "dismiss", walled, "--json"],
        ["session", "list"],
        ["classify", *out.files("rejected"), "--explain"],
        ["read", seed, site.url("/hop"), *flags],
        ["read", seed, site.url("/hop"), "--full", *flags],
    ):
        scrapy(*command)
    scrapy("read", walled, "--backend-policy=http", *flags, status=1)
    scrapy("read", f"ftp://ada:{PASSWORD}@a.test/?token={IN_QUERY}", status=2)
    assert_nowhere(place, *shown, given=[cookies, place.path / "playbooks.yaml"])
    assert (out.path / "crawl.db").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    "line",
    [
        "DEFAULT_REQUEST_HEADERS: Authorization Bearer s3cret-t0ken",
        "DEFAULT_REQUEST_HEADERS: {X-Thing s3cret-t0ken}",
        "DEFAULT_REQUEST_HEADERS: {'X-Thing=s3cret-t0ken': ''}",
        "DEFAULT_REQUEST_HEADERS: ['Cookie: a=s3cret-t0ken']",
        "DEFAULT_REQUEST_HEADERS: {Authorization: Bearer: s3cret-t0ken",
        "'Authorization: Bearer s3cret-t0ken': 1",
        "X-Api-Key s3cret-t0ken",
    ],
)
def test_a_mistyped_header_is_not_quoted(place, line):
    path = place.write("playbooks.yaml", f"a.test:\n  settings:\n    {line}\n")
    with pytest.raises(occam_crawler.BadInput) as raised:
        load_playbooks(path)
    assert "playbooks.yaml" in str(raised.value)
    assert "s3cret" not in "".join(traceback.format_exception(raised.value))


@pytest.mark.parametrize(
    "text",
    [
        "https://a.test/?page_token=abc123&key=title&code=DE&q=secret&id=7",
        "Write to mailto:ada@example.org, or see https://a.test/@ada",
        "OCCAM_MCP_TOKEN: expected a string; set a bearer token in OCCAM_MCP_TOKEN",
        "It asks for a user and password by HTTP Basic. Put an Authorization header in it.",
    ],
)
def test_what_is_no_secret_stays(text):
    assert mask(text) == text


def test_a_token_in_a_return_address_is_masked_and_long_ones_stay_distinct():
    assert "s3cret" not in mask_urls("https://a.test/login?next=%2F%3Faccess_token%3Ds3cret")
    assert len({mask_urls(f"https://a.test/?token={n:030}") for n in range(20)}) == 20


@ensureDeferred
async def test_the_add_on_logs_raises_and_caches_no_secret_of_its_own(web, place, caplog):
    site = web({"/": pages.article(), "/wall": pages.LOGIN})
    walled = site.url(f"/wall?access_token={IN_QUERY}")
    headers = {"headers": {"Authorization": basic("ada", BASIC)}}
    cache = {"HTTPCACHE_ENABLED": True, "HTTPCACHE_DIR": str(place.path / "cache")}
    spider = await run(place, {site.url(): headers, walled: {}}, cache)
    ours = [r.getMessage() for r in caplog.records if r.levelno >= logging.WARNING]
    assert ours and list((place.path / "cache").rglob("request_headers"))
    assert_nowhere(place, *ours, str(spider.lost[walled]))
