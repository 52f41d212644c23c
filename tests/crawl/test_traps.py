"""Links that lead to nothing new, and a user's own rules for URLs."""

import json
import random
from datetime import date
from functools import partial

import pytest
from pytest_twisted import ensureDeferred

from occam_crawler.config.run import load_run
from occam_crawler.errors import BadInput
from tests.support import mazes, pages, wikis
from tests.support.mazes import canonical, query, short
from tests.support.releases import unpack
from tests.support.web import Reply, redirect

NOFOLLOW = '<meta name=robots content="noindex, nofollow">'


def exported(out):
    """The URLs that an export has a row for."""
    left_out = ("trap", "duplicate_of")
    return {x["url"] for x in out.lines if x["markdown_path"] and not any(map(x.get, left_out))}


@ensureDeferred
async def test_a_shops_products_come_before_its_filters_which_come_to_an_end(web, place):
    site = web({"/": mazes.shop, "/item": mazes.item})
    items = {site.url(f"/item?id={n}") for n in range(48)}
    out = await place.crawl(site.url(), max_pages=70)
    assert items <= out.captured()
    out = await place.crawl(site.url(), out=out.path, max_pages=1000)
    assert len(out.lines) < 200  # Of over 900.
    assert out.site(site.host)["limit_reached"] is None
    assert out.site(site.host)["filtered_counts"]["trap"] > 0


@pytest.mark.parametrize(
    "kind",
    [
        {"head": canonical("/"), "keeps_page": True},
        pytest.param({"head": canonical("/"), "counts": True}, marks=pytest.mark.slow),
        pytest.param({"head": canonical("/"), "products": 12}, marks=pytest.mark.slow),
    ],
)
@ensureDeferred
async def test_a_shops_filters_take_a_few_dozen_requests_and_give_no_row(web, place, kind):
    kind = {"products": 24} | kind
    site = web({"/": partial(mazes.shop, **kind), "/item": mazes.item})
    out = await place.crawl(site.url(), max_pages=500)
    lists = ["/", *(f"/?page={n}" for n in range(2, (kind["products"] + 7) // 8 + 1))]
    real = {site.url(x) for x in (*lists, *(f"/item?id={n}" for n in range(kind["products"])))}
    assert exported(out) == real
    assert len(site.paths) - len(real) <= 36

    requests = len(site.paths)
    out = await place.refresh(out)
    assert exported(out) == real
    assert len(site.paths) == 2 * requests


def staff(hit):
    number = query(hit).get("id")
    if number is None:
        return short("Staff", links=[f"/staff.php?id={n}" for n in range(17)])
    return short(f"Staff member {number}", head=canonical("/staff.php"))


def product(hit):
    number = query(hit).get("id")
    if number is None:
        return short("Products", links=[f"/product.php?cat=1&id={n}" for n in range(17)])
    own = f"/product.php?cat=1&id={number}"
    return short(f"Widget {number}", f"${number}.00", links=[f"{own}&cur=eur", f"{own}&lang=fr"])


def table(hit):
    region, year = query(hit).get("region", "north"), int(query(hit).get("year", 2020))
    links = [f"/rain?region={each}&year={year}" for each in ("north", "south", "east", "west")]
    links += [f"/rain?region={region}&year={each}" for each in range(2020, 2025)]
    cells = "".join(f"<tr><td>Q{n}<td>{mazes.hash_of(region, year, n) % 997}" for n in range(4))
    return short("Rainfall", f"<table>{cells}</table>", links=links, head=mazes.NOINDEX)


def film(hit):
    title = query(hit).get("title")
    if title is None:
        return short("Films", links=[f"/film?title={x}ea&action=info" for x in "BCDFGHJKLMNPRSTVW"])
    return short(title, pages.prose(title, 8), head=mazes.NOINDEX)


@pytest.mark.parametrize(
    ("path", "page", "wanted", "count"),
    [
        ("/staff.php", staff, "id=", 17),
        ("/product.php", product, "id=", 17),
        ("/rain", table, "region=", 19),
        ("/film", film, "action=info", 17),
    ],
)
@ensureDeferred
async def test_short_pages_under_parameters_are_all_exported(web, place, path, page, wanted, count):
    site = web({"/": pages.distinct("home", links=[path]), path: page})
    out = await place.crawl(site.url())
    assert len([url for url in exported(out) if wanted in url]) == count


NAMES = [f"{a}a{b}a" for a in "bdfghklm" for b in "nprstvwz"]
SHARED = "<a href=/about>About</a> <a href=/terms>Terms</a>"


def stops(seed):
    names = random.Random(seed).sample(NAMES[:9], 5)
    return f"<ol>{''.join(f'<li><a href=/stops/{name}>{name} station</a>' for name in names)}</ol>"


@pytest.mark.slow
@pytest.mark.parametrize(
    "page",
    [
        lambda n: short(NAMES[n], f"<a href=mailto:{NAMES[n]}@a.test>{NAMES[n]}</a> {SHARED}"),
        lambda n: short("Download", f"<a href=http://files.test/{7 * n}.zip>Get the file</a>"),
        lambda n: short(f"Line {NAMES[n]}", stops(n), head=canonical("/person")),
        lambda n: short(NAMES[n], f"{100 + n} volts", f"<a href=/{n % 9}>See {n % 9}</a> {SHARED}"),
    ],
    ids=["name", "target", "order", "number"],
)
@ensureDeferred
async def test_a_long_directory_of_pages_that_barely_differ_is_whole(web, place, page):
    links = [f"/person?name={name}" for name in NAMES]
    routes = {"/person": lambda hit: page(NAMES.index(query(hit)["name"]))}
    site = web(routes | {"/": pages.distinct("home", links=links)})
    assert set(map(site.url, links)) <= exported(await place.crawl(site.url()))


@pytest.mark.parametrize(
    "style",
    ["query", *(pytest.param(s, marks=pytest.mark.slow) for s in ("date", "path", "name"))],
)
@ensureDeferred
async def test_an_empty_calendar_ends_after_its_last_event(web, place, style):
    events = {(2031, 2): "The regatta starts at noon.", (2032, 3): "The quay is closed."}
    routes, first = mazes.calendar_routes(style, events)
    site = web(routes | {"/": pages.distinct("home", links=[first])})
    out = await place.crawl(site.url(), max_pages=500)
    text = "".join(map(out.markdown, exported(out)))
    assert [event for event in events.values() if event not in text] == []
    assert len(site.paths) < 110
    assert [cut["kind"] for cut in out.site(site.host)["cuts"]] == ["trap"]


@pytest.mark.slow
@ensureDeferred
async def test_a_calendar_of_days_reaches_next_months_event(web, place):
    event = {date(2030, 7, 1): "The regatta starts at noon."}
    routes = {"/day": lambda hit: mazes.day_page(hit, lambda day: event.get(day, ""))}
    site = web(routes | {"/": pages.distinct("home", links=["/day?date=2030-06-01"])})
    out = await place.crawl(site.url())
    assert site.url("/day?date=2030-07-01") in exported(out)
    assert len(site.paths) < 210


@pytest.mark.slow
@ensureDeferred
async def test_filters_in_the_path_and_links_that_loop_come_to_an_end(web, place):
    def page(hit):
        if hit.path.startswith("/help/"):
            return short("Help", links=["more/"])
        chosen = set(filter(None, hit.path.split("/")[2:]))
        others = {x for values in mazes.FILTERS.values() for x in values.split()} - chosen
        menu = pages.anchors(f"/shop/{'/'.join(sorted({*chosen, x}))}" for x in sorted(others))
        found = [n for n in range(12) if all(mazes.hash_of(n, x) % 5 for x in chosen)]
        cards = "".join(f"<li><a href=/item?id={n}>Rope {n}</a> ${n}.50" for n in found)
        main = f"<main><h1>Rope</h1><ul>{cards}</ul></main>"
        return pages.document("Rope", f"<nav>{menu}</nav>{main}")

    home = pages.distinct("home", links=["/shop/", "/help/"])
    site = web({"/": home, "/item": mazes.item, "*": page})
    out = await place.crawl(site.url(), max_pages=500)
    assert {site.url(f"/item?id={n}") for n in range(12)} <= exported(out)
    assert len(site.paths) < 80


@ensureDeferred
async def test_filtered_jsonl_has_a_sample_of_what_each_rule_left_out(web, place):
    links = [f"/?ref={n}" for n in range(80)] + ["http://elsewhere.test/", "/plain"]
    marked = "".join(f"<a href={to} rel=nofollow>x</a>" for to in ("/cart", "/other"))
    routes = {"/": pages.distinct("home", marked, links), "/other": pages.distinct("other")}
    site = web(routes | {"/plain": pages.distinct("plain", links=["/other"])})
    out = await place.crawl(site.url())
    lines = list(map(json.loads, (out.path / "filtered.jsonl").read_text().splitlines()))
    urls = {rule: [x["url"] for x in lines if x["rule"] == rule] for rule in ("trap", "nofollow")}
    assert len(urls["trap"]) == 50 < out.site(site.host)["filtered_counts"]["trap"]
    assert not set(urls["trap"]) & set(map(site.url, site.paths))
    assert urls["nofollow"] == [site.url("/cart")]
    offsite = {"site": site.host, "rule": "offsite", "url": "http://elsewhere.test/"}
    assert offsite | {"referrer": site.url()} in lines


@ensureDeferred
async def test_a_parameter_is_dropped_only_if_it_leads_to_nothing_new(web, place):
    def post(hit):
        path = hit.path.partition("?")[0]
        links = [f"{path}?replytocom={n}" for n in range(9)] + [f"{path}?ref={n}" for n in range(9)]
        return pages.distinct(path, links=links, head=f"<link rel=canonical href={path}>")

    def view(hit):  # Its canonical URL is wrong, as many are.
        return pages.article(f"View {hit.path}", head="<link rel=canonical href=/view>")

    posts = [f"/post{n}" for n in range(5)]
    views = [f"/view?{name}={n}" for name in ("id", "page") for n in range(12)]
    site = web({"*": post, "/view": view, "/": pages.article(links=posts + views)})
    out = await place.crawl(site.url())
    assert {site.url(path) for path in posts + views} <= out.captured()
    assert sum("/post" in path and "?" in path for path in site.paths) < 25  # Of 90.


@ensureDeferred
async def test_nofollow_is_obeyed_unless_it_turns_a_page_or_is_on_the_front_page(web, place):
    marked = "".join(f"<a href={to} rel=nofollow>x</a>" for to in ("/cart", "/both", "/?page=2"))
    routes = {
        "/": pages.distinct("home", marked, ["/closed", "/both"]),
        "/closed": pages.distinct("closed", links=["/behind"], head=NOFOLLOW),
        "*": lambda hit: pages.distinct(hit.path),
    }
    site, staging = web(routes), web(routes, "127.0.0.2")
    staging.routes["/"] = pages.distinct("home", links=["/closed"], head=NOFOLLOW)
    out = await place.crawl([site.url(), staging.url()])
    assert sorted(site.paths) == ["/", "/?page=2", "/both", "/closed"]
    assert out.site(site.host)["filtered_counts"]["nofollow"] >= 2
    assert sorted(staging.paths) == ["/", "/behind", "/closed"]


@ensureDeferred
async def test_allow_deny_and_drop_parameters(web, place):
    links = [
        "/a/1?sort=up&id=1",
        "/a/1?id=1&f_size=m",
        "/a/2?print=1",
        "/a/secret",
        "/b/1",
        "/a/hop",
    ]
    routes = {"/": pages.article(links=links), "/a/hop": redirect("/a/secret")}
    site = web(routes | {"*": lambda hit: pages.distinct(hit.path)})
    out = await place.crawl(
        site.url(),
        config={"deny": r"[?&]print=\d{1,2}", "drop_parameters": ["sort"]},
        playbooks={site.host: {"deny": ["secret$"], "drop_parameters": "f_*"}},
        allow="/a/",
    )
    assert sorted(site.paths) == ["/", "/a/1?id=1", "/a/hop"]
    assert out.site(site.host)["filtered_counts"] == {"allow": 1, "deny": 2}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [({"deny": "*.pdf"}, "not a regular expression"), ({"drop_parameters": "a=1"}, "name")],
)
def test_a_bad_rule_is_named(arguments, cause):
    with pytest.raises(BadInput, match=cause):
        load_run({"seeds": "a.test"} | arguments)


@pytest.mark.slow
def test_rows_cite_a_pages_own_url_and_listings_can_be_left_out(web, place):
    teasers = "".join(
        f"<article><h2><a href=/post>Post</a></h2><p>{pages.prose(n)}</article>" for n in range(3)
    )
    tag = pages.document("Tides", f"<main><h1>Tides</h1>{teasers}</main>")
    routes = {
        "/": pages.distinct("home", links=["/post?replytocom=1", "/old", "/tag/tides/"]),
        "/post": pages.distinct("post", head="<link rel=canonical href=/post>"),
        "/old": redirect("/new", 301),
        "/new": pages.distinct("new"),
        "/tag/tides/": tag.replace("<body>", "<body class='archive tag'>"),
    }
    site = web(routes)
    command, out = place.crawl_command(site.url())
    place.scrapy(*command)
    rows = place.export(out, "--skip-types", "listing")
    assert sorted(row["url"] for row in rows) == [site.url(path) for path in ("/", "/new", "/post")]
    failed = place.scrapy("export", out.path, "--to", "x.jsonl", "--skip-types", "lists", status=2)
    assert "article, documentation, product, listing" in failed.stderr


@pytest.mark.slow
def test_the_summary_suggests_a_wildcard(web, place):
    site = web({"*": pages.article(links=["/tutorial/one"])})
    command, _ = place.crawl_command(site.url("/tutorial/"), allow_paths="/tutorial/")
    summary = place.scrapy(*command).stdout
    assert "1 allow_paths" in summary
    assert "/tutorial/**" in summary


@pytest.mark.slow
@pytest.mark.parametrize(
    ("wiki", "names"),
    [(wikis.dokuwiki, "abcdefg"), (wikis.mediawiki, ("Tides", "Ferries", "Nets"))],
)
def test_a_real_wiki_takes_a_few_dozen_requests(place, wiki, names):
    with wiki(place.path, names) as seed:
        command, out = place.crawl_command(seed)
        place.scrapy(*command)
    text = "".join(row["markdown"] for row in place.export(out))
    assert sum(len(line["attempts"]) for line in out.lines) < 36
    assert [name for name in names if pages.prose(name) not in text] == []
    assert wikis.OLD not in text
    assert out.monkey == []


@pytest.mark.slow
@ensureDeferred
async def test_new_pages_and_a_products_variants_are_no_traps(web, place):
    def page(hit):
        if "variant" in hit.path:
            canonical = "<link rel=canonical href=/>"
            return pages.distinct("home", f"${hit.path[10:]}.50", head=canonical)
        if "id" in hit.path:  # DokuWiki marks a page so for its first five days.
            return pages.distinct(hit.path, head=NOFOLLOW)
        return pages.distinct("home", "$1.50", links)

    links = [f"/?{name}={n}" for name in ("id", "variant") for n in range(2, 12)]
    site = web({"/": page})
    out = await place.crawl(site.url())
    assert len(out.captured()) == 21
    assert not any(line["trap"] for line in out.lines)


@pytest.mark.slow
@ensureDeferred
async def test_a_refresh_can_follow_what_was_taken_for_a_trap(web, place):
    links = [f"/?ref={n}" for n in range(30)]
    site = web({"/": pages.distinct("home", "<a href=/cart rel=nofollow>Cart</a>", links)})
    out = await place.crawl(site.url())
    assert len(out.lines) < 15
    assert len((await place.refresh(out, avoid_traps="0")).lines) == 32


@pytest.mark.slow
def test_an_upgrade_restores_the_pages_that_were_taken_for_traps(web, place):
    def etagged(page):
        def reply(hit):
            is_known = hit.headers.get("if-none-match") == '"1"'
            return Reply("" if is_known else page(hit), 304 if is_known else 200, {"ETag": '"1"'})

        return reply

    routes = {"/staff.php": staff, "/film": film, "/rain": table, "/item": mazes.item}
    routes["/shop"] = partial(mazes.shop, products=12, head=canonical("/shop"))
    links = ["/staff.php", "/film", "/rain", "/shop"]
    routes["/"] = lambda hit: pages.distinct("home", links=links)
    site = web({path: etagged(page) for path, page in routes.items()})
    release = unpack("6675c72", place.path / "release")
    command, out = place.crawl_command(site.url())
    place.scrapy(*command, env=release)
    index = {row["url"] for row in place.export(out, "--changed", env=release)}
    tables = (x for x in out.lines if "/rain" in x["url"] and not x["duplicate_of"])
    marked = {line["url"] for line in tables if line["trap"]}
    assert marked
    assert not any("action=info" in url for url in index)

    place.scrapy("rebuild", out.path)
    rebuilt = {row["url"] for row in place.export(out, "--changed")}
    assert marked <= rebuilt
    place.scrapy("refresh", out.path, *place.flags())
    index |= rebuilt | {row["url"] for row in place.export(out, "--changed")}
    kinds = ("staff.php?id=", "action=info", "region=")
    assert [sum(kind in url for url in index) for kind in kinds] == [17, 17, 19]
    assert {url for url in exported(out) if "/shop?" in url} == {site.url("/shop?page=2")}
