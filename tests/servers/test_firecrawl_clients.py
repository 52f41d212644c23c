"""`occam serve`, with the clients that the registries have, unmodified."""

import json
import subprocess
import sys
import tomllib

import pytest

from tests.support import documents
from tests.support.crawling import ROOT
from tests.support.serving import ROUTES, serving
from tests.support.system import require
from tests.support.web import slow

pytestmark = [pytest.mark.slow, pytest.mark.server]

PYTHON = """
import json, sys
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
assert [len(loaded(mode)) for mode in ("scrape", "crawl", "map")] == [1, 4, 5]
assert loaded("scrape")[0].page_content.startswith("# Docs")
print(json.dumps({
    "scrape": client.scrape(f"{site}/docs/a", formats=["markdown", "links"]).markdown[:3],
    "json": client.scrape(f"{site}/shop/kettle", formats=[{"type": "json", "schema": Kettle}]).json,
    "wall": error_of(f"{site}/docs/wall"),
    "option": error_of(f"{site}/docs/a", proxy="stealth"),
    "map": len(client.map(f"{site}/docs/").links),
    "crawl": [crawl.status, len(crawl.data)],
    "errors": [each.code for each in client.get_crawl_errors(job.id).errors],
    "batch": [batch.status, len(batch.data)],
    "cancel": [client.cancel_crawl(stopped.id), client.get_crawl_status(stopped.id).status],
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
const { id } = await client.startCrawl(`${site}/slow`);
const file = { data: readFileSync("tides.docx"), filename: "tides.docx" };
console.log(JSON.stringify({
    scrape: (await client.scrape(`${site}/docs/a`, { formats: ["markdown"] })).markdown.slice(0, 3),
    json: (await client.scrape(`${site}/shop/kettle`, { formats })).json,
    wall: await errorOf(`${site}/docs/wall`),
    option: await errorOf(`${site}/docs/a`, { proxy: "stealth" }),
    map: (await client.map(`${site}/docs/`)).links.length,
    crawl: [crawl.status, crawl.data.length],
    errors: (await client.getCrawlErrors(job.id)).errors.map((each) => each.code),
    batch: [batch.status, batch.data.length],
    cancel: [await client.cancelCrawl(id), (await client.getCrawlStatus(id)).status],
    parse: (await client.parse(file)).markdown.trim(),
}));
"""


def python_client(place):
    wanted = tomllib.loads((ROOT / "pyproject.toml").read_text())["dependency-groups"]["clients"]
    tools = place.path / "clients/bin"
    subprocess.run([sys.executable, "-m", "venv", tools.parent], check=True)
    install = [tools / "pip", "install", "--quiet", "--no-compile", *wanted]
    subprocess.run(install, check=True, capture_output=True)
    return tools / "python", place.write("client.py", PYTHON)


def javascript_client(place):
    require("npm")
    install = ["npm", "install", "--prefix", place.path, "@mendable/firecrawl-js@4"]
    subprocess.run(install, check=True, capture_output=True)
    return "node", place.write("client.mjs", JAVASCRIPT)


@pytest.mark.parametrize("client", [python_client, javascript_client])
def test_a_client_uses_every_route(web, place, client):
    command, site = client(place), web(ROUTES | {"/slow": slow(60, "")})
    (place.path / "tides.docx").write_bytes(documents.word("Tide table"))
    with serving(place) as server:
        given = [*command, str(server.base_url).rstrip("/"), site.url("")]
        ran = subprocess.run(given, cwd=place.path, capture_output=True, text=True, timeout=150)
    assert ran.returncode == 0, ran.stderr
    seen = json.loads(ran.stdout)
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
    }
