"""What a crawl keeps for people and other programs to open: evidence, and the WARC."""

import subprocess
import sys
import time
import tomllib
from urllib.request import urlopen

import pytest
from pytest_twisted import ensureDeferred

from tests.support import pages
from tests.support.crawling import ROOT
from tests.support.system import running
from tests.support.web import Reply, free_port, redirect


@pytest.mark.slow
@ensureDeferred
async def test_a_saved_wall_runs_nothing_when_it_is_opened(web, place, browser):
    spy = web({"*": "seen"})
    active = (
        f'<meta http-equiv=refresh content="0; url={spy.url("/left")}">'
        f'<img src="{spy.url("/picture")}">'
        f"<script>document.title = 'r' + 'an'; fetch('{spy.url('/script')}')</script>"
    )
    site = web({"/": Reply(pages.SOFT_BLOCK.replace("<body>", f"<body>{active}"), 403)})
    out = await place.crawl(site.url(), backend_policy="http")
    (path,) = out.files("rejected")
    flags = [
        "--headless",
        "--no-sandbox",
        "--disable-background-networking",
        "--disable-component-update",
    ]
    flags += [
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--virtual-time-budget=2000",
    ]
    command = [
        browser,
        *flags,
        f"--user-data-dir={place.path}/profile",
        "--dump-dom",
        path.as_uri(),
    ]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=100, check=True).stdout
    assert "has been blocked" in shown and "<title>Notice" in shown and spy.log == []
    assert place.json("classify", path, "--status=403")["reason"] == "forbidden"


@pytest.mark.slow
@ensureDeferred
async def test_the_warc_has_every_capture_and_each_redirect(web, place):
    site = web({"/": redirect("/new", 301), "/new": pages.distinct("New", "First.")})
    out = await place.crawl(site.url(), {"OCCAM_WARC": 1})
    for note in ("Second.", "Second.", "First."):
        site.routes["/new"] = pages.distinct("New", note)
        await place.refresh(out)
    responses = [(url, b"First." in body) for kind, url, body in out.warc() if kind == "response"]
    hop, page = (site.url(), False), site.url("/new")
    assert responses == [hop, (page, True), hop, (page, False), hop, (page, True)]
    assert {url for kind, url, _ in out.warc() if kind == "metadata"} == {
        f"urn:occam_crawler:verdict:{page}"
    }


@pytest.mark.slow
def test_pywb_replays_the_warc(web, place):
    # Its pins conflict with ours, so it has an environment of its own.
    tools = place.path / "pywb/bin"
    wanted = tomllib.loads((ROOT / "pyproject.toml").read_text())["dependency-groups"]["replay"]
    subprocess.run([sys.executable, "-m", "venv", tools.parent], check=True)
    subprocess.run([tools / "pip", "install", "--quiet", *wanted], check=True, capture_output=True)

    site = web({"/": pages.distinct("Home", "First.", ["/old"]), "/old": redirect("/new", 301)})
    site.routes["/new"] = pages.distinct("New")
    command, out = place.crawl_command(site.url(), {"OCCAM_WARC": 1})
    place.scrapy(*command)
    first = site.routes["/"]
    site.routes["/"] = pages.distinct("Home", "Second.", ["/old"])
    time.sleep(1)  # pywb tells captures apart by the second.
    place.scrapy("refresh", out.path)
    site.log.clear()

    for arguments in (["init", "harbour"], ["add", "harbour", out.path / "pages.warc.gz"]):
        subprocess.run(
            [tools / "wb-manager", *arguments], cwd=place.path, check=True, capture_output=True
        )
    port = free_port()
    with running([tools / "wayback", "--bind", "127.0.0.1", "--port", port], port, cwd=place.path):

        def replay(when, path):
            with urlopen(f"http://127.0.0.1:{port}/harbour/{when}/{site.url(path)}") as response:
                return response.read().decode()

        assert (replay("2000id_", "/"), replay("2100id_", "/")) == (first, site.routes["/"])
        assert "<h1>New</h1>" in replay("2100mp_", "/old")
    assert site.log == []
