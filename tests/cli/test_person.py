"""What a person does with no window: the monkey queue, and imported sessions."""

import json

import pytest

from tests.support import pages
from tests.support.members import SECRET, assert_no_secret, members_site
from tests.support.web import Reply


@pytest.mark.slow
def test_odd_cookies_from_a_plain_response_do_not_spoil_a_session(web, place, browser):
    odd = [
        "new=1; Max-Age=99999999999999",
        f"big={'x' * 5000}",
        "__Secure-a=1",
        'quoted="a b"',
        "bare",
    ]
    routes = {
        f"/{n}": Reply(pages.article(str(n)), headers={"Set-Cookie": c}) for n, c in enumerate(odd)
    }
    site = web(routes | {"/app/": pages.shell()})
    cookies = place.write("c.json", '[{"domain": "127.0.0.1", "name": "sid", "value": "0"}]')
    place.scrapy("session", "import", "club", cookies)
    place.scrapy(*place.crawl_command(list(map(site.url, routes)), session="club")[0])
    command, out = place.crawl_command(site.url("/app/"), session="club")
    place.scrapy(*command)
    assert out.captured() == {site.url("/app/")} and "new=1" in site.hits("/app/")[-1].cookie


@pytest.mark.slow
def test_cookies_that_a_site_renews_serve_every_rung_and_the_next_crawl(web, place, browser):
    valid = [0]

    def renewing(page):
        def answer(hit):
            if hit.cookie != f"sid={valid[0]}":
                return pages.LOGIN
            valid[0] += 1
            return Reply(page, headers={"Set-Cookie": f"sid={valid[0]}; Path=/; Max-Age=600"})

        return answer

    chain = {"/": pages.article(links=["/app/"]), "/app/": pages.shell(links=["/end/"])}
    site = web(
        {path: renewing(page) for path, page in (chain | {"/end/": pages.article()}).items()}
    )
    cookies = place.write("c.json", '[{"domain": "127.0.0.1", "name": "sid", "value": "0"}]')
    place.scrapy("session", "import", "club", cookies)
    for _ in range(2):
        command, out = place.crawl_command(site.url(), session="club")
        place.scrapy(*command)
        assert len(out.captured()) == 3
    file = place.state / "sessions/club.json"
    assert [cookie["value"] for cookie in json.loads(file.read_text())["cookies"]] == [
        str(valid[0])
    ]
    assert file.stat().st_mode & 0o077 == 0


@pytest.mark.slow
@pytest.mark.parametrize("policy", ["http", "browser"])
def test_an_imported_session_serves_its_own_host_on_every_rung(web, place, browser, policy):
    site = members_site(web, count=2)
    hosts = [
        f"http://{name}:{site.port}" for name in ("a.localhost", "sub.a.localhost", "b.localhost")
    ]
    cookies = place.write(
        "cookies.txt", f"#HttpOnly_a.localhost\tFALSE\t/\tFALSE\t0\tsid\t{SECRET}\n"
    )
    imported = place.scrapy("session", "import", "club", cookies)
    settings = {"LOG_LEVEL": "DEBUG", "COOKIES_DEBUG": True, "HTTPCACHE_ENABLED": True}
    command, out = place.crawl_command(
        [f"{h}/members/0" for h in hosts], settings, session="club", backend_policy=policy
    )
    done = place.scrapy(*command)

    assert out.captured() == {f"{hosts[0]}/members/0", f"{hosts[0]}/members/more"}
    assert {hit.headers["Host"].partition(":")[0] for hit in site.log if SECRET in hit.cookie} == {
        "a.localhost"
    }
    assert "expired" not in done.stdout
    assert_no_secret(
        place, imported.stdout, done.stdout, done.stderr, place.scrapy("session", "list").stdout
    )


@pytest.mark.slow
def test_a_crawl_says_when_its_session_has_expired(web, place):
    site = members_site(web, count=2)
    place.scrapy(
        "session",
        "import",
        "club",
        place.write("c.json", '[{"domain": "127.0.0.1", "name": "sid", "value": "old"}]'),
    )
    done = place.scrapy(
        *place.crawl_command(site.url(), playbooks={"127.0.0.1": {"session": "club"}})[0]
    )
    assert done.stderr.count("'club' has expired") == 1
    assert [session["name"] for session in place.json("session", "list")] == ["club"]
    place.scrapy("session", "remove", "club")
    assert "cannot name a session" in place.scrapy("session", "remove", "../club", status=2).stderr
    assert place.json("session", "list") == []


@pytest.mark.slow
def test_the_queue_is_ordered_explained_and_emptied(web, place):
    wall = Reply(pages.SOFT_BLOCK.replace("Your request", "Your \x1b[2J[bold] request"), 200)
    mostly_open = {
        "/": pages.article(links=["/a", "/wall"]),
        "/a": pages.article("A"),
        "/wall": wall,
    }
    minor, major, shut = (
        web(r, f"127.0.0.{n}") for n, r in enumerate([mostly_open, mostly_open, {"/": wall}], 1)
    )
    seeds = place.write(
        "seeds.csv", f"url,tier\n{minor.url()},3\n{major.url()},1\n{shut.url()},2\n"
    )
    command, out = place.crawl_command(str(seeds), backend_policy="http")
    place.scrapy(*command)

    assert [item["site"] for item in place.json("monkey", "list")] == [
        shut.host,
        major.host,
        minor.host,
    ]
    assert place.json("monkey", "next")["url"] == shut.url()
    shown = place.scrapy("monkey", "show", major.url("/wall")).stdout
    assert (
        all(
            part in shown for part in ("soft_block", "1. http", f"{out.path}/rejected/", "Try next")
        )
        and "\x1b" not in shown
    )
    assert "session import" in place.scrapy("monkey", "solve", status=2).stderr

    shut.routes["/"] = major.routes["/wall"] = pages.article("Open")
    assert place.json("monkey", "retry", shut.host)["still_queued"] == []
    assert out.verdict(shut.url()) == "success_real_content" and len(out.lines) == 7
    place.scrapy(*place.crawl_command(major.url())[0])
    place.scrapy("monkey", "dismiss", minor.host)
    place.scrapy("monkey", "add", shut.url("/by-hand"))
    assert [item["url"] for item in place.json("monkey", "list")] == [shut.url("/by-hand")]
    assert json.loads(place.scrapy("monkey", "retry", "--json").stdout)["still_queued"] == []
