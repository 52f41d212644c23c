"""The `missing_page` check, in crawls: dead links that get a page, and the pages that must stay."""

import random
from itertools import count

import pytest
from pytest_twisted import ensureDeferred

import occam_crawler
from tests.lab import servers
from tests.support import pages
from tests.support.crawling import OK, label
from tests.support.system import run
from tests.support.web import MADE_UP, RESET, Reply, redirect, tagged, text

NOT_FOUND = "unknown_failure/not_found"
ONE_AT_A_TIME = {"OCCAM_MAX_IN_FLIGHT": 1}
REAL = {f"/real/{name}": pages.distinct(name) for name in ("ropes", "sails", "masts")}


def home(*links):
    return pages.distinct("Harbour", links=links)


def short(body, title="Aloha"):
    return pages.document(title, f"<main><h1>{title}</h1>{body}</main>")


NOTICE = short("<p>Ua nalowale kēia ʻaoʻao i kēia manawa. E hoʻi hou i ka home.</p>")


def failures(out, site):
    """Return the verdicts of the URLs that are no success, by path."""
    lines = [line for line in out.lines if label(line) != OK]
    return {line["url"].removeprefix(site.origin): label(line) for line in lines}


def findings(out, site):
    checks = out.site(site.host)["checks"]
    return [each["finding"] for each in checks if each["kind"] == "missing_page"]


@pytest.mark.parametrize(
    ("answer", "others"),
    [
        ("page", REAL),
        ("redirect", REAL),
        pytest.param("page", {}, marks=pytest.mark.slow),
        pytest.param("redirect", {}, marks=pytest.mark.slow),
    ],
)
@ensureDeferred
async def test_one_dead_link_that_gets_the_home_page(web, place, answer, others):
    aliases = ["/index.html", "/index.php", "/en/", "/home", "/?utm_source=menu"]
    front = home("/news/gone.html", *aliases, *others)
    site = web({"/": front, "**": front if answer == "page" else redirect("/")} | others)
    out = await place.crawl(site.url(), backend_policy="http")

    assert failures(out, site) == {"/news/gone.html": NOT_FOUND}
    assert findings(out, site) == ["home_for_missing"]
    assert all(hit.path.startswith("/news/") and ".html" in hit.path for hit in site.made_up)
    assert not out.monkey
    out.assert_sound()


def with_teasers():
    chooser, numbers = random.Random(1), count(4711)

    def answer(hit):
        teasers = "".join(
            f"<h3><a href='/real/ropes?from={n}'>Story {pages.prose(n, 5)}</a></h3>"
            f"<p>{pages.prose(n, 14)}</p>"
            for n in chooser.sample(range(7), 3)
        )
        message = f"<p>{pages.prose('lost', 170)}</p><p>ʻAʻole <code>{hit.path}</code> ma ʻaneʻi."
        return short(f"{message} Helu {next(numbers)}.</p>{teasers}")

    return answer


@pytest.mark.parametrize(
    "answer",
    [
        with_teasers(),
        pytest.param(NOTICE, marks=pytest.mark.slow),
        pytest.param(lambda hit: pages.long_notice(hit.path), marks=pytest.mark.slow),
        pytest.param(redirect("/pau"), marks=pytest.mark.slow),
    ],
)
@ensureDeferred
async def test_soft_404s_in_any_words_also_those_saved_before(web, place, answer):
    dead = [f"/real/gone-{n}" for n in range(6)] + ["/old/caf%C3%A9.html"]
    site = web({"/": home(*dead, *REAL), "/pau": NOTICE, "**": answer} | REAL)
    out = await place.crawl(site.url(), ONE_AT_A_TIME, backend_policy="http")

    assert failures(out, site) == dict.fromkeys(dead, NOT_FOUND)
    assert findings(out, site) == ["soft_404"]
    assert len(site.made_up) == 3
    assert all(len(site.hits(path)) <= 3 for path in dead)
    assert len(out.files("pages")) == 2 * len(out.captured())
    assert not out.monkey


@ensureDeferred
async def test_long_distinct_pages_cost_no_check_and_honest_404s_a_few(web, place):
    site = web({"/": home(*REAL, "/moved", "/new"), "/moved": redirect("/new")} | REAL)
    site.routes["/new"] = pages.distinct("successor")
    assert not failures(await place.crawl(site.url()), site)
    assert not site.made_up

    copies = {f"/{letter}/page": pages.distinct("copy") for letter in "abcdefghij"}
    site = web({"/": home(*copies)} | copies)
    out = await place.crawl(site.url())
    assert not failures(out, site)
    assert findings(out, site) == ["honest_404"] * len(site.made_up)
    assert 1 <= len(site.made_up) <= 3


@pytest.mark.slow
@ensureDeferred
async def test_with_honest_404s_a_link_led_home_is_dead_and_one_led_to_a_successor_is_not(
    web, place
):
    blog = web({"/": pages.distinct("blog")}, "127.0.0.2")
    moves = {"/television": "/tv/", "/first-steps": "/start", "/blog": blog.url(), "/home": "/"}
    dead = {"/news/old": "/", "/alt": "/de/"}
    routes = {path: redirect(target) for path, target in (moves | dead).items()}
    routes |= {"/tv/": pages.distinct("tv"), "/start": pages.distinct("start")}
    routes["/de/"] = pages.distinct("Hafen").replace("<html>", "<html lang='de-AT'>")
    site = web({"/": home(*moves, *dead, "/tv/")} | routes)
    out = await place.crawl([site.url(), blog.url()])
    assert failures(out, site) == dict.fromkeys(dead, NOT_FOUND)


def question(hit):
    number = hit.path.split("/")[2]
    return short(f"<p>Question {number}: which rope?</p>", "Forum") if number.isdigit() else None


def stock(hit):
    number = hit.path.rpartition("/")[2]
    return short(f"<p>We have {number if number.isdigit() else 0} ropes in stock today.</p>")


def tag(hit):
    return short(f"<p>Our stories about {hit.path.rpartition('/')[2]}.</p>", "Tags")


def wiki(hit):
    name = hit.path.rpartition("/")[2]
    return short("<p>This topic is waiting for its first author, who could be you.</p>", name)


def by_query(hit):
    name = hit.path.partition("page=")[2]
    return short(f"<p>All about our {name}.</p>") if name else home()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("paths", "answer"),
    [
        (["/q/1/which-one", "/q/1/other-slug", "/q/2/and-this"], question),
        (["/stock/7", "/stock/8", "/stock/9"], stock),
        (["/tag/ropes", "/tag/sails", "/tag/masts"], tag),
        (["/wiki/Ropes", "/wiki/Sails"], wiki),
        (["/index.php?page=ropes", "/index.php?page=sails", "/index.php"], by_query),
    ],
)
@ensureDeferred
async def test_real_pages_stay_where_any_url_gets_one(web, place, paths, answer, monkeypatch):
    monkeypatch.setattr("occam_crawler.policy.checks.missing_page._SURE", 2)
    site = web({"/": home(*paths, *REAL), "**": answer} | REAL)
    out = await place.crawl(site.url(), backend_policy="http")
    assert site.made_up
    assert not failures(out, site)


@pytest.mark.parametrize("script", ["/index.php?page=", "/item.php?cat=2&id=", "/?p="])
@pytest.mark.parametrize("answer", ["notice", pytest.param("home", marks=pytest.mark.slow)])
@ensureDeferred
async def test_dead_links_that_a_query_names(web, place, script, answer):
    dead = [script + name for name in ("a7", "b8")]
    real = {script + name: pages.distinct(name) for name in ("ropes", "sails")}
    front = home(*dead, *real)
    site = web({"/": front, "**": NOTICE if answer == "notice" else front} | real)
    out = await place.crawl(site.url(), ONE_AT_A_TIME, backend_policy="http")
    assert failures(out, site) == dict.fromkeys(dead, NOT_FOUND)
    assert all(hit.path.startswith(script) for hit in site.made_up)


@pytest.mark.slow
@ensureDeferred
async def test_a_page_stays_if_its_parameter_is_ignored_or_it_is_the_default_item(
    web, place, monkeypatch
):
    monkeypatch.setattr("occam_crawler.policy.checks.missing_page._SURE", 2)
    items = {"/item?id=8": pages.distinct("sails"), "/item?id=9": short("<p>A spare mast.</p>")}
    by_path = {"/item": pages.distinct("ropes"), "/about": short("<p>We sell ropes.</p>")}
    front = home("/item?id=7", *items, "/about?name=menu", "/about?name=footer")
    site = web({"/": front, "**": lambda hit: by_path.get(hit.path.partition("?")[0])} | items)
    out = await place.crawl(site.url(), ONE_AT_A_TIME, backend_policy="http")
    assert not failures(out, site)
    assert findings(out, site) == ["page_for_any_url"]


@pytest.mark.parametrize("mishap", [Reply("Oops", 500), Reply(pages.FORBIDDEN, 403)])
@ensureDeferred
async def test_a_check_that_fails_once_is_made_again(web, place, mishap):
    mishaps, dead = [mishap], ["/gone-a", "/gone-b", "/gone-c"]

    def answer(hit):
        return mishaps.pop() if mishaps and MADE_UP.search(hit.path) else front

    front = home(*REAL, *dead)
    site = web({"/": front, "**": answer} | REAL)
    out = await place.crawl(site.url(), ONE_AT_A_TIME, backend_policy="http")
    assert failures(out, site) == dict.fromkeys(dead, NOT_FOUND)


@pytest.mark.parametrize("cause", ["dropped", "out of scope"])
@ensureDeferred
async def test_a_check_that_gets_no_response_loses_no_page(web, place, cause):
    copies = dict.fromkeys(["/docs/a", "/docs/b"], pages.distinct("copy"))
    site = web({"/": home(*copies), "**": RESET} | copies)
    scope = {"allow": "/docs/[ab]$"} if cause == "out of scope" else {}
    out = await place.crawl(site.url(), backend_policy="http", **scope)
    assert not failures(out, site) and len(out.lines) == 3
    assert findings(out, site) == ["inconclusive"]
    assert bool(site.made_up) == (cause == "dropped")


@pytest.mark.parametrize(
    ("answer", "refusals"),
    [(redirect("/"), 1), (redirect("/"), 5), (redirect("/"), 9), (NOTICE, 5), (NOTICE, 9)],
    ids=["home-1", "home-5", "home-9", "notice-5", "notice-9"],
)
@pytest.mark.slow
@ensureDeferred
async def test_a_rate_limit_that_looks_like_a_dead_link_costs_no_page(
    web, place, answer, refusals, monkeypatch
):
    monkeypatch.setattr("occam_crawler.policy.checks.missing_page._SURE", 2)
    real, served = [f"/real/{name}" for name in "abcdefg"], count()

    def limited(hit):
        if 3 <= next(served) < 3 + refusals:
            return answer
        return pages.distinct(hit.path) if hit.path.partition("?")[0] in real else None

    site = web({"/": home(*real), "**": limited})
    out = await place.crawl(site.url(), ONE_AT_A_TIME, backend_policy="http")
    assert not failures(out, site)
    assert all(path in out.markdown(site.url(path)) for path in real)


@ensureDeferred
async def test_a_page_whose_slug_is_ignored_is_not_its_own_soft_404(web, place):
    people = {name: pages.distinct(name) for name in ("ann", "bob")}
    paths = [f"/people/{name}/{slug}" for name in people for slug in ("profile", "old-title")]
    site = web({"/": home(*paths), "**": lambda hit: people.get([*hit.path.split("/"), ""][2])})
    out = await place.crawl(site.url(), backend_policy="http")
    assert not failures(out, site) and set(findings(out, site)) == {"page_for_any_url"}


@pytest.mark.slow
@ensureDeferred
async def test_dead_links_that_get_a_home_page_which_is_mostly_new_each_time(web, place):
    dead, visits = ["/gone/a", "/gone/b"], count()

    def front(hit):
        welcome = "<p>Welcome aboard. Here is the news from our quay.</p>"
        news = f"<p>{pages.prose(next(visits), 200)}</p><ul>{pages.anchors([*REAL, *dead])}</ul>"
        return short(welcome + news, "Harbour")

    site = web({"**": front} | REAL)
    out = await place.crawl(site.url(), ONE_AT_A_TIME, backend_policy="http")
    assert failures(out, site) == dict.fromkeys(dead, NOT_FOUND)


@pytest.mark.slow
@ensureDeferred
async def test_seeds_that_lead_home_and_a_site_below_a_prefix(web, place):
    site = web({"/en/": home("/", "/en/index.html", "/about"), "**": redirect("/en/")})
    site.routes["/about"] = redirect("/en/#about")
    out = await place.crawl(site.url("/campaign/spring"), backend_policy="http")
    assert not failures(out, site)

    front = home("/docs/index.html", "/docs", "/docs/gone", "/docs/ropes")
    site = web({"/docs/ropes": pages.distinct("ropes"), "**": front})
    out = await place.crawl(site.url("/docs/"), backend_policy="http")
    assert failures(out, site) == {"/docs/gone": NOT_FOUND}


@pytest.mark.slow
@ensureDeferred
async def test_sections_answer_differently(web, place):
    copies = dict.fromkeys(["/docs/a", "/docs/b"], pages.distinct("copy"))
    dead = ["/shop/a.php", "/shop/b.php"]
    routes = {"/": home(*copies, *dead), "**": lambda hit: NOTICE if ".php" in hit.path else None}
    site = web(routes | copies)
    out = await place.crawl(site.url(), backend_policy="http")
    assert failures(out, site) == dict.fromkeys(dead, NOT_FOUND)


@pytest.mark.slow
@pytest.mark.parametrize("open_pages", [0, 2])
@ensureDeferred
async def test_a_wall_for_every_url_is_no_missing_page(web, place, open_pages):
    served = count()
    site = web(
        {"**": lambda hit: pages.distinct(hit.path) if next(served) < open_pages else NOTICE}
    )
    seeds = [site.url(path) for path in ("/", *(f"/page/{n}" for n in range(8)))]
    out = await place.crawl(seeds, ONE_AT_A_TIME, backend_policy="http")
    walls = list(failures(out, site).values())
    assert len(walls) == 9 - open_pages
    assert set(walls) <= {"soft_block/repeated_text", "hard_block/rate_limited"}
    assert findings(out, site) == ["all_alike"]


@pytest.mark.slow
@pytest.mark.parametrize("gate", ["/login", "/komo?next=/a"])
@ensureDeferred
async def test_a_redirect_of_everything_to_a_sign_in_is_no_missing_page(web, place, gate):
    site = web({"/": home("/a", "/b"), gate: NOTICE, "**": redirect(gate)})
    out = await place.crawl(site.url(), backend_policy="http")
    assert NOT_FOUND not in failures(out, site).values()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("access", "robots"),
    [({"checks": False}, ""), ({"escalation_mode": "static"}, ""), ({}, "Disallow: /occam")],
)
@ensureDeferred
async def test_without_the_check_nothing_is_taken_for_missing(web, place, access, robots):
    rules = text(f"User-agent: *\n{robots}")
    site = web({"/": home("/gone"), "/robots.txt": rules, "**": redirect("/")})
    out = await place.crawl(site.url(), access=access, backend_policy="http")
    assert not site.made_up
    assert not failures(out, site)


@pytest.mark.slow
@ensureDeferred
async def test_a_resume_knows_the_home_page_and_the_next_crawl_the_finding(web, place):
    front = home(*REAL, "/gone")
    site = web({"**": front} | REAL)
    out = await place.crawl(site.url(), max_pages=2)
    assert not site.made_up
    out = await place.crawl(site.url(), out=out.path)
    assert failures(out, site) == {"/gone": NOT_FOUND}

    out = await place.crawl(site.url())
    assert failures(out, site) == {"/gone": NOT_FOUND}
    assert findings(out, site) == ["home_for_missing"]
    assert len(site.made_up) == 2


@pytest.mark.slow
@pytest.mark.parametrize(
    "answer", [home(*REAL), NOTICE, redirect("/")], ids=["home", "text", "302"]
)
@ensureDeferred
async def test_in_a_refresh_a_page_is_gone_and_an_outage_loses_nothing(web, place, answer):
    routes = {path: tagged(body) for path, body in ({"/": home(*REAL)} | REAL).items()}
    site = web(routes | {"**": answer})
    out = await place.crawl(site.url(), backend_policy="http")
    del site.routes["/real/ropes"]
    out = await place.refresh(out)
    assert out.changes == {"/real/ropes": "gone"}
    assert failures(out, site) == {"/real/ropes": NOT_FOUND}

    saved = {path: path.read_bytes() for path in out.files("pages")}
    for outage in (lambda hit: pages.long_notice(hit.path), NOTICE, home(*REAL)):
        site.routes = {"**": outage}
        out = await place.refresh(out)
        assert {"/real/sails", "/real/masts"} <= out.held_back.keys()
        assert out.changes["/real/sails"] == out.changes["/real/masts"] == "unreachable"
        assert not {"changed", "new"} & set(out.changes.values())
        assert {path: path.read_bytes() for path in out.files("pages")} == saved


def app(route, prerendered=""):
    """An app with a route `**` that leads to its home page. `route` reads the current one."""
    prefix = "#" if "hash" in route else ""
    links = [f"/{prefix}/{name}".replace("//", "/") for name in ("ropes", "sails", "gone")]
    views = {
        "/": home(*links),
        "/ropes": pages.distinct("ropes"),
        "/sails": pages.distinct("sails"),
    }
    bodies = {
        path: view.partition("<body>")[2].partition("</body>")[0] for path, view in views.items()
    }
    script = (
        f"const views = {pages.script_text(bodies)}, route = {route} || '/';"
        f"if (!views[route]) history.replaceState(null, '', '/{prefix}{prefix and '/'}');"
        "document.getElementById('root').innerHTML = views[route] || views['/']"
    )
    shell = f"<div id='root'>{prerendered and bodies['/']}</div><script>{script}</script>"
    return pages.document("Harbour", shell), links[-1]


@pytest.mark.slow
@pytest.mark.parametrize(
    "made",
    [app("location.pathname"), app("location.hash.slice(1)"), app("location.pathname", "home")],
    ids=["paths", "hashes", "prerendered"],
)
@ensureDeferred
async def test_an_apps_catch_all_route_is_found_in_the_browser(web, place, browser, made):
    shell, dead = made
    site = web({"**": shell})
    out = await place.crawl(site.url())
    assert failures(out, site) == {dead: NOT_FOUND}
    assert out.markdown(site.url(dead.replace("gone", "ropes"))).startswith("# ropes")


@pytest.mark.slow
@pytest.mark.server
@pytest.mark.parametrize("rule", ["/index.html", "@home"])
@ensureDeferred
async def test_nginx_that_sends_dead_links_home(place, rule):
    front = home("index.html", "ropes.html", "old/gone.html", "gone/")
    files = {"/index.html": front, "/ropes.html": pages.distinct("ropes")}
    rules = f"location / {{ try_files $uri $uri/ {rule}; }} location @home {{ return 302 /; }}"
    with servers.nginx(files, rules) as site:
        out = await place.crawl(site.url(), max_depth=1)
    lost = {line["url"]: label(line) for line in out.lines if label(line) != OK}
    assert lost == {site.url("/old/gone.html"): NOT_FOUND, site.url("/gone/"): NOT_FOUND}


@pytest.mark.slow
def test_a_fleet_takes_back_what_it_had_saved(web, place, postgres):
    dead = ["/gone/a", "/gone/b", "/gone/c"]
    site = web({"/": home(*dead, *REAL), "**": lambda hit: pages.long_notice(hit.path)} | REAL)
    settings = {"OCCAM_FRONTIER_URL": postgres.url} | ONE_AT_A_TIME
    command, out = place.crawl_command(site.url(), settings, crawl_id="dead-links")
    place.scrapy(*command)
    assert failures(out, site) == dict.fromkeys(dead, NOT_FOUND)
    assert findings(out, site) == ["soft_404"]


@pytest.mark.slow
def test_a_reader_checks_where_it_pays_and_remembers_for_the_same_visitor(web, place):
    unsure = short("<p>Ua pau.</p>")
    sent_home = web({"/": home(), "**": redirect("/")} | REAL)
    soft = web({"/": home(), "/sale": short("<p>Ropes are half price.</p>"), "**": unsure})
    urls = [sent_home.url(path) for path in ("/real/ropes", "/a/gone", "/b/gone", "/", "/home")]
    urls += [soft.url("/gone"), soft.url("/sale")]

    async def read(**settings):
        settings |= {"OCCAM_ALLOW_PRIVATE": "127.0.0.0/8"}
        async with occam_crawler.Reader(place.settings(settings)) as reader:
            results = [await reader.read(url, backend_policy="http") for url in urls]
        return [result.failure and result.failure.code for result in results]

    expected = [None, "not_found", "not_found", None, None, "not_found", None]
    assert run(read()) == run(read()) == expected
    assert len(sent_home.made_up) == len(soft.made_up) == 2


@pytest.mark.slow
@ensureDeferred
async def test_a_finding_does_not_pass_to_a_visitor_who_is_signed_in(web, place):
    def answer(hit):
        return None if "Authorization" in hit.headers else NOTICE

    copies = ["/a", "/b"]
    site = web({"/": home(*copies), "**": answer} | dict.fromkeys(copies, NOTICE))
    assert failures(await place.crawl(site.url()), site) == dict.fromkeys(copies, NOT_FOUND)
    access = {"settings": {"DEFAULT_REQUEST_HEADERS": {"Authorization": "Bearer 8f2c1a9b77d04e3f"}}}
    out = await place.crawl(site.url(), access=access)
    assert not failures(out, site)
    assert findings(out, site) == ["honest_404"]
