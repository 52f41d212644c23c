"""What a person does in the window."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support import pages
from tests.support.crawling import finish
from tests.support.members import PASSWORD, assert_no_secret, members_site
from tests.support.system import require, running, wait_until
from tests.support.walls import behind_basic_auth
from tests.support.web import Reply, free_port


@pytest.fixture
def display(browser):
    """A virtual screen, as the environment that puts a window on it."""
    reading, writing = os.pipe()
    xvfb = [
        require("Xvfb", "xvfb"),
        "-displayfd",
        writing,
        # Otherwise it resets as each xdotool leaves, and drops a Chromium that is connecting.
        "-noreset",
        "-nolisten",
        "tcp",
        "-screen",
        0,
        "1280x900x24",
    ]
    with running(xvfb, pass_fds=[writing]), os.fdopen(reading) as number:
        yield {"DISPLAY": f":{number.readline().strip()}"}


def xdotool(display, *arguments):
    command = [require("xdotool"), *arguments]
    return subprocess.run(command, env=os.environ | display, capture_output=True, text=True).stdout


def window_of(display, title):
    found = wait_until(lambda: xdotool(display, "search", "--onlyvisible", "--name", title).split())
    time.sleep(1.5)
    return found[0]


def sign_in_by_hand(display, title, user):
    window = window_of(display, title)
    click = "mousemove", "--window", window, "20", "600", "click", "1"
    xdotool(display, "windowfocus", "--sync", window, *click)
    xdotool(display, "key", "F5")
    time.sleep(1.5)
    xdotool(display, "type", "--delay", "30", f"{user}\t{PASSWORD}\n")


def answer_basic_auth(display, user):
    xdotool(display, "windowfocus", "--sync", window_of(display, "Sign in to"))
    for password in ("mistyped", PASSWORD):
        time.sleep(1.5)
        xdotool(display, "type", "--delay", "30", f"{user}\t{password}\n")


@pytest.mark.slow
def test_a_person_solves_a_wall_and_the_queued_pages_are_captured(web, place, display):
    site = members_site(web)
    command, out = place.crawl_command(site.url())
    place.scrapy(*command)
    assert len(place.json("monkey", "list")) == 14

    solving = place.start("monkey", "solve", "-L", "DEBUG", env=display)
    sign_in_by_hand(display, "Sign in", "ada")
    done = finish(solving)

    assert len(out.captured()) == len(out.lines) == 16
    assert place.json("monkey", "list") == out.monkey == []
    assert not {"/leave", "/account/sign-out"} & set(site.paths)
    assert (place.state / "sessions/127.0.0.1.json").stat().st_mode & 0o077 == 0
    assert_no_secret(place, done.stdout, done.stderr)


@pytest.mark.slow
def test_solve_goes_through_each_of_a_sites_walls(web, place, display):
    site = members_site(web, count=3)
    staff = [f"/staff/{n}" for n in range(3)]
    site.routes |= dict.fromkeys(staff, behind_basic_auth(pages.article("Staff"), "ada", PASSWORD))
    site.routes["/staff/app"] = behind_basic_auth(pages.shell("Rota"), "ada", PASSWORD)
    site.routes["/shut/"] = Reply(pages.FORBIDDEN, 403)
    site.routes["/"] = pages.article(
        "Home", ["/members/0", "/members/1", *staff, "/staff/app", "/shut/"]
    )
    command, out = place.crawl_command(site.url())
    place.scrapy(*command)

    items = place.json("monkey", "list")
    walls = {item["url"].split("/")[3]: (item["wall"], item["next_step"]) for item in items}
    assert len({item["wall"] for item in items}) == len({step for _, step in walls.values()}) == 3
    assert 'HTTP Basic "Staff"' in walls["staff"][0] and walls["members"][0].endswith("/login")
    assert not any(item["site_blocked"] for item in items)
    (picture,) = filter(None, (item["screenshot_path"] for item in items))
    assert Path(picture).read_bytes().startswith(b"\x89PNG")
    listing = place.scrapy("monkey", "list").stdout
    assert "3 walls" in listing and picture in listing

    solving = place.start("monkey", "solve", site.host, "--json", env=display)
    for wall in dict.fromkeys(item["wall"] for item in items):
        while wall not in (line := solving.stderr.readline()):
            assert line and "expired" not in line
        if wall == walls["members"][0]:
            sign_in_by_hand(display, "Sign in", "ada")
        elif wall == walls["staff"][0]:
            answer_basic_auth(display, "ada")
        else:
            xdotool(display, "windowfocus", "--sync", window_of(display, "403"), "key", "ctrl+w")
    done = finish(solving, status=1)
    assert json.loads(done.stdout)["still_queued"] == [site.url("/shut/")]
    assert "expired" not in done.stderr and "Rota" in out.markdown(site.url("/staff/app"))

    command, again = place.crawl_command(site.url(), session=site.host)
    done = place.scrapy(*command)
    assert again.captured() == out.captured() and "expired" not in done.stdout
    assert_no_secret(place, done.stdout, done.stderr)


@pytest.mark.slow
def test_a_session_made_at_one_wall_has_not_expired_at_another(web, place, display):
    site = members_site(web, count=2)
    page = Reply(
        pages.article("Staff", ["/members/0"]), headers={"Set-Cookie": "theme=dark; Path=/"}
    )
    site.routes["/staff/"] = behind_basic_auth(page, "ada", PASSWORD)
    login = place.start("session", "login", site.url("/staff/"), "--name", "staff", env=display)
    answer_basic_auth(display, "ada")
    finish(login)
    command, out = place.crawl_command(site.url("/staff/"), session="staff")
    assert "expired" not in place.scrapy(*command).stdout
    assert out.captured() == {site.url("/staff/")} and len(out.lines) == 2

    site.routes["/staff/"] = behind_basic_auth(page, "ada", "changed")
    assert (
        "expired"
        in place.scrapy(*place.crawl_command(site.url("/staff/"), session="staff")[0]).stdout
    )


@pytest.mark.slow
def test_allow_visible_opens_the_window_during_a_crawl(web, place, display):
    site = members_site(web, count=4)
    command, out = place.crawl_command(site.url(), access={"allow_visible": True})
    crawling = place.start(*command, env=display)
    sign_in_by_hand(display, "Sign in", "ada")
    finish(crawling)
    assert len(out.captured()) == len(out.lines)
    assert [line["backend"] for line in out.lines].count("visible") == 1
    assert not {"/leave", "/account/sign-out"} & set(site.paths)


@pytest.mark.slow
def test_a_password_that_is_typed_during_a_crawl_is_not_cached(web, place, display):
    site = web({"/": pages.article(links=["/staff/1", "/staff/2", "/staff/3"])})
    site.routes["*"] = behind_basic_auth(pages.article("Staff"), "ada", PASSWORD)
    cache = {"HTTPCACHE_ENABLED": 1, "HTTPCACHE_DIR": place.path / "cache"}
    command, out = place.crawl_command(site.url(), cache, access={"allow_visible": True})
    crawling = place.start(*command, env=display)
    answer_basic_auth(display, "ada")
    done = finish(crawling)
    assert len(out.captured()) == 4 and len(list(place.path.rglob("response_body"))) == 1
    assert_no_secret(place, done.stdout, done.stderr)


@pytest.mark.slow
def test_closing_the_window_on_real_content_saves_the_session(web, place, display):
    closes = "<script>document.cookie = 'sid=1'; setTimeout(() => fetch('/seen'), 2500)</script>"
    site = web({"/": pages.article(head=closes)})
    login = place.start("session", "login", site.url(), "--json", env=display)
    wait_until(lambda: site.hits("/seen"))
    xdotool(display, "windowfocus", "--sync", window_of(display, "Harbour"), "key", "ctrl+w")
    assert json.loads(finish(login).stdout)["cookies"] == 1


@pytest.mark.slow
def test_a_django_admin_site_is_crawled_after_one_sign_in(place, display):
    project, port = place.path / "django", free_port()
    project.mkdir()
    manage = [sys.executable, project / "manage.py"]
    subprocess.run([sys.executable, "-m", "django", "startproject", "shop", project], check=True)
    subprocess.run([*manage, "migrate", "-v0"], check=True)
    account = ["createsuperuser", "--noinput", "--username=ada", "--email=ada@example.org"]
    subprocess.run(
        [*manage, *account], env=os.environ | {"DJANGO_SUPERUSER_PASSWORD": PASSWORD}, check=True
    )
    admin = f"http://127.0.0.1:{port}/admin/"
    with running([*manage, "runserver", "--noreload", f"127.0.0.1:{port}"], port):
        place.scrapy(*place.crawl_command(admin)[0])
        assert [(i["url"], i["reason"]) for i in place.json("monkey", "list")] == [
            (admin, "login_required")
        ]

        login = place.start("session", "login", admin, "--name", "shop", env=display)
        sign_in_by_hand(display, "Log in", "ada")
        finish(login)
        command, out = place.crawl_command(admin, session="shop", max_pages=60)
        done = place.scrapy(*command)
        again = place.scrapy("read", admin, "--session", "shop", "-sOCCAM_ALLOW_PRIVATE=127.0.0.1")

    assert {
        admin,
        f"{admin}auth/user/",
        f"{admin}auth/user/1/change/",
        f"{admin}password_change/",
    } <= out.captured()
    assert "ada@example.org" in out.markdown(f"{admin}auth/user/")
    assert "expired" not in done.stdout + done.stderr
    assert "Site administration" in again.stdout
    assert place.json("monkey", "list") == []
