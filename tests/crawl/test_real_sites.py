"""Crawls of real programs' sites. Each prints the figures that docs/benchmarks.md quotes."""

import json
import re
import shutil
import subprocess
import sys
from collections import Counter
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote

import pytest

from tests.support import pages
from tests.support.completeness import lost_text
from tests.support.crawling import ROOT, label
from tests.support.system import nginx, require, require_path, running
from tests.support.web import Reply, free_port

pytestmark = pytest.mark.server


def static_server(folder, port):
    return running(
        [sys.executable, "-m", "http.server", port, "-b", "127.0.0.1", "-d", folder], port
    )


def with_npm_package(folder, name, version):
    folder.mkdir()
    command = [require("npm"), "pack", f"{name}@{version}"]
    pack = subprocess.run(command, cwd=folder, capture_output=True)
    assert pack.returncode == 0, pack.stderr
    shutil.unpack_archive(folder / f"{name}-{version}.tgz", folder)
    return folder


@pytest.mark.slow
def test_swagger_ui_gives_its_description_and_its_operations(place, browser):
    folder = with_npm_package(place.path / "site", "swagger-ui-dist", "5.17.14")
    operation = {"tags": ["ports"], "summary": "List the tides", "responses": {}}
    info = {"title": "Tide tables", "version": "1.0", "description": pages.PROSE}
    spec = {"openapi": "3.0.0", "info": info, "paths": {"/ports/{id}/tides": {"get": operation}}}
    (folder / "spec.json").write_text(json.dumps(spec))
    (folder / "index.html").write_text(
        pages.document(
            "API",
            "<div id=ui></div><script src=package/swagger-ui-bundle.js charset=utf-8></script>"
            "<script>SwaggerUIBundle({url: '/spec.json', dom_id: '#ui'})</script>",
        )
    )
    origin = f"http://127.0.0.1:{(port := free_port())}/"
    command, out = place.crawl_command(origin)
    with static_server(folder, port):
        place.scrapy(*command)

    markdown = out.markdown(origin)
    assert pages.PROSE.strip() in markdown
    assert "#### `GET /ports/{id}/tides`\n\nList the tides" in markdown
    assert label(out.line(f"{origin}spec.json")) == "non_html/application/json"


@pytest.mark.slow
def test_the_python_docs_are_captured_as_far_as_wget_reaches(place):
    docs = require_path("/usr/share/doc/python3.11/html", "python3.11-doc")
    port = free_port()
    origin = f"http://127.0.0.1:{port}/"
    command, out = place.crawl_command(origin)
    with static_server(docs, port):
        wget = [require("wget"), "-q", "-r", "-l", "inf", "-nH", "-P", place.path / "wget", origin]
        subprocess.run(wget, check=False)
        place.scrapy(*command)

    reached = {
        origin + str(p.relative_to(place.path / "wget")) for p in place.path.glob("wget/**/*.html")
    }
    captured = set(map(unquote, out.captured()))
    climbed = [line["url"] for line in out.lines if line["attempts"][-1]["strategy"] != "http"]
    print(
        f"{len(reached & captured)} of {len(reached)}; left http: {climbed}",
        Counter(map(label, out.lines)),
    )
    assert len(reached) > 500
    assert len(reached & captured) >= 0.99 * len(reached)
    assert not [
        x
        for x in out.lines
        for a in x["attempts"]
        if re.search("block|challenge", a["outcome"]["outcome"])
    ]
    assert len(climbed) <= 0.01 * len(out.lines)


@pytest.mark.slow
def test_every_page_in_a_docsify_sidebar_is_captured(place, browser):
    folder = with_npm_package(place.path / "site", "docsify", "4.13.1")
    names = [
        "tides",
        "boats",
        "nets",
        "auction",
        "guide/weather",
        "guide/gulls",
        "guide/deep/quay",
        "short",
    ]
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        prose = "One line." if name == "short" else f"{pages.PROSE}\n\n## More\n\n{pages.PROSE}"
        (folder / f"{name}.md").write_text(f"# All about {name}\n\n{prose}\n")
    (folder / "README.md").write_text(f"# Home\n\n{pages.PROSE}\n")
    (folder / "_sidebar.md").write_text(
        "- [Home](/)\n" + "".join(f"- [{n}](/{n}.md)\n" for n in names)
    )
    (folder / "index.html").write_text(
        pages.document(
            "Docs",
            "<div id=app></div><script>window.$docsify = {loadSidebar: true, "
            "subMaxLevel: 2}</script>"
            "<script src=package/lib/docsify.min.js></script>",
        )
    )
    port = free_port()
    command, out = place.crawl_command(f"http://127.0.0.1:{port}/")
    with static_server(folder, port):
        place.scrapy(*command)

    print(len(out.captured()), "captured of", len(out.lines))
    for name in names:
        markdown = out.markdown(f"http://127.0.0.1:{port}/#/{name}")
        assert markdown.startswith(f"# All about {name}\n") and "[tides]" not in markdown
    assert len(out.captured()) == len(out.lines) <= len(names) + 2


@pytest.mark.slow
@pytest.mark.parametrize("status", [429, 503])
def test_nginx_with_limit_req_gives_every_page_to_a_crawler_that_slows_down(place, status):
    port, folder = free_port(), place.path
    for n in range(40):
        place.write(f"{n}.html", pages.article(f"Page {n}", [f"/{m}.html" for m in range(40)]))
    http = f"""default_type text/html;
        log_format brief '$msec $status'; access_log {folder}/access.log brief;
        limit_req_zone $binary_remote_addr zone=one:1m rate=4r/s; limit_req_status {status};"""
    command, out = place.crawl_command(
        f"http://127.0.0.1:{port}/0.html", access={"delay_seconds": 3}
    )
    with nginx(place, port, f"root {folder}; limit_req zone=one burst=2 nodelay;", http):
        place.scrapy(*command)

    log = [
        (float(at), int(code))
        for at, code in map(str.split, (folder / "access.log").read_text().splitlines())
    ]
    gaps = [later[0] - earlier[0] for earlier, later in pairwise(log)]
    refused = [code for _, code in log].count(status)
    early, late = min(gaps[:6]), sorted(gaps[-20:])[10]
    print(
        f"{len(log)} requests, {refused} refused; least early gap {early:.3f} s, "
        f"median late gap {late:.3f} s"
    )
    assert len(out.captured()) == 40
    assert 0 < refused < 20
    assert late > 0.15 > early


@pytest.fixture
def cgit(web, place):
    program = require_path("/usr/lib/cgit/cgit.cgi", "cgit")
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    clone = place.path / "occam.git"
    subprocess.run([require("git"), "clone", "-q", "--bare", ROOT, clone], check=True)
    config = place.write(
        "cgitrc",
        f"virtual-root=/\nsnapshots=tar.gz\nenable-blame=1\nrepo.url=occam\nrepo.path={clone}\n",
    )

    def answer(hit):
        path, _, query = hit.path.partition("?")
        environment = {"CGIT_CONFIG": config, "PATH_INFO": unquote(path), "QUERY_STRING": query}
        head, _, body = subprocess.run(
            [program], env=environment, capture_output=True
        ).stdout.partition(b"\n\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        headers.pop("Content-Length", None)
        return Reply(body, int(headers.pop("Status", "200")[:3]), headers)

    return web({"*": answer})


@pytest.mark.slow
def test_a_code_host_with_endless_views_ends_by_itself(cgit, place):
    command, out = place.crawl_command(cgit.url("/occam/"), access={"delay_seconds": 3})
    place.scrapy(*command)
    summary = out.site("127.0.0.1")
    print(
        len(cgit.hits()),
        "requests;",
        summary["failure_counts"],
        summary["rung_counts"],
        summary["urls_not_admitted"],
    )
    assert (len(out.lines), summary["limit_reached"]) == (1000, "max_pages")
    assert summary["effective_success_rate"] > 0.99


@pytest.mark.slow
def test_a_filtered_code_host_is_asked_for_nothing_that_is_denied(cgit, place):
    denied = "/occam/tree/tests/**,/occam/tree/occam_crawler/*/*"
    command, out = place.crawl_command(
        cgit.url("/occam/"), allow_paths="/occam,/occam/tree/**", deny_paths=denied, max_pages=150
    )
    place.scrapy(*command)
    paths = {Path(path.partition("?")[0]) for path in cgit.paths}
    print(len(cgit.hits()), "requests;", out.site("127.0.0.1")["filtered_counts"])
    assert Path("/occam/tree/pyproject.toml") in paths
    assert all(path.parts[2:3] in ((), ("tree",)) for path in paths)
    assert not [
        p
        for p in paths
        if p.parts[3:4] == ("tests",) or (p.parts[3:4] == ("occam_crawler",) and len(p.parts) == 6)
    ]


@pytest.mark.slow
def test_a_sphinx_sites_anchors_send_no_page_to_the_browser(place):
    docs, port = require_path("/usr/share/doc/python3.11/html", "python3.11-doc"), free_port()
    seed = f"http://127.0.0.1:{port}/tutorial/index.html"
    command, out = place.crawl_command(seed, allow_paths="/tutorial/**")
    with static_server(docs, port):
        place.scrapy(*command)
    assert {attempt["strategy"] for line in out.lines for attempt in line["attempts"]} == {"http"}
    for line in out.lines:
        html, markdown = (out.path / line["html_path"]).read_bytes(), out.markdown(line["url"])
        assert lost_text(html, markdown, "div.body", ".headerlink")[0] == []
