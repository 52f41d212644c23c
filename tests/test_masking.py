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
from occam_crawler.masking import mask, mask_text, mask_urls, secrets_in
from tests.support import pages
from tests.support.own_spider import run
from tests.support.walls import basic
from tests.support.web import Reply, redirect, tagged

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


def test_a_token_in_a_return_address_is_masked_and_urls_stay_distinct():
    assert "s3cret" not in mask_urls("https://a.test/login?next=%2F%3Faccess_token%3Ds3cret")
    assert len({mask_urls(f"https://a.test/?token={n:030}") for n in range(20_000)}) == 20_000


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


JWT = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJzM2NyZXQifQ.s3cretSflKxwRJSMeKKF2QT4fwpMeJf36"
ORDINARY = [
    "token=BTC",
    "token=ETH",
    "token=ethereum",
    "token=wrapped-bitcoin",
    "token=1INCH",
    "token=PancakeSwap",
    "token=0xdAC17F958D2ee523a2206206994597C13D831ec7",
    "session_id=101",
    "session_id=CS101-2024-fall",
    "sessionId=20240115",
    "secretary=smith",
    "secret=garden-of-eden",
    "key=pricing-2024",
    "key=getting-started-2024",
    "code=GB",
    "pass=stelvio",
    "signature=beethoven",
    "sig=void",
    "auth=oauth2",
    "cookie=chocolate-chip",
    "credential=MBA",
    "token=%E6%AF%94%E7%89%B9%E5%B8%81",
    "token=Bitcoin+Cash",
    "password=reset",
    "api_key=YOUR_API_KEY",
]
WITH_CREDENTIALS = [
    "https://a.test/file?access_token=s3cret_0123456789",
    "https://a.test/file?page_access_token=s3cret_0123456789",
    "https://a.test/file?a[]=1&preview_token=s3cret0a1b2c3d4e",
    "https://a.test/wiki/Rope_(sail)?token=s3cret0a1b2c3d4e",
    "https://a.test/back#access_token=s3cret0a1b2c3d4e&state=1",
    "https://a.test/f.zip?X-Amz-Expires=60&X-Amz-Signature=s3cret0a1b2c3d4e",
    "https://a.test/f.zip?sv=2020&sig=s3cret%2B0a1b2c3d4e%3D",
    "https://a.test/in?next=%2F%3Faccess_token%3Ds3cret0a1b2c3d4e",
    "https://ada:s3cret-pw@a.test/",
    f"https://a.test/open?t={JWT}",
    f"https://a.test/open/{JWT}",
]


def test_an_ordinary_value_is_no_credential():
    urls = [f"https://a.test/?{query}" for query in ORDINARY]
    assert [url for url in urls if mask(url) != url or secrets_in(url)] == []


def test_a_short_password_is_masked_and_its_word_is_left_in_the_text():
    for url in ("https://a.test/?password=sunshine", "http://ada:sunshine@proxy.test:3128"):
        assert "sunshine" not in mask(url) + mask_text(f"[In]({url})")
        assert mask(url) == url.replace("sunshine", "***")
        assert mask_text("Hours of sunshine", secrets_in(url)) == "Hours of sunshine"


@pytest.mark.parametrize("url", WITH_CREDENTIALS)
def test_a_credential_is_masked_in_a_link_its_label_and_the_text(url):
    body = f'<p><a href="{url}">{url}</a>, <img alt=Chart src="{url}"> or <code>{url}</code>.</p>'
    page = pages.article().replace("</main>", f"{body}<p>The end.</p></main>")
    markdown = occam_crawler.judge_page(page, "https://b.test/").markdown
    assert "s3cret" not in markdown + mask_urls(url) and "The end." in markdown
    assert markdown.count("a.test") >= 2 and mask_text(markdown) == markdown


def test_a_manuals_examples_stay():
    text = """Set password=hunter22 and token=0a1b2c3d4e5f6a7b, and use postgres://user:password@db/app.
    `curl "https://a.test/?api_key=YOUR_API_KEY&access_token={token}&client_secret=abc123"`
    https://a.test/?access_token=<token> or [the price](https://a.test/?token=ethereum)"""
    assert mask_text(text) == text


COINS = ["BTC", "ETH", "ethereum", "litecoin"]


def exchange(web):
    def coin(hit):
        name = hit.path.partition("=")[2]
        return tagged(pages.distinct(name, f"All about {name}."))(hit)

    files = [f"/file?access_token=s3cret-{n}" for n in range(2)]
    links = "".join(f'<a href="{url}">the statement</a> and ' for url in files)
    site = web({path: pages.distinct(f"Statement {n}") for n, path in enumerate(files)})
    home = pages.distinct("Home", f"Get {links} more.", [f"/coin?token={x}" for x in COINS])
    site.routes |= {"/": home, "/coin": coin}
    return site


def assert_whole_and_private(place, site, out, rows):
    by_url = {row["url"]: row["markdown"] for row in rows}
    assert len(by_url) == len(rows) == len({line["url"] for line in out.lines}) == 7
    assert all(f"All about {x}." in by_url[site.url(f"/coin?token={x}")] for x in COINS)
    found = place.scrapy("search", out.path, "statement", "--json").stdout
    assert "s3cret" not in found + json.dumps(rows)
    shared = [p for p in out.path.rglob("*") if p.is_file() and p.stat().st_mode & 0o044]
    assert [p for p in shared if b"s3cret" in p.read_bytes() or p.suffix == ".gz"] == []
    assert out.path / out.lines[0]["markdown_path"] in shared


@pytest.mark.slow
def test_urls_stay_apart_and_no_shared_file_has_a_links_token(web, place):
    site = exchange(web)
    command, out = place.crawl_command(site.url(), {"OCCAM_WARC": 1}, backend_policy="http")
    place.scrapy(*command)
    assert_whole_and_private(place, site, out, place.export(out))


@pytest.mark.slow
def test_a_link_that_is_signed_anew_is_no_change(web, place):
    visits = iter(range(10**6, 10**7))

    def home(hit):
        url = f"https://a.test/f?access_token=a1b2c3d4e5{next(visits)}"
        return pages.distinct("Home", f'Get <a href="{url}">the file</a>.')

    command, out = place.crawl_command(web({"/": home}).url(), backend_policy="http")
    place.scrapy(*command)
    place.scrapy("refresh", out.path)
    assert out.changes == {}


@pytest.mark.slow
@pytest.mark.parametrize("release", ["3890b5a", "4235a4d", "6675c72"], indirect=True)
def test_a_refresh_restores_what_a_release_masked(web, place, release):
    site = exchange(web)
    command, out = place.crawl_command(site.url(), {"OCCAM_WARC": 1}, backend_policy="http")
    place.scrapy(*command, env=release)
    index = {row["id"]: row for row in place.export(out)}
    (place.path / "rows.jsonl").unlink()
    place.scrapy("refresh", out.path)
    for row in place.export(out, "--changed"):
        index[row["id"]] = row if row.pop("op") == "upsert" else None
    assert_whole_and_private(place, site, out, list(filter(None, index.values())))


def test_records_are_masked_and_stay_apart():
    links = [f"/buy?token={x}" for x in (*COINS, "s3cret0a1b2c3d4e", "s3cret0a1b2c3d4f")]
    items = "".join(f'<li><a href="{link}">ethereum</a></li>' for link in links)
    page = pages.article().replace("</main>", f"<ul>{items}</ul></main>")
    fields = {"name": {"css": "a"}, "link": {"css": "a", "type": "url"}}
    schema = {"each": "li", "fields": fields}
    records = occam_crawler.extract(page, "https://a.test/?token=ethereum", schema)
    assert [each["name"] for each in records] == ["ethereum"] * 6
    assert len({each["link"] for each in records}) == 6 and "s3cret" not in json.dumps(records)


@pytest.mark.slow
def test_pages_whose_ids_look_like_sessions_are_all_exported(web, place):
    stories = [f"/story?sid={n:032x}" for n in range(4)]
    site = web({path: pages.distinct(f"Story {n}") for n, path in enumerate(stories)})
    site.routes |= {f"/go/{n}": redirect(stories[n]) for n in (2, 3)}
    site.routes["/"] = pages.distinct("Home", links=[*stories[:2], "/go/2", "/go/3"])
    command, out = place.crawl_command(site.url(), backend_policy="http")
    place.scrapy(*command)
    rows = {row["url"]: row["markdown"] for row in place.export(out)}
    assert all(f"Story {n}" in rows[site.url(path)] for n, path in enumerate(stories))


IDENTIFIERS = {
    "key": "BSYNRYMUTXBXSQ-UHFFFAOYSA-N",
    "code": "WH1000XM5B2023EU01",
    "ticket": "INC0012345678901234",
    "token": "EPjFWdd5AufqSSqeM2qN1xzybapC8G4wEGGkZwyTDt1v",
}
PUBLIC = IDENTIFIERS["token"]


@pytest.mark.parametrize(
    ("name", "title", "is_kept"),
    [
        ("token", "A coin", True),
        ("filter[token]", "A coin", True),
        ("signature", f"Transfer {PUBLIC}", True),
        ("signature", "Your file", False),
        ("signature", f"Results for /?signature={PUBLIC}", False),
        ("access_token", f"Welcome {PUBLIC}", False),
    ],
)
def test_text_is_rewritten_only_for_a_credential(name, title, is_kept):
    page = pages.distinct(title, f"It is {PUBLIC}, as registered.")
    analysis = occam_crawler.judge_page(page, f"https://a.test/?{name}={PUBLIC}")
    assert (f"It is {PUBLIC}," in analysis.markdown) == is_kept
    assert analysis.title == title if is_kept else PUBLIC not in analysis.title + analysis.markdown


@pytest.mark.slow
def test_a_public_identifier_stays_in_its_pages_text(web, place):
    paths = {f"/t?{name}={value}": value for name, value in IDENTIFIERS.items()}
    site = web({p: pages.distinct(f"Item {p[3:6]}", f"It is {v}.") for p, v in paths.items()})
    about, private = "/about?code=XM5B2023EU01WH1000", f"/mine?token={IN_QUERY}"
    site.routes["/about"] = pages.distinct("About XM5B2023EU01WH1000", "Headphones.", list(paths))
    site.routes["/mine"] = pages.distinct("Mine", f"You came with {IN_QUERY}.")
    command, out = place.crawl_command([site.url(about), site.url(private)], backend_policy="http")
    place.scrapy(*command)
    for _ in range(2):
        rows = place.export(out)
        text = "".join(row["markdown"] for row in rows)
        assert all(f"It is {value}." in text for value in IDENTIFIERS.values())
        assert "About XM5B2023EU01WH1000" in text and "s3cret" not in json.dumps(rows)
        place.scrapy("rebuild", out.path)
    flags = place.flags({"OCCAM_ALLOW_PRIVATE": site.host})
    read = place.scrapy("read", site.url(about), site.url(private), *flags).stdout
    assert "About XM5B2023EU01WH1000" in read and "You came" in read and "s3cret" not in read


@pytest.mark.parametrize(
    "query",
    [
        "user[password]=s3cret",
        "user%5Bpassword%5D=s3cret",
        "a=1;data[User][password_confirmation]=s3cret",
        "next=%2F%3Fuser%255Bpassword%255D%3Ds3cret",
        "ctl00%24Main%24Password=s3cret",
        "auth[api_key]=s3cret",
        "passwort=s3cret",
        "contrase%C3%B1a=s3cret",
    ],
)
def test_a_password_is_masked_under_a_nested_or_foreign_name(query):
    url = f"https://a.test/in?{query}"
    page = pages.distinct("Links", f'Go <a href="{url}">in</a> now.')
    markdown = occam_crawler.judge_page(page, "https://b.test/").markdown
    assert "a.test/in" in markdown and "s3cret" not in markdown + mask_urls(url)


def test_a_name_that_only_resembles_a_passwords_is_left():
    url = "https://a.test/?resenha=livro&passport=DE&page[token]=a1b2c3d4e5f6a7&passwort=vergessen"
    assert mask_urls(url) == url
