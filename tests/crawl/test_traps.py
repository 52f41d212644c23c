"""Links that lead to nothing new, and a user's own rules for URLs."""

from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from pytest_twisted import ensureDeferred

from occam_crawler.config.run import load_run
from occam_crawler.errors import BadInput
from tests.support import pages, wikis
from tests.support.web import redirect

NOFOLLOW = '<meta name=robots content="noindex, nofollow">'
FILTERS = {
    "colour": "red blue green sand",
    "size": "s m l xl",
    "sort": "new price",
    "brand": "a b c",
}


def shop(hit, products=48):
    """Eight products to a page, and filters that combine without end."""
    chosen = dict(parse_qsl(urlsplit(hit.path).query))
    page = int(chosen.pop("page", 1))
    step = 1 + len(chosen.keys() - {"sort"})
    matches = list(range(0, products, step))[:: -1 if chosen.get("sort") == "price" else 1]
    cards = "".join(
        f"<li><a href=/item?id={n}>Rope {n}</a> ${n}.50" for n in matches[8 * page - 8 : 8 * page]
    )
    links = [chosen | {name: v} for name, values in FILTERS.items() for v in values.split()]
    links += [chosen | {"page": page + 1}] * (8 * page < len(matches))
    menu = pages.anchors(f"/?{urlencode(each)}" for each in links)
    title = f"Rope {' '.join(chosen.values())}"
    return pages.document(title, f"<nav>{menu}</nav><main><h1>{title}</h1><ul>{cards}</ul></main>")


@ensureDeferred
async def test_a_shops_products_come_before_its_filters_which_come_to_an_end(web, place):
    site = web({"/": shop, "/item": lambda hit: pages.article(f"Rope {hit.path[9:]}")})
    items = {site.url(f"/item?id={n}") for n in range(48)}
    out = await place.crawl(site.url(), max_pages=70)
    assert items <= out.captured()
    out = await place.crawl(site.url(), out=out.path, max_pages=1000)
    assert len(out.lines) < 200  # Of over 900.
    assert out.site(site.host)["limit_reached"] is None
    assert out.site(site.host)["filtered_counts"]["trap"] > 0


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
    links = [f"/?ref={n}" for n in range(12)]
    site = web({"/": pages.distinct("home", "<a href=/cart rel=nofollow>Cart</a>", links)})
    out = await place.crawl(site.url())
    assert len(out.lines) < 8
    assert len((await place.refresh(out, avoid_traps="0")).lines) == 14
