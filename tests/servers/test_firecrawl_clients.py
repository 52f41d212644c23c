"""`occam serve`, with the clients that the registries have, unmodified."""

import json
import os
import subprocess
import sys
import tomllib
import venv
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count

import pytest

from tests.support import documents, pages
from tests.support.crawling import ROOT
from tests.support.searching import searching
from tests.support.serving import ROUTES, serving
from tests.support.system import require
from tests.support.web import slow

pytestmark = [pytest.mark.slow, pytest.mark.server]

PYTHON = """
import json, sys, time
from firecrawl import Firecrawl
from firecrawl.v2.types import ScrapeOptions
from langchain_community.document_loaders import FireCrawlLoader
from pydantic import BaseModel

class Kettle(BaseModel):
    name: str
    price: float | None

api, site = sys.argv[1:]
client = Firecrawl(api_key="any", api_url=api)

def error_of(*arguments, **options):
    try:
        client.scrape(*arguments, **options)
    except Exception as error:
        return str(error)

def loaded(mode):
    return FireCrawlLoader(f"{site}/docs/", api_key="any", api_url=api, mode=mode).load()

job = client.start_crawl(f"{site}/docs/", scrape_options=ScrapeOptions(formats=["html"]))
crawl = client.crawl(f"{site}/docs/", limit=50, poll_interval=1)
batch = client.batch_scrape([f"{site}/docs/a", f"{site}/docs/wall"], poll_interval=1)
stopped = client.start_crawl(f"{site}/slow")
while client.get_crawl_status(job.id).status == "scraping":
    time.sleep(0.2)
assert [len(loaded(mode)) for mode in ("scrape", "crawl", "map")] == [1, 4, 5]
assert loaded("scrape")[0].page_content.startswith("# Docs")
print(json.dumps({
    "scrape": client.scrape(f"{site}/docs/a", formats=["markdown", "links"]).markdown[:3],
    "json": client.scrape(f"{site}/shop/kettle", formats=[{"type": "json", "schema": Kettle}]).json,
    "wall": error_of(f"{site}/docs/wall"),
    "option": client.scrape(f"{site}/docs/a", proxy="stealth").warning,
    "map": len(client.map(f"{site}/docs/").links),
    "crawl": [crawl.status, len(crawl.data)],
    "errors": [each.code for each in client.get_crawl_errors(job.id).errors],
    "batch": [batch.status, len(batch.data)],
    "cancel": [client.cancel_crawl(stopped.id), client.get_crawl_status(stopped.id).status],
    "search": [each.url for each in client.search("tides").web],
    "credits": client.get_credit_usage().remaining_credits > 0,
    "parse": client.parse("tides.docx").markdown.strip(),
}))
"""
JAVASCRIPT = """
import Firecrawl from "@mendable/firecrawl-js";
import { readFileSync } from "node:fs";

const [api, site] = process.argv.slice(2);
const client = new Firecrawl({ apiKey: "any", apiUrl: api });
const errorOf = (...given) => client.scrape(...given).catch((error) => error.message);
const schema = { type: "object", properties: { name: {}, price: { type: "number" } } };
const formats = [{ type: "json", schema }];
const job = await client.startCrawl(`${site}/docs/`, { scrapeOptions: { formats: ["html"] } });
const crawl = await client.crawl(`${site}/docs/`, { limit: 50, pollInterval: 1 });
const batch = await client.batchScrape([`${site}/docs/a`, `${site}/docs/wall`]);
while ((await client.getCrawlStatus(job.id)).status === "scraping") {
    await new Promise((resolve) => setTimeout(resolve, 200));
}
const { id } = await client.startCrawl(`${site}/slow`);
const file = { data: readFileSync("tides.docx"), filename: "tides.docx" };
console.log(JSON.stringify({
    scrape: (await client.scrape(`${site}/docs/a`, { formats: ["markdown"] })).markdown.slice(0, 3),
    json: (await client.scrape(`${site}/shop/kettle`, { formats })).json,
    wall: await errorOf(`${site}/docs/wall`),
    option: (await client.scrape(`${site}/docs/a`, { proxy: "stealth" })).warning,
    map: (await client.map(`${site}/docs/`)).links.length,
    crawl: [crawl.status, crawl.data.length],
    errors: (await client.getCrawlErrors(job.id)).errors.map((each) => each.code),
    batch: [batch.status, batch.data.length],
    cancel: [await client.cancelCrawl(id), (await client.getCrawlStatus(id)).status],
    search: (await client.search("tides")).web.map((each) => each.url),
    credits: (await client.getCreditUsage()).remainingCredits > 0,
    parse: (await client.parse(file)).markdown.trim(),
}));
"""
OLD_PYTHON = """
import json, sys
from importlib.metadata import version
from firecrawl import Firecrawl
from firecrawl.v2.types import ScrapeOptions

api, site = sys.argv[1:]
client, options = Firecrawl(api_key="any", api_url=api), ScrapeOptions(formats=["markdown"])
page = client.scrape(f"{site}/docs/a", formats=["markdown"])
crawl = client.crawl(f"{site}/docs/", scrape_options=options, poll_interval=1)
print(json.dumps({
    "version": version("firecrawl-py"),
    "scrape": [page.markdown[:3], page.metadata.og_title, page.warning],
    "map": client.map(f"{site}/docs/").links[0].url,
    "crawl": len(crawl.data),
    "search": [each.markdown[:3] for each in client.search("tides", scrape_options=options).web],
}))
"""
PYTHON_FOR_VERSION_1 = """
import json, sys
from firecrawl import Firecrawl
from firecrawl.v1.client import V1FirecrawlApp, V1ScrapeOptions

api, site = sys.argv[1:]
client, options = Firecrawl(api_key="any", api_url=api).v1, V1ScrapeOptions(formats=["markdown"])
page = client.scrape_url(f"{site}/docs/a", formats=["markdown"])
crawl = client.crawl_url(f"{site}/docs/", max_depth=1, ignore_sitemap=True, scrape_options=options)
assert len(client.batch_scrape_urls([f"{site}/docs/a"]).data) == 1
app = V1FirecrawlApp("any", api)
assert app.get_credit_usage().data.remaining_credits > 0
found = app.search("tides", scrape_options=options)
print(json.dumps({
    "scrape": [page.markdown[:3], page.metadata["ogTitle"], page.warning],
    "map": client.map_url(f"{site}/docs/").links[0],
    "crawl": len(crawl.data),
    "search": [each["markdown"][:3] for each in found.data],
}))
"""
JAVASCRIPT_FOR_VERSION_1 = """
import assert from "node:assert";
import Firecrawl from "firecrawl-1";

const [api, site] = process.argv.slice(2);
const client = new Firecrawl({ apiKey: "any", apiUrl: api });
const scrapeOptions = { formats: ["markdown"] };
const page = await client.scrapeUrl(`${site}/docs/a`, scrapeOptions);
const job = await client.asyncBatchScrapeUrls([`${site}/docs/wall`]);
const crawl = await client.crawlUrl(`${site}/docs/`, { maxDepth: 1, scrapeOptions });
await client.monitorJobStatus(job.id, client.prepareHeaders(), 1);
assert.equal((await client.checkBatchScrapeErrors(job.id)).errors.length, 1);
const stopped = await client.asyncCrawlUrl(`${site}/slow`);
assert.equal((await client.cancelCrawl(stopped.id)).status, "cancelled");
assert.equal((await client.search("tides")).data[0].markdown, undefined);
const found = await client.search("tides", { scrapeOptions });
console.log(JSON.stringify({
    scrape: [page.markdown.slice(0, 3), page.metadata.ogTitle, page.warning ?? null],
    map: (await client.mapUrl(`${site}/docs/`)).links[0],
    crawl: crawl.data.length,
    search: found.data.map((each) => each.markdown.slice(0, 3)),
}));
"""
OLD_PYTHON_VERSIONS = "4.3.3", "4.17.0"
NPM_PACKAGES = (
    "@mendable/firecrawl-js@4",
    "firecrawl-1@npm:@mendable/firecrawl-js@1",
    "firecrawl-mcp@3",
)


class Stage:
    """A server, a site and a search engine, and what each client should see of them."""

    def __init__(self, place, api, site):
        self.place, self.api, self.site = place, api, site

    def run(self, program, name, source, **environment):
        command = [program, self.place.write(name, source), self.api, self.site.url("")]
        options = {"cwd": self.place.path, "env": os.environ | environment, "timeout": 150}
        ran = subprocess.run(command, capture_output=True, text=True, **options)
        assert ran.returncode == 0, ran.stderr
        return json.loads(ran.stdout)

    def check_every_route(self, seen):
        assert "hard_block/login_required" in seen.pop("wall") and "proxy" in seen.pop("option")
        assert "Tide table" in seen.pop("parse")
        assert seen == {
            "scrape": "# A",
            "json": {"name": "Kettle", "price": 24.5},
            "map": 5,
            "crawl": ["completed", 4],
            "errors": ["hard_block/login_required"],
            "batch": ["completed", 1],
            "cancel": [True, "cancelled"],
            "search": [self.site.url("/docs/a")],
            "credits": True,
        }

    def check_main_routes(self, seen):
        assert seen == {
            "scrape": ["# A", "The letter A", None],
            "map": self.site.url("/docs/"),
            "crawl": 4,
            "search": ["# A"],
        }


@pytest.fixture
def stage(web, place):
    page = pages.distinct("A", head='<meta property="og:title" content="The letter A">')
    site = web(ROUTES | {"/docs/a": page, "/slow": slow(200, "")})
    (place.path / "tides.docx").write_bytes(documents.word("Tide table"))
    with (
        searching(place) as searx,
        serving(place, "--max-crawls=20", OCCAM_SEARCH_URL=searx.url) as server,
    ):
        searx.results["tides"] = [site.url("/docs/a")]
        yield Stage(place, str(server.base_url).rstrip("/"), site)


def pip_install(python, *arguments):
    pip = [sys.executable, "-m", "pip", "--python", python, "install", "--quiet", "--no-compile"]
    subprocess.run([*pip, *arguments], check=True, capture_output=True)


def test_the_python_clients(place, stage):
    """The old versions share the newest one's dependencies, which are slow to install."""
    wanted = tomllib.loads((ROOT / "pyproject.toml").read_text())["dependency-groups"]["clients"]
    python = place.path / "clients/bin/python"
    venv.create(python.parent.parent, symlinks=True)
    pip_install(python, *wanted)

    def run_old(version):
        folder = str(place.path / version)
        pip_install(python, "--no-deps", "--target", folder, f"firecrawl-py=={version}")
        return stage.run(python, f"client_{version}.py", OLD_PYTHON, PYTHONPATH=folder)

    with ThreadPoolExecutor() as threads:
        newest = threads.submit(stage.run, python, "client.py", PYTHON)
        for version in OLD_PYTHON_VERSIONS:
            seen = run_old(version)
            assert seen.pop("version") == version
            stage.check_main_routes(seen)
        stage.check_main_routes(stage.run(python, "client_1.py", PYTHON_FOR_VERSION_1))
        stage.check_every_route(newest.result())


def test_the_javascript_clients_and_the_mcp_server(place, stage):
    require("npm")
    install = ["npm", "install", "--no-audit", "--no-fund", "--ignore-scripts", "--prefix"]
    subprocess.run([*install, place.path, *NPM_PACKAGES], check=True, capture_output=True)
    with ThreadPoolExecutor() as threads:
        newest = threads.submit(stage.run, "node", "client.mjs", JAVASCRIPT)
        first = threads.submit(stage.run, "node", "client_1.mjs", JAVASCRIPT_FOR_VERSION_1)
        check_the_mcp_server(stage)
        stage.check_every_route(newest.result())
        stage.check_main_routes(first.result())


def check_the_mcp_server(stage):
    url = stage.site.url
    with firecrawl_mcp(stage) as call:
        assert "# A" in call("scrape", url=url("/docs/a"), formats=["markdown"])
        assert "hard_block/login_required" in call("scrape", url=url("/docs/wall"))
        assert url("/docs/t.pdf") in call("map", url=url("/docs/"))
        assert "About 1" in call("search", query="tides")
        assert "Dogs travel on deck" in call("crawl", url=url("/docs/"))


@contextmanager
def firecrawl_mcp(stage):
    """Yield a function that calls a tool over stdio, and returns the text of its answer."""
    environment = {
        "PATH": os.environ["PATH"],
        "FIRECRAWL_API_URL": stage.api,
        "FIRECRAWL_API_KEY": "any",
        "FIRECRAWL_NO_SEARCH_FEEDBACK": "1",
        "FIRECRAWL_NO_ENDPOINT_FEEDBACK": "1",
    }
    program, numbers = stage.place.path / "node_modules/.bin/firecrawl-mcp", count(1)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([program], cwd=stage.place.path, env=environment, **pipes) as process:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=process.stdin, flush=True)

        def ask(method, **params):
            number = next(numbers)
            send(id=number, method=method, params=params)
            answers = (json.loads(line) for line in process.stdout if line.startswith("{"))
            return next(a for a in answers if a.get("id") == number and "method" not in a)

        def call(tool, **arguments):
            answer = ask("tools/call", name=f"firecrawl_{tool}", arguments=arguments)
            return answer["result"]["content"][0]["text"]

        try:
            me = {"name": "tests", "version": "1"}
            ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=me)
            send(method="notifications/initialized")
            yield call
        finally:
            process.kill()
