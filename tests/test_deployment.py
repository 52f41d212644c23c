"""The project installed from a wheel or a git URL, and deployed to a real Scrapyd."""

import json
import os
import shutil
import site as site_packages
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import urlopen

import pytest

from tests.support import pages
from tests.support.crawling import BIN, ROOT, Output
from tests.support.system import analysis_workers, missing, require, running, wait_until
from tests.support.web import free_port, slow

SHOP_SETTINGS = """
ADDONS = {"occam_crawler.Addon": 500}
USER_AGENT, DOWNLOAD_DELAY = "shop", 0
FEEDS = {"titles.jsonl": {"format": "jsonlines"}}
"""
SHOP_SPIDER = """import scrapy
class Titles(scrapy.Spider):
    name = "titles"
    async def start(self):
        yield scrapy.Request(self.url)
    def parse(self, response):
        yield {"title": response.css("h1::text").get()}
"""


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def source(place):
    """A copy of the project, with a playbook for the test's server added to the bundled ones."""
    copy = place.path / "source"
    for folder in ("occam_crawler", "profiles"):
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "scrapy.cfg", "README.md"):
        shutil.copy(ROOT / name, copy)
    with (copy / "profiles/access_playbooks.yaml").open("a") as playbooks:
        playbooks.write("127.0.0.1: {settings: {USER_AGENT: bundled, DOWNLOAD_DELAY: 0}}\n")
    return copy


@pytest.fixture
def environment(place):
    """A new virtual environment that sees this one's dependencies, but not the checkout."""
    folder = place.path / "env"
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    (next(folder.glob("lib/*/site-packages")) / "dependencies.pth").write_text(
        site_packages.getsitepackages()[0]
    )
    return folder / "bin"


def package_of(source, kind, place):
    pip = [sys.executable, "-m", "pip"]
    if kind == "wheel":
        run(*pip, "wheel", "--no-deps", "-w", place.path, source)
        (package,) = place.path.glob("*.whl")
    else:
        git = [
            require("git"),
            "-C",
            source,
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.org",
        ]
        for step in (["init"], ["add", "."], ["commit", "-m", "Start"]):
            run(*git, *step)
        package = f"git+{source.as_uri()}"
    return package


@pytest.mark.slow
@pytest.mark.server
@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_an_install_with_no_extras_crawls_a_manual_and_names_what_it_lacks(place, source, kind):
    manual = Path("/usr/share/doc/python3.11/html")
    if not manual.is_dir():
        missing("python3.11-doc")
    folder, port = place.path / "bare", free_port()
    run(sys.executable, "-m", "venv", folder)
    run(folder / "bin/pip", "install", "--no-compile", package_of(source, kind, place))
    shutil.rmtree(source)

    def occam(*arguments):
        command = [folder / "bin/occam", *arguments, *place.flags()]
        return subprocess.run(command, cwd=place.path, capture_output=True, text=True)

    crawl = ["crawl", "site", "-a", f"seeds=http://127.0.0.1:{port}/tutorial/"]
    server = [sys.executable, "-m", "http.server", str(port), "-b", "127.0.0.1", "-d", manual]
    with running(server, port):
        done = occam(*crawl, "-a", "allow_paths=/tutorial/**", "-a", "out=manual")
    assert done.returncode == 0, done.stderr
    assert len(Output(place.path / "manual").captured()) > len(list(manual.glob("tutorial/*")))

    fleet = ["-a", "crawl_id=x", "-s", f"OCCAM_FRONTIER_URL=postgresql://127.0.0.1:{port}/x"]
    for extra, arguments in {
        "servers": ["mcp"],
        "postgres": [*crawl, *fleet],
        "parquet": ["export", "manual", "--to", "rows.parquet"],
    }.items():
        refused = occam(*arguments)
        assert refused.returncode == 2 and f"occam_crawler[{extra}]" in refused.stderr


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_the_installed_command_works_in_an_empty_folder(web, place, source, environment, kind):
    package = package_of(source, kind, place)
    run(environment / "python", "-m", "pip", "install", "--no-deps", "--ignore-installed", package)
    shutil.rmtree(source)

    site, empty = web({"/": pages.article()}), place.path / "empty"
    empty.mkdir()
    run(
        environment / "occam",
        "crawl",
        "site",
        "-a",
        f"seeds={site.url()}",
        *place.flags(),
        cwd=empty,
    )
    (folder,) = (empty / "crawls").iterdir()
    assert Output(folder).captured() == {site.url()}
    assert {hit.agent for hit in site.log} == {"bundled"}
    assert "100.0%" in run(environment / "occam", "report", folder, cwd=empty)


@pytest.fixture
def shop(place):
    """Another project, which uses the add-on."""
    folder = place.path / "shop"
    run(BIN / "scrapy", "startproject", "shop", folder, cwd=place.path)
    with (folder / "shop/settings.py").open("a") as settings:
        settings.write(SHOP_SETTINGS)
    (folder / "shop/spiders/titles.py").write_text(SHOP_SPIDER)
    return folder


@pytest.mark.slow
def test_a_project_with_the_add_on_gains_the_commands(web, place, shop):
    site = web({"/": pages.LOGIN})
    env = os.environ | {"OCCAM_STATE_DIR": str(place.state)}

    def scrapy(*arguments):
        return run(BIN / "scrapy", *arguments, cwd=shop, env=env)

    scrapy("crawl", "titles", "-a", f"url={site.url()}", "-s", "FEEDS={}")
    assert site.url() in scrapy("monkey", "list")
    site.routes["/"] = pages.article()
    (folder,) = json.loads(scrapy("monkey", "retry", "--json"))["crawls"]
    assert "100.0%" in scrapy("report", folder) and "No sessions" in scrapy("session", "list")
    assert scrapy("read", site.url(), f"-sOCCAM_ALLOW_PRIVATE={site.host}").startswith("# Harbour")
    assert {hit.agent for hit in site.log} == {"shop"} and not (shop / "titles.jsonl").exists()
    assert scrapy("shell", site.url(), "-c", "response.status") == "200\n"


@pytest.mark.slow
@pytest.mark.parametrize("is_installed", [True, False])
def test_scrapyd_runs_jobs_from_an_egg_and_resumes_a_cancelled_one(
    web, place, browser, source, environment, shop, is_installed
):
    if is_installed:
        run(
            environment / "python",
            "-m",
            "pip",
            "install",
            "--no-deps",
            "--ignore-installed",
            source,
        )
        playbooks = source / "profiles/access_playbooks.yaml"
        playbooks.write_text(playbooks.read_text().replace("bundled, ", "deployed, "))
        shutil.rmtree(source / "build")
    port, home = free_port(), place.path / "scrapyd"
    home.mkdir()
    (home / "scrapyd.conf").write_text(
        f"[scrapyd]\nhttp_port = {port}\nbind_address = 127.0.0.1\npoll_interval = 0.1\n"
    )
    for project in (source, shop):
        with (project / "scrapy.cfg").open("a") as config:
            config.write(f"\n[deploy:test]\nurl = http://127.0.0.1:{port}/\n")

    def call(name, **data):
        query = urlencode({"project": "occam_crawler", **data})
        url = f"http://127.0.0.1:{port}/{name}.json"
        with urlopen(url, query.encode()) if data else urlopen(f"{url}?{query}") as answer:
            result = json.load(answer)
        assert result["status"] == "ok", result
        return result

    def finished(count):
        wait_until(lambda: len(call("listjobs")["finished"]) == count)

    def log_of(job):
        return "".join(path.read_text() for path in home.glob(f"logs/*/*/{job}.log"))

    app = web({"/": pages.shell()})
    chain = web(
        {"*": lambda hit: slow(0.1, pages.article(hit.path, [f"/{len(hit.path) * 'x'}"]))},
        "127.0.0.2",
    )
    server = [environment / "python", "-m", "scrapyd", "--pidfile="]
    with running(
        server, port, cwd=home, env=os.environ | {"OCCAM_STATE_DIR": str(place.state)}
    ) as scrapyd:
        run(BIN / "scrapyd-deploy", "test", cwd=source)
        rendered = call("schedule", spider="site", seeds=app.url())["jobid"]
        long_job = {"spider": "site", "seeds": chain.url(), "max_pages": 20, "jobid": "chain"}
        call("schedule", **long_job)
        wait_until(lambda: len(chain.hits()) >= 3)
        assert analysis_workers(scrapyd.pid)
        call("cancel", job="chain")
        finished(2)
        assert len(Output(home / "crawls/chain").lines) < 20
        call("schedule", **long_job)
        finished(3)
        first_pass = len(chain.hits())
        chain.routes["/x"] = pages.article("Edited", ["/xx"])
        call("schedule", spider="site", out="crawls/chain", refresh=1)
        call("schedule", spider="site", seeds=app.url(), max_page=3, jobid="mistyped")
        finished(5)
        agents = {hit.agent for hit in app.log}
        if is_installed:
            run(BIN / "scrapyd-deploy", "test", "-p", "shop", cwd=shop)
            call("schedule", project="shop", spider="titles", url=app.url(), jobid="side")
            wait_until(lambda: "Spider closed" in log_of("side"))
            assert json.loads((home / "titles.jsonl").read_text()) == {"title": "Harbour"}

    assert Output(home / "crawls" / rendered).rungs(app.url()) == ["http", "playwright"]
    assert Output(home / "crawls" / rendered).captured() == {app.url()}
    assert agents == {"deployed" if is_installed else "bundled"}
    assert "Rungs used" in log_of(rendered) and "did you mean 'max_pages'" in log_of("mistyped")
    assert len(Output(home / "crawls/chain").captured()) == first_pass == 20
    assert Output(home / "crawls/chain").changes == {"/x": "changed"}
